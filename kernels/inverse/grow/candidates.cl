/* The entries that a row could take next. The lowest score is the best, and an infinite one is no candidate. */
#include "inverse/grow/store.cl"

/* Fixed point, for terms and sums of size up to 2. */
#define FIXED_ONE 0x1p61f

INLINE long to_fixed(real x)
{
    return convert_long_sat(x * FIXED_ONE);
}

/* The gradient of Kaporin's condition number in entry j is (g A)_j, and `vector` holds g A. */
INLINE int score_by_gradient(struct store *store)
{
    EACH_OWN (number, 0, store->columns) {
        real size = magnitude(store->vector[store->used[number]]);

        store->score[number] = store->candidate[number] >= 0 && size > 0 ? -size : INFINITY;
    }
    return store->columns;
}

/* Leaves r = x A(J,:) - e_i in `vector`, and returns ||r||^2, which is at most 1. */
INLINE real form_residual(struct store *store, struct team *team)
{
    long sum = 0;

    combine_rows(store, store->x, 0, store->n);
    EACH_OWN (number, 0, store->columns) {
        int slot = store->used[number];

        if (slot == store->target)
            store->vector[slot] -= ONE;
        sum = add_sat(sum, to_fixed(square(store->vector[slot])));
    }
    return total_of(team, sum) / (real)FIXED_ONE;
}

/* Adds the rows that meet the columns from number `first` on; of a dense column, its first DENSE_ROW. Returns how many
 * candidates there are now, or -1 if there is no room. */
INLINE int collect_candidates(SYSTEM, struct store *store, struct team *team, int first)
{
    int most = KEYS_IN(store->storage.candidate_slots), number = 0;

    EACH_OWN (k, first, store->columns) {
        int column = store->column_keys[store->used[k]];
        int begin = transposed_start[column], length = transposed_start[column + 1] - begin;

        store->is_bounded |= length > DENSE_ROW;
        for (int p = begin; p < begin + min(length, (int)DENSE_ROW) && number < most; p++) {
            bool is_new;

            table_insert(store->candidate_keys, store->storage.candidate_slots, transposed_column[p], &is_new);
            if (is_new && (number = take_number(&team->exchange->candidates)) < most)
                store->candidate[number] = transposed_column[p];
        }
    }
    synchronise();
    return team->exchange->candidates <= most ? team->exchange->candidates : -1;
}

/* |r a_j^H|^2 / ||a_j||^2, or -1 if row j meets no nonzero of r. */
INLINE real gain_of(SYSTEM, struct store *store, int j)
{
    int begin = a_start[j], end = a_start[j + 1];
    real scale = weight[j];
    scalar dot = ZERO;
    bool meets = false;

    EACH_OF_FEW (p, begin, end) {
        int slot = table_find(store->column_keys, store->storage.column_slots, a_column[p]);

        if (slot >= 0) {
            dot = multiply_add(store->vector[slot], conjugate(a_value[p]) * scale, dot);
            meets |= largest_part(store->vector[slot]) > 0;
        }
    }
    return meets && scale > 0 ? square(dot) : -1;
}

/* The same, for a row of A far longer than r. */
INLINE real gain_of_dense(SYSTEM, struct store *store, int j)
{
    long real_sum = 0, imaginary_sum = 0;

    for (int number = 0; number < store->columns; number++) {
        int slot = store->used[number];
        scalar term =
            multiply(store->vector[slot], conjugate(entry_of(PASS(a), j, store->column_keys[slot])) * weight[j]);

        real_sum += to_fixed(real_part(term));
        imaginary_sum += to_fixed(imaginary_part(term));
    }
    real x = real_sum / (real)FIXED_ONE, y = imaginary_sum / (real)FIXED_ONE;

    return real_sum || imaginary_sum ? x * x + y * y : -1;
}

/* A score as a fraction of ||r||, in the fixed point that the mean is taken in. */
INLINE long fraction_of(real score, real norm)
{
    return convert_long_sat(score / norm * 0x1p31f);
}

/* Scores by Grote and Huckle's rho, the residual left after the best step along the candidate alone. Returns the mean,
 * as fraction_of gives it. */
INLINE long score_by_rho(SYSTEM, struct store *store, struct team *team, int count, real residual)
{
    long sum = 0, scored = 0;

    EACH_OWN (number, 0, count) {
        int j = store->candidate[number], length = j >= 0 ? a_start[j + 1] - a_start[j] : 0;
        real gain = -1;

        store->is_bounded |= length > LONGEST_CANDIDATE;
        if (j >= 0 && length <= LONGEST_CANDIDATE)
            gain = length / 8 > store->columns ? gain_of_dense(PASS_SYSTEM, store, j) : gain_of(PASS_SYSTEM, store, j);
        real rho = sqrt(fmax(residual - gain, (real)0));

        store->score[number] = gain >= 0 ? rho : INFINITY;
        sum += gain >= 0 ? fraction_of(rho, sqrt(residual)) : 0;
        scored += gain >= 0;
    }
    sum = total_of(team, sum);
    return sum / max(total_of(team, scored), 1L);
}

/* The bits of a score, as an integer in the same order. The mapping is its own inverse. */
INLINE long ordered(long bits)
{
    return bits < 0 ? bits ^ LONG_MAX : bits;
}

#if SINGLE
#define TO_BITS(x) upsample(as_int(x), 0U)
#define FROM_BITS(bits) as_float((int)((bits) >> 32))
#else
#define TO_BITS(x) as_long(x)
#define FROM_BITS(bits) as_double(bits)
#endif

/* The least score that the team gives, and among its holders the least j, compared 32 bits at a time. */
INLINE int agree_on_best(struct team *team, real *score, int j)
{
    long key = ordered(TO_BITS(*score));
    int own_high = key >> 32, own_low = as_int((uint)key ^ 0x80000000U);
    int high = least_of(team, own_high), low = least_of(team, high == own_high ? own_low : INT_MAX);

    *score = FROM_BITS(ordered(upsample(high, as_uint(low) ^ 0x80000000U)));
    return least_of(team, high == own_high && low == own_low ? j : NO_COLUMN);
}

/* Takes the best of the first `count` candidates, ties to the lower index, if fraction_of its score is at most `bar`.
 * Else gives NO_COLUMN. */
INLINE int take_best(struct store *store, struct team *team, int count, real norm, long bar)
{
    real best = INFINITY;
    int j = NO_COLUMN, number = -1;

    EACH_OWN (k, 0, count) {
        real other = store->score[k];

        if (other < best || (other == best && other < INFINITY && store->candidate[k] < j)) {
            best = other;
            j = store->candidate[k];
            number = k;
        }
    }
    int chosen = agree_on_best(team, &best, j);

    if (chosen == NO_COLUMN || (METHOD == SPAI && fraction_of(best, norm) > bar))
        return NO_COLUMN;
    if (chosen == j) {
        store->candidate[number] = -1;
        store->score[number] = INFINITY;
    }
    return chosen;
}

/* Puts up to `most` of the best in places n onward, and gives the place after them, or -1 if they have no room. All but
 * the first must pass the bar. */
INLINE int take_step(struct store *store, struct team *team, int count, int most, real norm, long bar)
{
    int last = store->n;

    while (last - store->n < most) {
        int j = take_best(store, team, count, norm, last == store->n ? LONG_MAX : bar);

        if (j == NO_COLUMN)
            break;
        if (last == store->storage.entries)
            return -1;
        if (LANE == 0)
            store->j[last] = j;
        last++;
    }
    return last;
}
