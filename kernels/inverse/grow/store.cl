/* A growing row: its pattern J, and a copy of the scaled rows A(J,:), which are its *members*, listed by row and by
 * column. */
#include "common/scalar.cl"
#include "inverse/constants.cl"
#include "inverse/grow/row_storage.cl"
#include "inverse/grow/team.cl"

/* `transposed` is the pattern of A's transpose, for spai. `sign` is -1 for fsai on a negative definite A. */
#define SYSTEM MATRIX(a), PATTERN(transposed), global const real *restrict weight, real sign
#define PASS_SYSTEM PASS(a), PASS_PATTERN(transposed), weight, sign

enum { NONE = -1 };

struct store {
    struct row_storage storage;
    int column_slots, candidate_slots;
    int i, n;
    int cached, columns, candidates; /* the team's counts, as of the last barrier */
    int target;                      /* the slot of column i */
    bool is_bounded;                 /* this work-item has looked at only part of something dense */

    STORED int *j, *begin; /* row j[k] of A is cached from begin[k] to begin[k + 1] */
    STORED int *source;    /* and that part of it begins here in A */
    STORED scalar *cached_value;
    STORED slot_number *cached_slot, *cached_member;
    STORED slot_number *earlier; /* the cached entry before this one in its column */

    STORED int *column_keys;
    STORED slot_number *used;  /* the slots that have a key */
    STORED slot_number *top;   /* by slot: the last cached entry */
    STORED slot_number *place; /* by slot, for fsai: where the column is in J */
    STORED scalar *vector;     /* by slot, for spai */

    STORED int *candidate_keys;
    STORED int *candidate; /* -1 once it is in J */
    STORED real *score;

    STORED scalar *factor, *x, *c, *t, *g, *y; /* see basis.cl */
    STORED uint *nonzero; /* for fsai: a bit for each entry below the diagonal of H that A stores */
};

#define FACTOR(store, l, k) (store)->factor[(storage_index)(l) * ((l) + 1) / 2 + (k)]
#define NONZEROS(store, l) (&(store)->nonzero[(storage_index)(l)*WORDS_FOR((store)->storage.entries)])

#define CARVE(field, type, count)                                                                                      \
    store.field = (STORED type *)next;                                                                                 \
    next += (size_t)(count) * sizeof(type)

/* To match storage_bytes in src/inverse/capacity.c. */
INLINE struct store carve(STORED uchar *next, struct row_storage storage)
{
    int scored = METHOD == SPAI ? storage.candidates : storage.columns;
    struct store store;

    store.storage = storage;
    store.column_slots = COLUMN_SLOTS(storage.columns, METHOD == SPAI);
    store.candidate_slots = METHOD == SPAI ? CANDIDATE_SLOTS(storage.candidates) : 0;
    CARVE(factor, scalar, (size_t)storage.entries * (storage.entries + 1) / 2);
    CARVE(x, scalar, storage.entries);
    CARVE(t, scalar, storage.entries);
    CARVE(y, scalar, storage.entries);
    CARVE(c, scalar, METHOD == SPAI ? storage.entries : 0);
    CARVE(g, scalar, METHOD == SPAI ? storage.entries : 0);
    CARVE(cached_value, scalar, storage.cached);
    CARVE(vector, scalar, METHOD == SPAI ? store.column_slots : 0);
    CARVE(score, real, scored);
    CARVE(candidate, int, scored);
    CARVE(j, int, storage.entries);
    CARVE(begin, int, storage.entries + 1);
    CARVE(source, int, storage.entries);
    CARVE(column_keys, int, store.column_slots);
    CARVE(candidate_keys, int, store.candidate_slots);
    CARVE(nonzero, uint, METHOD == FSAI ? (size_t)storage.entries * WORDS_FOR(storage.entries) : 0);
    CARVE(cached_member, slot_number, storage.cached);
    CARVE(cached_slot, slot_number, storage.cached);
    /* fsai needs an entry's slot only until it is in its column's list. */
    next -= METHOD == FSAI ? (size_t)storage.cached * sizeof(slot_number) : 0;
    CARVE(earlier, slot_number, storage.cached);
    CARVE(used, slot_number, storage.columns);
    CARVE(top, slot_number, store.column_slots);
    CARVE(place, slot_number, METHOD == FSAI ? store.column_slots : 0);
    return store;
}

/* Row i is in place 0, to be stored. Column i is there from the start, and i is a candidate that has been taken. */
INLINE void store_begin(struct store *store, struct team *team, int i)
{
    store->i = i;
    store->n = store->cached = store->columns = store->candidates = 0;
    store->is_bounded = false;
    store->target = first_slot(i, store->column_slots);
    synchronise();
    EACH_OWN (slot, 0, store->column_slots)
        store->column_keys[slot] = EMPTY;
    EACH_OWN (slot, 0, store->column_slots)
        store->top[slot] = NONE;
    EACH_OWN (slot, 0, (METHOD == FSAI ? store->column_slots : 0))
        store->place[slot] = NONE;
    EACH_OWN (slot, 0, store->candidate_slots)
        store->candidate_keys[slot] = EMPTY;
    synchronise();
    if (LANE == 0) {
        store->column_keys[store->target] = i;
        if (METHOD == FSAI)
            store->place[store->target] = 0;
        else
            store->candidate_keys[first_slot(i, store->candidate_slots)] = i;
        team->exchange->columns = 1;
        team->exchange->candidates = 0;
        store->j[0] = i;
        store->begin[0] = 0;
        store->used[0] = store->target;
        store->candidate[0] = -1;
    }
    synchronise();
}

