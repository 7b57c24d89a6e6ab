/* Coarse and fine points, and the interpolation between them.
 *
 * Computes  the strong couplings S; the coarse points by PMIS (De Sterck, Yang and Heys); and P by the extended+e
 *           formula (Li, Sjogreen and Yang), cut to a few entries a row
 * Mapping   a work-item a row
 * Limits    none on a row's length. Of more than CANDIDATES coarse points within reach, the weakest are dropped early.
 * Twin      tests/multilevel/test_coarsening_kernels.c
 *
 * A coupling is s_ij = -a_ij / a_ii. As a rule its real part counts, so that couplings of the diagonal's sign are weak.
 * Where those prevail, or the phases are arbitrary, its size counts, and P carries the phases.
 */
#include "common/emit.cl"
#include "multilevel/roles.cl"

#define CANDIDATES 24

/* A point that is still free has a positive priority. */
#define COARSE 0
#define FINE (-1)

/* With `component`, only unknowns of one kind are coupled. */
INLINE scalar coupling(MATRIX(a), ROLES, global const char *restrict component, int by_size, int i, int p)
{
    int j = a_column[p];
    scalar s = -multiply(a_value[p], inverse[i]);

    if (j == i || role[j] == LEFT_OUT || (component && component[j] != component[i]))
        return ZERO;
    return by_size ? s : from_real(real_part(s));
}

INLINE real strength_of(scalar s, int by_size)
{
    return by_size ? size_of(s) : real_part(s);
}

/* Runs twice, as in emit.cl. The first run leaves each row's least strong coupling, and the excess of its diagonal over
 * all its couplings. The second counts the rows that depend on each point. */
KERNEL find_strong(int rows, real threshold, int by_size, MATRIX(a), ROLES, global const char *restrict component,
                   global int *s_start, global int *s_column, global scalar *s_value, global real *least,
                   global real *excess, global int *influence)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int place = first_place(s_start, s_column, i), first = a_start[i], last = role[i] == ORDINARY ? a_start[i + 1] : 0;

    if (!s_column) {
        real largest = 0, sum = 0;

        for (int p = first; p < last; p++) {
            real strength = strength_of(coupling(PASS(a), inverse, role, component, by_size, i, p), by_size);

            largest = fmax(largest, strength);
            sum += strength;
        }
        least[i] = fmax(threshold * largest, REAL_MIN);
        excess[i] = fmax(1 - sum, 0);
    }
    real bound = least[i];

    for (int p = first; p < last; p++) {
        scalar s = coupling(PASS(a), inverse, role, component, by_size, i, p);

        if (!(strength_of(s, by_size) >= bound))
            continue;
        if (s_column) {
            s_value[place] = s;
            atomic_inc(influence + a_column[p]);
        }
        emit(s_column, &place, a_column[p]);
    }
    if (!s_column)
        s_start[i] = place;
}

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
KERNEL contest(int rows, int round, PATTERN(s), global const int *restrict priority, global int *beaten)
{
    size_t i = get_global_id(0);
    int own = i < rows ? priority[i] : COARSE;

    if (own == FINE && beaten[i] != INT_MAX)
        beaten[i] = INT_MAX;
    if (own > COARSE)
        EACH_IN_ROW (p, s_start, i, 0, 1) {
            int j = s_column[p], other = priority[j];

            if (other > COARSE)
                beaten[own > other || (own == other && i > j) ? j : i] = round;
        }
}

