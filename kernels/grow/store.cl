/* A growing row: its pattern J, a copy of the scaled rows A(J,:), and a sparse vector over their columns. */
#include "constants.cl"
#include "grow/room.cl"
#include "grow/team.cl"
#include "scalar.cl"

/* `transposed` is the pattern of A's transpose, for spai. `sign` is -1 for fsai on a negative definite A. */
#define SYSTEM MATRIX(a), PATTERN(transposed), global const real *restrict weight, real sign
#define PASS_SYSTEM PASS(a), PASS_PATTERN(transposed), weight, sign

struct store {
    struct room room;
    int i, n;
    int columns;     /* the team's count of them, as of the last barrier */
    int target;      /* the slot of column i, for spai */
    bool is_bounded; /* this work-item has looked at only part of something dense */

    STORED int *j, *begin; /* row j[k] of A is cached from begin[k] to begin[k + 1] */
    STORED scalar *cached_value;
    STORED slot_number *cached_slot;

    STORED int *column_keys;
    STORED slot_number *used; /* the slots that have a key */
    STORED scalar *vector;    /* by slot */

    STORED int *candidate_keys;
    STORED int *candidate; /* -1 once it is in J */
    STORED real *score;

    STORED scalar *factor, *x, *c, *t, *g, *y; /* see basis.cl */
};

#define CARVE(field, type, count)                                                                                      \
    store.field = (STORED type *)next;                                                                                 \
    next += (size_t)(count) * sizeof(type)

INLINE struct store carve(STORED uchar *next, struct room room)
{
    struct store store;

    store.room = room;
    CARVE(factor, scalar, (size_t)room.entries * (room.entries + 1) / 2);
    CARVE(x, scalar, room.entries);
    CARVE(c, scalar, room.entries);
    CARVE(t, scalar, room.entries);
    CARVE(g, scalar, room.entries);
    CARVE(y, scalar, room.entries);
    CARVE(cached_value, scalar, room.cached);
    CARVE(vector, scalar, room.column_slots);
    CARVE(score, real, CANDIDATES_IN(room.column_slots, room.candidate_slots));
    CARVE(candidate, int, CANDIDATES_IN(room.column_slots, room.candidate_slots));
    CARVE(j, int, room.entries);
    CARVE(begin, int, room.entries + 1);
    CARVE(column_keys, int, room.column_slots);
    CARVE(candidate_keys, int, room.candidate_slots);
    CARVE(cached_slot, slot_number, room.cached);
    CARVE(used, slot_number, KEYS_IN(room.column_slots));
    return store;
}

/* For spai, column i is there from the start, and row i is a candidate that has been taken. */
INLINE void store_begin(struct store *store, struct team *team, int i)
{
    store->i = i;
    store->n = 0;
    store->is_bounded = false;
    store->target = METHOD == SPAI ? first_slot(i, store->room.column_slots) : -1;
    synchronise();
    EACH_OWN (slot, 0, store->room.column_slots)
        store->column_keys[slot] = slot == store->target ? i : EMPTY;
    EACH_OWN (slot, 0, store->room.candidate_slots)
        store->candidate_keys[slot] = slot == first_slot(i, store->room.candidate_slots) ? i : EMPTY;
    if (LANE == 0) {
        team->exchange->columns = METHOD == SPAI;
        team->exchange->candidates = 0;
        store->begin[0] = 0;
        store->used[0] = store->target;
    }
    synchronise();
}

/* Puts row j in place n, without counting it yet. False if there is no room. For fsai only the columns before i matter,
 * and only the last DENSE_ROW of those are looked at. */
INLINE bool store_row(SYSTEM, struct store *store, struct team *team, int j)
{
    int first = a_start[j], last = a_start[j + 1], n = store->n, at = store->begin[n];
    real scale = sign * weight[j];

    if (METHOD == FSAI) {
        last = lower_bound(a_column, first, last, store->i);
        store->is_bounded |= last - first > DENSE_ROW;
        first = max(first, last - DENSE_ROW);
    }
    if (n == store->room.entries || last - first > store->room.cached - at)
        return false;
    EACH_OWN (k, 0, last - first) {
        int column = a_column[first + k];
        scalar value = a_value[first + k] * scale;
        bool is_new;
        int slot = table_insert(store->column_keys, store->room.column_slots, column, &is_new);

        store->cached_slot[at + k] = slot;
        store->cached_value[at + k] = METHOD == FSAI ? value * weight[column] : value;
        if (is_new) {
            int number = take_number(&team->exchange->columns);

            if (number >= KEYS_IN(store->room.column_slots))
                break;
            store->used[number] = slot;
            if (METHOD == FSAI)
                store->candidate[number] = column;
        }
    }
    if (LANE == 0) {
        store->j[n] = j;
        store->begin[n + 1] = at + last - first;
    }
    synchronise();
    store->columns = team->exchange->columns;
    return store->columns <= KEYS_IN(store->room.column_slots);
}

/* vector = the sum of coefficient[k] times row k, for k in [first, last) */
INLINE void combine_rows(struct store *store, STORED const scalar *coefficient, int first, int last)
{
    EACH_OWN (number, 0, store->columns)
        store->vector[store->used[number]] = ZERO;
    synchronise();
    for (int k = first; k < last; k++) {
        scalar factor = coefficient[k];

        EACH_OWN (p, store->begin[k], store->begin[k + 1]) {
            STORED scalar *sum = &store->vector[store->cached_slot[p]];

            *sum = multiply_add(factor, store->cached_value[p], *sum);
        }
        synchronise();
    }
}
