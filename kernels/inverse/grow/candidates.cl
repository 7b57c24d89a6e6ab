/* The entries that a row could take next. The lowest score is the best, and an infinite one is no candidate. */
#include "inverse/grow/store.cl"

/* Fixed point, for terms and sums of size up to 2. */
#define FIXED_ONE 0x1p61f

INLINE long to_fixed(real x)
{
    return convert_long_sat(x * FIXED_ONE);
}

/* The gradient of Kaporin's condition number in entry j is (g A)_j. */
INLINE int score_by_gradient(struct store *store)
{
    EACH_OWN (number, 0, store->columns) {
        real size = store->candidate[number] < 0
                        ? 0
                        : magnitude(combine_column(store, store->used[number], store->x, 0, store->n));

        store->score[number] = size > 0 ? -size : INFINITY;
    }
    return store->columns;
}

/* Leaves r = x A(J,:) - e_i in `vector`, and returns ||r||^2, which is at most 1. */
INLINE real form_residual(struct store *store, struct team *team)
{
    long sum = 0;

    EACH_OWN (number, 0, store->columns) {
        int slot = store->used[number];

        store->vector[slot] = combine_column(store, slot, store->x, 0, store->n) - from_real(slot == store->target);
        sum = add_sat(sum, to_fixed(square(store->vector[slot])));
    }
    return total_of(team, sum) / (real)FIXED_ONE;
}

/* False if there is no room. */
INLINE bool add_candidate(struct store *store, struct team *team, int j)
{
    bool is_new;

    table_insert(store->candidate_keys, store->candidate_slots, j, &is_new);
    if (!is_new)
        return true;
    int number = take_number(&team->exchange->candidates);

    if (number < store->storage.candidates)
        store->candidate[number] = j;
    return number < store->storage.candidates;
}

/* Reads of A that are in flight together. */
enum { TOGETHER = LANES > 1 ? 4 : 1 };

/* Work-items that share a column of A. A step brings in far fewer columns than a wide team has. */
enum { COLUMN_LANES = LANES >= 32 ? LANES / 16 : 1 };

/* Adds the rows that meet the columns from number `first` on in which |r|^2 is at least `least`. Of a dense column,
 * those are a sample and its own row. False if there is no room. */
INLINE bool collect_candidates(SYSTEM, struct store *store, struct team *team, int first, real least)
{
    bool has_room = true;

    EACH_OWN (share, first * COLUMN_LANES, store->columns * COLUMN_LANES) {
        int k = (uint)share / COLUMN_LANES, column = store->column_keys[store->used[k]];
        int begin = transposed_start[column], length = transposed_start[column + 1] - begin;
        int stride = length > DENSE_ROW ? length / SAMPLED : 1, count = length > DENSE_ROW ? SAMPLED : length;

        if (square(store->vector[store->used[k]]) < least)
            continue;
        store->is_bounded |= length > DENSE_ROW;
        if (length > DENSE_ROW && has_room)
            has_room = add_candidate(store, team, column);
        for (int done = LANE & (COLUMN_LANES - 1); done < count && has_room; done += TOGETHER * COLUMN_LANES) {
            int row[TOGETHER];

            UNROLLED (b, 0, TOGETHER)
                row[b] = done + b * COLUMN_LANES < count ? transposed_column[begin + (done + b * COLUMN_LANES) * stride]
                                                         : NONE;
            UNROLLED (b, 0, TOGETHER)
                if (row[b] != NONE && has_room)
                    has_room = add_candidate(store, team, row[b]);
        }
    }
    synchronise();
    store->candidates = team->exchange->candidates;
    return store->candidates <= store->storage.candidates;
}

/* |r a_j^H|^2 / ||a_j||^2, or -1 if row j meets no nonzero of r. */
INLINE real gain_of(SYSTEM, struct store *store, int j)
{
    int begin = a_start[j], length = a_start[j + 1] - begin;
    real scale = weight[j];
    scalar dot = ZERO;
    bool meets = false;

    for (int done = 0; done < length; done += TOGETHER) {
        int slot[TOGETHER];
        scalar value[TOGETHER];

        UNROLLED (b, 0, TOGETHER)
            slot[b] = done + b < length ? a_column[begin + done + b] : NONE;
        UNROLLED (b, 0, TOGETHER) {
            slot[b] = slot[b] == NONE ? NONE : table_find(store->column_keys, store->column_slots, slot[b]);
            value[b] = slot[b] == NONE ? ZERO : a_value[begin + done + b];
        }
        UNROLLED (b, 0, TOGETHER)
            if (slot[b] != NONE) {
                dot = multiply_add(store->vector[slot[b]], conjugate(value[b]) * scale, dot);
                meets |= largest_part(store->vector[slot[b]]) > 0;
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

/* The candidates' rows lie all over A. A CPU asks for a later one, and for where a still later one begins. */
INLINE void fetch_ahead(SYSTEM, struct store *store, int number, int count)
{
    int near = max(store->candidate[min(number + 6, count - 1)], 0);
    int far = max(store->candidate[min(number + 16, count - 1)], 0);
    int first = a_start[near], last = max(a_start[near + 1] - 1, first);

    PREFETCH(a_start + far);
    PREFETCH(weight + far);
    PREFETCH(a_column + first);
    PREFETCH(a_column + last);
    PREFETCH(a_value + first);
    PREFETCH(a_value + last);
}

/* Scores by Grote and Huckle's rho, the residual left after the best step along the candidate alone. Returns the mean,
 * as fraction_of gives it. */
INLINE long score_by_rho(SYSTEM, struct store *store, struct team *team, int count, real residual)
{
    long sum = 0, scored = 0;

    EACH_OWN (number, 0, count) {
        int j = store->candidate[number], length = j >= 0 ? a_start[j + 1] - a_start[j] : 0;
        real gain = -1;

        if (SERIAL)
            fetch_ahead(PASS_SYSTEM, store, number, count);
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

/* Takes the best of the first `count` candidates for that place in J, ties to the lower index, if fraction_of its score
 * is at most `bar`. Else gives NO_COLUMN. */
INLINE int take_best(struct store *store, struct team *team, int count, int place, real norm, long bar)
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
    long key = ordered(TO_BITS(best));
    int chosen = least_with_index(team, &key, j);

    if (chosen == NO_COLUMN || (METHOD == SPAI && fraction_of(FROM_BITS(ordered(key)), norm) > bar))
        return NO_COLUMN;
    if (chosen == j) {
        store->candidate[number] = -1;
        store->score[number] = INFINITY;
        if (METHOD == FSAI)
            store->place[store->used[number]] = place;
    }
    return chosen;
}

/* Puts up to `most` of the best in places n onward, and gives the place after them, or -1 if they have no room. All but
 * the first must pass the bar. */
INLINE int take_step(struct store *store, struct team *team, int count, int most, real norm, long bar)
{
    int last = store->n;

    while (last - store->n < most) {
        int j = take_best(store, team, count, last, norm, last == store->n ? LONG_MAX : bar);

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
