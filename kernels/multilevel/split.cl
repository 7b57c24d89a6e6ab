/* Coarse and fine points, and the interpolation between them, in single precision.
 *
 * Computes  from the S of strength.cl, the coarse points by PMIS (De Sterck, Yang and Heys); and P by the extended+e
 *           formula (Li, Sjogreen and Yang), cut to a few entries a row
 * Mapping   a work-item a row
 * Limits    none on a row's length. Of more than CANDIDATES coarse points within reach, the weakest are dropped early.
 * Twin      tests/multilevel/test_coarsening_kernels.c
 */
#include "multilevel/roles.cl"

#define CANDIDATES 8

/* A point that is still free has a positive priority. */
#define COARSE 0
#define FINE (-1)

#define STRONG global const int *restrict s_start, global const int *restrict s_end, global const int *restrict s_column
#define EACH_STRONG(p, i) for (int p = s_start[i], p##_end = s_end[i]; p < p##_end; p++)

/* Turns each point's influence into its priority. `beaten` is the last round in which a neighbour had a higher one. */
KERNEL open_contest(int rows, global const char *restrict role, global int *priority, global int *restrict beaten)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int influence = min(priority[i], 1023);

    priority[i] = role[i] == HUB ? COARSE : influence == 0 ? FINE : influence << 20 | scramble(i) >> 11;
    beaten[i] = role[i] == HUB ? -1 : influence == 0 ? INT_MAX : 0;
}

/* Each coupling between free points marks its loser, so S need not be transposed. */
KERNEL contest(int rows, int round, STRONG, global const int *restrict priority, global int *beaten)
{
    size_t i = get_global_id(0);
    int own = i < rows ? priority[i] : COARSE;

    if (own == FINE && beaten[i] != INT_MAX)
        beaten[i] = INT_MAX;
    if (own > COARSE)
        EACH_STRONG (p, i) {
            int j = s_column[p], other = priority[j];

            if (other > COARSE)
                beaten[own > other || (own == other && i > j) ? j : i] = round;
        }
}

/* The unbeaten become coarse, and the points that depend on them fine. */
KERNEL settle(int rows, int round, STRONG, global const int *restrict beaten, global int *priority,
              global int *last_open_round)
{
    size_t i = get_global_id(0);

    if (i >= rows || priority[i] <= COARSE)
        return;
    if (beaten[i] < round) {
        priority[i] = COARSE;
        return;
    }
    EACH_STRONG (p, i)
        if (beaten[s_column[p]] < round) {
            priority[i] = FINE;
            return;
        }
    if (last_open_round)
        *last_open_round = round;
}

KERNEL mark_coarse(int rows, global const int *restrict priority, global int *restrict number)
{
    size_t i = get_global_id(0);

    if (i < rows)
        number[i] = priority[i] == COARSE;
}

/* `number` counts the coarse points before each point. */
INLINE bool is_coarse(global const int *restrict number, int i)
{
    return number[i + 1] > number[i];
}

/* The coarse couplings of a fine row, and the factor 1 / (their sum + the mean of the others) by which the row passes a
 * neighbour's coupling on to them. */
struct reach {
    int first, last;
    real passing, sum;
} __attribute__((aligned(16)));

/* Moves a fine row's coarse couplings to its front, by their coarse numbers. */
KERNEL put_coarse_first(int rows, global const int *restrict number, global const int *restrict s_start,
                        global const int *restrict s_end, global int *s_column, global scalar *s_value,
                        global struct reach *restrict reach)
{
    size_t i = get_global_id(0);

    if (i >= rows || is_coarse(number, i))
        return;
    int end = s_start[i];
    real to_coarse = 0, to_fine = 0;

    EACH_STRONG (p, i) {
        int j = s_column[p];
        scalar s = s_value[p];

        if (!is_coarse(number, j)) {
            to_fine += size_of(s);
            continue;
        }
        to_coarse += size_of(s);
        s_column[p] = s_column[end];
        s_value[p] = s_value[end];
        s_column[end] = number[j];
        s_value[end++] = s;
    }
    reach[i] = (struct reach){s_start[i], end, to_coarse > 0 ? 1 / (to_coarse + to_fine / max(s_end[i] - end, 1)) : 0,
                              to_coarse};
}

/* In registers. A free place has the weight 0. */
struct candidates {
    int column[CANDIDATES];
    scalar weight[CANDIDATES];
};