/* The unbeaten become coarse, and the points that depend on them fine. */
KERNEL settle(int rows, int round, PATTERN(s), global const int *restrict beaten, global int *priority,
              global int *last_open_round)
{
    size_t i = get_global_id(0);

    if (i >= rows || priority[i] <= COARSE)
        return;
    if (beaten[i] < round) {
        priority[i] = COARSE;
        return;
    }
    EACH_IN_ROW (p, s_start, i, 0, 1)
        if (beaten[s_column[p]] < round) {
            priority[i] = FINE;
            return;
        }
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

/* Moves a fine row's coarse couplings to its front, by their coarse numbers. Leaves where they end, and the factor
 * 1 / (their sum + the mean of the others) by which the row passes a neighbour's coupling on to them. */
KERNEL put_coarse_first(int rows, global const int *restrict number, global const int *restrict s_start,
                        global int *s_column, global scalar *s_value, global int *restrict coarse_end,
                        global real *restrict passing)
{
    size_t i = get_global_id(0);

    if (i >= rows || is_coarse(number, i))
        return;
    int end = s_start[i], last = s_start[i + 1];
    real to_coarse = 0, to_fine = 0;

    for (int p = end; p < last; p++) {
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
    coarse_end[i] = end;
    passing[i] = to_coarse > 0 ? 1 / (to_coarse + to_fine / max(last - end, 1)) : 0;
}

struct candidates {
    int count, column[CANDIDATES];
    scalar weight[CANDIDATES];
    real sum; /* of the sizes of all that was offered */
};

INLINE void offer(struct candidates *all, int j, scalar weight)
{
    int k = 0;

    all->sum += size_of(weight);
    while (k < all->count && all->column[k] != j)
        k++;
    if (k < all->count) {
        all->weight[k] += weight;
        return;
    }
    if (k < CANDIDATES) {
        all->count++;
    } else {
        k = 0;
        for (int other = 1; other < CANDIDATES; other++)
            k = square(all->weight[other]) < square(all->weight[k]) ? other : k;
        if (square(all->weight[k]) >= square(weight))
            return;
    }
    all->column[k] = j;
    all->weight[k] = weight;
}

/* Moves the heaviest to the front, and returns the sum of their sizes. */
INLINE real keep_heaviest(struct candidates *all, int most, real cutoff)
{
    real sum = 0;
    int kept = 0;

    for (; kept < min(all->count, most); kept++) {
        int best = kept;

        for (int k = kept + 1; k < all->count; k++)
            best = square(all->weight[k]) > square(all->weight[best]) ? k : best;
        int j = all->column[best];
        scalar weight = all->weight[best];

        if (!(size_of(weight) > (kept ? cutoff * size_of(all->weight[0]) : 0)))
            break;
        all->column[best] = all->column[kept];
        all->weight[best] = all->weight[kept];
        all->column[kept] = j;
        all->weight[kept] = weight;
        sum += size_of(weight);
    }
    all->count = kept;
    return sum;
}

/* Entry k of row i goes to place k * rows + i. The weights that are kept sum to what all would. */
KERNEL interpolate(int rows, int most, real cutoff, global const int *restrict number, MATRIX(s),
                   global const int *restrict coarse_end, global const real *restrict passing,
                   global const real *restrict excess, global int *restrict length, global int *restrict column,
                   global scalar *restrict value)
{
    size_t i = get_global_id(0);
    struct candidates all;

    if (i >= rows)
        return;
    if (is_coarse(number, i)) {
        length[i] = 1;
        column[i] = number[i];
        value[i] = ONE;
        return;
    }
    all.count = 0;
    all.sum = 0;
    for (int p = s_start[i]; p < coarse_end[i]; p++)
        offer(&all, s_column[p], s_value[p]);
    for (int p = coarse_end[i]; p < s_start[i + 1]; p++) {
        int k = s_column[p];
        scalar through = s_value[p] * passing[k];

        for (int q = s_start[k]; q < coarse_end[k]; q++)
            offer(&all, s_column[q], multiply(through, s_value[q]));
    }
    real kept = keep_heaviest(&all, most, cutoff), total = all.sum / (all.sum + excess[i]);

    length[i] = all.count;
    for (int k = 0; k < all.count; k++) {
        size_t rank = 0;

        for (int other = 0; other < all.count; other++)
            rank += all.column[other] < all.column[k];
        column[rank * rows + i] = all.column[k];
        value[rank * rows + i] = all.weight[k] / kept * total;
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
