/* The entries of A(J,:) listed by column, in a slice. The rows of A(J,:) are its *members*; dense ones are left out. */
#include "inverse/fit/slice.cl"

enum { NO_ENTRY = -1 };

struct columns {
    global int *first;     /* each member's first entry, and then the number of entries */
    global scalar *value;  /* of each entry, weighted */
    global int *member;    /* of each entry */
    global int *earlier;   /* the entry of the last member before its own that has its column */
    global int *key, *top; /* a hash table of the columns, with the last entry of each */
    global int *made;      /* counts its keys */
    int count, dense;      /* columns, and dense members */
};

/* For fewer than `width` members, this takes most_entries scalars and width + 6 most_entries + 1 integers. */
INLINE struct columns place_columns(global scalar *scalars, global int *integers, int width, int most_entries)
{
    global int *lists = integers + width + 1;

    return (struct columns){.first = integers,
                            .made = integers + width,
                            .value = scalars,
                            .member = lists,
                            .earlier = lists + most_entries,
                            .key = lists + 2 * most_entries,
                            .top = lists + 4 * most_entries};
}

INLINE int listed_length(global const int *a_start, int j)
{
    return is_dense(a_start, j) ? 0 : a_start[j + 1] - a_start[j];
}

INLINE uint slot_of_column(global int *key, uint slots, int column)
{
    uint slot = first_slot(column, slots);

    for (int found; (found = atomic_cmpxchg(&key[slot], NO_COLUMN, column)) != NO_COLUMN && found != column;)
        slot = slot + 1 < slots ? slot + 1 : 0;
    return slot;
}

/* The members come in turn, so the lists do not depend on which column won which slot. */
INLINE void list_columns(FIT, global const int *j, int n, struct columns *columns)
{
    int entries = 0, made = 0;

    for (int r = 0; r < n; r++) {
        if (LANE == 0)
            columns->first[r] = entries;
        entries += listed_length(a_start, j[r]);
        columns->dense += is_dense(a_start, j[r]);
    }
    if (LANE == 0) {
        columns->first[n] = entries;
        *columns->made = 0;
    }
    EACH_OWN (slot, 0, 2 * entries) {
        columns->key[slot] = NO_COLUMN;
        columns->top[slot] = NO_ENTRY;
    }
    synchronise();
    for (int r = 0; r < n; r++) {
        EACH_OWN (entry, columns->first[r], columns->first[r + 1]) {
            int p = a_start[j[r]] + (entry - columns->first[r]);
            uint slot = slot_of_column(columns->key, 2 * entries, a_column[p]);

            columns->value[entry] = a_value[p] * weight[j[r]];
            columns->member[entry] = r;
            columns->earlier[entry] = columns->top[slot];
            made += columns->top[slot] == NO_ENTRY;
            columns->top[slot] = entry;
        }
        synchronise();
    }
    atomic_add(columns->made, made);
    synchronise();
    columns->count = atomic_or(columns->made, 0);
}