/* Finds where the rows in places n to last - 1 lie in A, and where they will lie in the cache. For fsai only the
 * columns up to i matter. A dense row gives the last of those: DENSE_ROW if it is row i, else as many as row i gave or
 * SAMPLED, so that a hub costs a sparse row little. y[k] says whether a row was cut short. */
INLINE void place_rows(SYSTEM, struct store *store, int last)
{
    EACH_OWN (k, store->n, last) {
        int j = store->j[k], begin = a_start[j], end = a_start[j + 1];

        store->t[k] = from_real(sign * weight[j]);
        if (METHOD == FSAI) {
            int most = k > 0 && end - begin > DENSE_ROW ? max(store->begin[1], SAMPLED + 1) : DENSE_ROW + 1;

            end = lower_bound(a_column, begin, end, store->i + 1);
            store->is_bounded |= end - begin > most;
            store->y[k] = from_real(end - begin > most);
            begin = max(begin, end - most);
            for (int word = 0; word <= k >> 5; word++)
                NONZEROS(store, k)[word] = 0;
        }
        store->source[k] = begin;
        store->begin[k + 1] = end - begin;
    }
    synchronise();
    if (LANE == 0)
        EACH_OF_FEW (k, store->n, last)
            store->begin[k + 1] = add_sat(store->begin[k], store->begin[k + 1]);
    synchronise();
}

/* For fsai: entry (k, c) of H waits where that of T will be. */
INLINE void put_product(struct store *store, int k, int c, scalar value)
{
    FACTOR(store, k, c) = value;
    if (c < k)
        set_bit(NONZEROS(store, k), c);
}

/* A row that was cut short lacks some of its products. */
INLINE void look_up_products(SYSTEM, struct store *store, int k)
{
    EACH_OWN (c, 0, k + 1)
        put_product(store, k, c,
                    entry_of(PASS(a), store->j[k], store->j[c]) * (sign * weight[store->j[k]]) * weight[store->j[c]]);
}

/* Gives the slot of a cached entry's column, or NONE if there is no room. */
INLINE int enter_column(struct store *store, struct team *team, int column)
{
    bool is_new;
    int slot = table_insert(store->column_keys, store->column_slots, column, &is_new);

    if (is_new) {
        int number = take_number(&team->exchange->columns);

        if (number >= store->storage.columns)
            return NONE;
        store->used[number] = slot;
        if (METHOD == FSAI)
            store->candidate[number] = column;
    }
    return slot;
}

/* Reads the rows j[n] to j[last - 1] together, since each read of A is a long wait, and does not count them yet. For
 * fsai that gives their rows of H. Caches them if it `keeps` them; false if there is no room. */
INLINE bool store_rows(SYSTEM, struct store *store, struct team *team, int last, bool keeps)
{
    int k = store->n;

    synchronise();
    place_rows(PASS_SYSTEM, store, last);
    if (keeps && (store->cached = store->begin[last]) > store->storage.cached)
        return false;
    EACH_OWN (at, store->begin[store->n], store->begin[last]) {
        while (at >= store->begin[k + 1])
            k++;
        int p = store->source[k] + (at - store->begin[k]), column = a_column[p];
        scalar value = a_value[p] * real_part(store->t[k]) * (METHOD == FSAI ? weight[column] : 1);
        int slot =
            keeps ? enter_column(store, team, column) : table_find(store->column_keys, store->column_slots, column);

        if (keeps && slot < 0)
            break;
        if (keeps) {
            store->cached_value[at] = value;
            store->cached_slot[at] = slot;
            store->cached_member[at] = k;
        }
        if (METHOD == FSAI && slot >= 0 && (uint)store->place[slot] <= k)
            put_product(store, k, store->place[slot], value);
    }
    synchronise();
    store->columns = team->exchange->columns;
    if (store->columns > store->storage.columns)
        return false;
    /* The members come in turn, so that the order in a column's list does not follow that of the atomics. */
    for (k = store->n; k < last; k++) {
        EACH_OWN (at, store->begin[k], (keeps ? store->begin[k + 1] : 0)) {
            int slot = store->cached_slot[at];

            store->earlier[at] = store->top[slot];
            store->top[slot] = at;
        }
        if (METHOD == FSAI && real_part(store->y[k]) > 0)
            look_up_products(PASS_SYSTEM, store, k);
        synchronise();
    }
    return true;
}

/* One column of the sum of coefficient[k] times member k, for k in [first, last). */
INLINE scalar combine_column(struct store *store, int slot, STORED const scalar *coefficient, int first, int last)
{
    int lowest = store->begin[first];
    scalar sum = ZERO;

    for (int at = store->top[slot]; at >= lowest; at = store->earlier[at])
        if (METHOD == FSAI || store->cached_member[at] < last)
            sum = multiply_add(coefficient[store->cached_member[at]], store->cached_value[at], sum);
    return sum;
}