/* A new column takes the place of the lightest, if it is heavier. */
INLINE void offer(struct candidates *all, int j, scalar weight)
{
    int place = -1;
    real lightest = square(weight);

    UNROLLED (k, 0, CANDIDATES) {
        real own = all->column[k] == j ? -1 : square(all->weight[k]);

        place = own < lightest ? k : place;
        lightest = fmin(own, lightest);
    }
    UNROLLED (k, 0, CANDIDATES) {
        all->weight[k] = k != place ? all->weight[k] : lightest < 0 ? all->weight[k] + weight : weight;
        all->column[k] = k == place ? j : all->column[k];
    }
}

INLINE void offer_row(struct candidates *all, global const int *restrict s_column,
                      global const scalar *restrict s_value, struct reach row, scalar factor)
{
    for (int q = row.first; q < row.last; q++)
        offer(all, s_column[q], multiply(factor, s_value[q]));
}

/* Removes the heaviest, and returns its weight. */
INLINE scalar take_heaviest(struct candidates *all, int *column)
{
    scalar heaviest = ZERO;

    *column = NO_COLUMN;
    UNROLLED (k, 0, CANDIDATES) {
        *column = square(all->weight[k]) > square(heaviest) ? all->column[k] : *column;
        heaviest = square(all->weight[k]) > square(heaviest) ? all->weight[k] : heaviest;
    }
    UNROLLED (k, 0, CANDIDATES)
        all->weight[k] = all->column[k] == *column ? ZERO : all->weight[k];
    return heaviest;
}

/* Entry k of row i goes to place k * rows + i. The weights that are kept sum to what all would. */
KERNEL interpolate(int rows, int most, real cutoff, global const int *restrict number, global const int *restrict s_end,
                   global const int *restrict s_column, global const scalar *restrict s_value,
                   global const struct reach *restrict reach, global const real *restrict excess,
                   global int *restrict length, global int *restrict column, global scalar *restrict value)
{
    size_t i = get_global_id(0);
    struct candidates all;
    int kept[MOST_INTERPOLATED], count = 0;
    scalar weight[MOST_INTERPOLATED];

    if (i >= rows)
        return;
    if (is_coarse(number, i)) {
        length[i] = 1;
        column[i] = number[i];
        value[i] = ONE;
        return;
    }
    struct reach own = reach[i];
    real sum = own.sum, kept_sum = 0;

    UNROLLED (k, 0, CANDIDATES) {
        all.column[k] = -1;
        all.weight[k] = ZERO;
    }
    offer_row(&all, s_column, s_value, own, ONE);
    for (int p = own.last, last = s_end[i]; p < last; p++) {
        struct reach other = reach[s_column[p]];
        scalar through = s_value[p] * other.passing;

        offer_row(&all, s_column, s_value, other, through);
        sum += size_of(through) * other.sum;
    }
    UNROLLED (k, 0, MOST_INTERPOLATED) {
        weight[k] = take_heaviest(&all, &kept[k]);
        if (k < most && size_of(weight[k]) > cutoff * size_of(weight[0])) {
            kept_sum += size_of(weight[k]);
            count++;
        } else {
            kept[k] = NO_COLUMN;
        }
    }
    length[i] = count;
    UNROLLED (k, 0, MOST_INTERPOLATED) {
        size_t rank = 0;

        UNROLLED (other, 0, MOST_INTERPOLATED)
            rank += kept[other] < kept[k];
        if (k < count) {
            column[rank * rows + i] = kept[k];
            value[rank * rows + i] = weight[k] / kept_sum * (sum / (sum + excess[i]));
        }
    }
}

/* Also gives each coarse point its component. */
KERNEL compact_rows(int rows, global const int *restrict column, global const scalar *restrict value,
                    global const int *restrict p_start, global int *restrict p_column, global scalar *restrict p_value,
                    global const int *restrict number, global const char *restrict component,
                    global char *restrict coarse_component)
{
    size_t i = get_global_id(0), from = i;

    if (i >= rows)
        return;
    EACH_IN_ROW (p, p_start, i, 0, 1) {
        p_column[p] = column[from];
        p_value[p] = value[from];
        from += rows;
    }
    if (component && is_coarse(number, i))
        coarse_component[number[i]] = component[i];
}

KERNEL number_components(int rows, int block, global char *component)
{
    size_t i = get_global_id(0);

    if (i < rows)
        component[i] = i % block;
}
