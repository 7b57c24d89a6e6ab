/* A growing row: its pattern J, a copy of the scaled rows A(J,:), and a sparse vector over their columns. */
#include "common/scalar.cl"
#include "inverse/constants.cl"
#include "inverse/grow/row_storage.cl"
#include "inverse/grow/team.cl"

/* `transposed` is the pattern of A's transpose, for spai. `sign` is -1 for fsai on a negative definite A. */
#define SYSTEM MATRIX(a), PATTERN(transposed), global const real *restrict weight, real sign
#define PASS_SYSTEM PASS(a), PASS_PATTERN(transposed), weight, sign

struct store {
    struct row_storage storage;
    int i, n;
    int columns;     /* the team's count of them, as of the last barrier */
    int target;      /* the slot of column i, for spai */
    bool is_bounded; /* this work-item has looked at only part of something dense */

    STORED int *j, *begin; /* row j[k] of A is cached from begin[k] to begin[k + 1] */
    STORED int *source;    /* and that part of it begins here in A */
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

INLINE struct store carve(STORED uchar *next, struct row_storage storage)
{
    struct store store;

    store.storage = storage;
    CARVE(factor, scalar, (size_t)storage.entries * (storage.entries + 1) / 2);
    CARVE(x, scalar, storage.entries);
    CARVE(c, scalar, storage.entries);
    CARVE(t, scalar, storage.entries);
    CARVE(g, scalar, storage.entries);
    CARVE(y, scalar, storage.entries);
    CARVE(cached_value, scalar, storage.cached);
    CARVE(vector, scalar, storage.column_slots);
    CARVE(score, real, CANDIDATES_IN(storage.column_slots, storage.candidate_slots));
    CARVE(candidate, int, CANDIDATES_IN(storage.column_slots, storage.candidate_slots));
    CARVE(j, int, storage.entries);
    CARVE(begin, int, storage.entries + 1);
    CARVE(source, int, storage.entries);
    CARVE(column_keys, int, storage.column_slots);
    CARVE(candidate_keys, int, storage.candidate_slots);
    CARVE(cached_slot, slot_number, storage.cached);
    CARVE(used, slot_number, KEYS_IN(storage.column_slots));
    return store;
}

/* Row i is in place 0, to be stored. For spai, column i is there from the start, and row i is a candidate that has been
 * taken. */
INLINE void store_begin(struct store *store, struct team *team, int i)
{
    store->i = i;
    store->n = 0;
    store->is_bounded = false;
    store->target = METHOD == SPAI ? first_slot(i, store->storage.column_slots) : -1;
    synchronise();
    EACH_OWN (slot, 0, store->storage.column_slots)
        store->column_keys[slot] = slot == store->target ? i : EMPTY;
    EACH_OWN (slot, 0, store->storage.candidate_slots)
        store->candidate_keys[slot] = slot == first_slot(i, store->storage.candidate_slots) ? i : EMPTY;
    if (LANE == 0) {
        team->exchange->columns = METHOD == SPAI;
        team->exchange->candidates = 0;
        store->j[0] = i;
        store->begin[0] = 0;
        store->used[0] = store->target;
    }
    synchronise();
}

/* Finds where the rows in places n to last - 1 lie in A, and where they will lie in the cache. False if they have no
 * room there. For fsai only the columns before i matter, and only the last DENSE_ROW of those are looked at. */
INLINE bool place_rows(SYSTEM, struct store *store, int last)
{
    EACH_OWN (k, store->n, last) {
        int j = store->j[k], begin = a_start[j], end = a_start[j + 1];

        store->t[k] = from_real(sign * weight[j]);
        if (METHOD == FSAI) {
            end = lower_bound(a_column, begin, end, store->i);
            store->is_bounded |= end - begin > DENSE_ROW;
            begin = max(begin, end - DENSE_ROW);
        }
        store->source[k] = begin;
        store->begin[k + 1] = end - begin;
    }
    synchronise();
    if (LANE == 0)
        EACH_OF_FEW (k, store->n, last)
            store->begin[k + 1] = add_sat(store->begin[k], store->begin[k + 1]);
    synchronise();
    return store->begin[last] <= store->storage.cached;
}

/* Caches the rows j[n] to j[last - 1], without counting them yet. They are read together, since each read of A is a
 * long wait. False if there is no room. */
INLINE bool store_rows(SYSTEM, struct store *store, struct team *team, int last)
{
    int k = store->n;

    synchronise();
    if (!place_rows(PASS_SYSTEM, store, last))
        return false;
    EACH_OWN (at, store->begin[store->n], store->begin[last]) {
        while (at >= store->begin[k + 1])
            k++;
        int p = store->source[k] + (at - store->begin[k]), column = a_column[p];
        scalar value = a_value[p] * real_part(store->t[k]);
        real scale = METHOD == FSAI ? weight[column] : 1;
        bool is_new;
        int slot = table_insert(store->column_keys, store->storage.column_slots, column, &is_new);

        store->cached_slot[at] = slot;
        store->cached_value[at] = value * scale;
        if (is_new) {
            int number = take_number(&team->exchange->columns);

            if (number >= KEYS_IN(store->storage.column_slots))
                break;
            store->used[number] = slot;
            if (METHOD == FSAI)
                store->candidate[number] = column;
        }
    }
    synchronise();
    store->columns = team->exchange->columns;
    return store->columns <= KEYS_IN(store->storage.column_slots);
}

/* vector = the sum of coefficient[k] times row k, for k in [first, last) */
INLINE void combine_rows(struct store *store, STORED const scalar *coefficient, int first, int last)
{
    EACH_OWN (number, 0, store->columns)
        store->vector[store->used[number]] = ZERO;
    synchronise();
    EACH_OF_FEW (k, first, last) {
        scalar factor = coefficient[k];

        EACH_OWN (p, store->begin[k], store->begin[k + 1]) {
            STORED scalar *sum = &store->vector[store->cached_slot[p]];

            *sum = multiply_add(factor, store->cached_value[p], *sum);
        }
        synchronise();
    }
}
