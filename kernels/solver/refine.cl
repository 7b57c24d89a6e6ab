/* The vectors of refinement and of null spaces.
 *
 * Mapping   a work-group a share of the vectors; in solve_held, a work-item a row
 */
#include "solver/residual.cl"

#include "solver/findings.cl"
#include "solver/random.cl"

/* 1 where there are no weights. The inverse of a zero weight is zero. */
INLINE real weight_at(global const real *weight, int power, size_t i)
{
    return !weight ? 1 : power > 0 || weight[i] == 0 ? weight[i] : 1 / weight[i];
}

/* y = x + alpha W^power d, with a power of 1 or -1. x may be null, and y may be x or d. */
TEAM_KERNEL combine(int n, global const scalar *x, real alpha, global const real *restrict weight, int power,
                    global const scalar *d, global scalar *y)
{
    EACH (i, n)
        y[i] = (x ? x[i] : ZERO) + alpha * weight_at(weight, power, i) * d[i];
}

/* W^power as a diagonal matrix, whose starts are its columns too. */
TEAM_KERNEL make_diagonal(int n, global const real *restrict weight, int power, global int *restrict start,
                          global real *restrict value)
{
    EACH (i, n) {
        start[i] = i;
        value[i] = weight_at(weight, power, i);
    }
    if (get_global_id(0) == 0)
        start[n] = n;
}

/* Entries of variance 1, and zero in the empty rows if there are scales to tell them by. */
TEAM_KERNEL draw(int n, int seed, global const real *restrict row_scale, global scalar *restrict w)
{
    EACH (i, n)
        w[i] = from_real(!row_scale || row_scale[i] > 0 ? 1.7320508f * random_entry(i, seed) : 0);
}

/* Zeroes v where `by`, times its weight, is outside [least, most]. v may be `by`. */
TEAM_KERNEL keep_within(int n, global const scalar *by, global const real *restrict weight, real least, real most,
                        global scalar *v)
{
    EACH (i, n) {
        real size = largest_part(by[i]) * weight_at(weight, 1, i);

        if (size < least || size > most)
            v[i] = ZERO;
    }
}

/* These two take from v its part along the unit vector q. */
TEAM_KERNEL overlap(int n, global const scalar *restrict q, global const scalar *restrict v,
                    global sum_pair *restrict parts)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    EACH (i, n)
        sums = add_terms(sums, q[i], v[i]);
    leave_part(sums, parts, &exchange);
}

TEAM_KERNEL remove_part(int n, SUMS(qv), global const scalar *restrict q, global scalar *restrict v)
{
    local struct exchange exchange;
    scalar dot = dot_of(TOTAL(qv, &exchange));

    EACH (i, n)
        v[i] = multiply_add(-dot, q[i], v[i]);
}

/* y = x, but in the held rows of W A W, which it solves for b. x may be null. */
TEAM_KERNEL solve_held(int n, TERMS, global const real *restrict weight, global const scalar *restrict b,
                       global scalar *restrict y)
{
    size_t i = get_global_id(0);
    scalar diagonal = ZERO;
    bool is_held = true;

    if (i >= n)
        return;
    for (int p = a_start[i]; p < a_start[i + 1] && is_held; p++) {
        scalar entry = entry_at(a_value, is_complex, p);

        diagonal = a_column[p] == i ? entry : diagonal;
        is_held = a_column[p] == i || largest_part(entry) == 0;
    }
    scalar solved = multiply(b[i], reciprocal(diagonal * weight_at(weight, 1, i) * weight_at(weight, 1, i)));

    y[i] = is_held && is_finite(solved) ? solved : x ? x[i] : ZERO;
}

/* The larger of `largest` and part / whole, which is infinite unless whole > 0. It seldom needs to divide. */
INLINE real larger_ratio(real largest, real part, real whole)
{
    if (!(whole > 0))
        return INFINITY;
    if (part < largest * whole)
        return largest;
    return fmax(largest, part / whole);
}

/* For each work-group, the figures of findings.cl. A row may have a ratio |r_i| / size_i of `most` where its scaled
 * size is `typical` or more. The norm of x protects a smaller row less, so its bound falls, though not below `least`.
 */
TEAM_KERNEL compare_rows(int n, real least, real most, real typical, global const scalar *restrict r,
                         global const scalar *restrict size, global const real_pair *restrict margin,
                         global const real *restrict row_scale, global real *restrict figures)
{
    local real exchange[FIGURES][TEAM];
    int lane = get_local_id(0);
    real own[FIGURES] = {0}, worst = 0, per_typical = 1 / typical;

    EACH (i, n) {
        real left = bound_of(r[i]), whole = real_part(size[i]), level = whole * row_scale[i];
        real smallness = level * per_typical < 1 ? level * per_typical : 1;

        /* Most rows are surely neither large nor the worst so far. */
        if (!(left < worst * whole * (most * smallness > least ? most * smallness : least))) {
            real excess = left > 0 ? left / whole / fmax(least, most * sqrt(smallness)) : 0;

            own[FIGURE_LARGE_ROWS] += excess > 1;
            own[FIGURE_LEVEL] = fmax(own[FIGURE_LEVEL], excess > 1 ? level : 0);
            own[FIGURE_EXCESS] = fmax(own[FIGURE_EXCESS], excess);
            worst = fmin(own[FIGURE_EXCESS], (real)1);
        }
        if (whole != 0)
            own[FIGURE_RELATIVE] = larger_ratio(own[FIGURE_RELATIVE], left, margin[i].x);
        own[FIGURE_ABSOLUTE] = larger_ratio(own[FIGURE_ABSOLUTE], left, margin[i].y);
    }
    UNROLLED (k, 0, FIGURES)
        exchange[k][lane] = own[k];
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance)
            UNROLLED (k, 0, FIGURES) {
                real mine = exchange[k][lane], other = exchange[k][lane + distance];

                exchange[k][lane] = k == FIGURE_LARGE_ROWS ? mine + other : fmax(mine, other);
            }
    }
    if (lane == 0)
        UNROLLED (k, 0, FIGURES)
            figures[FIGURES * get_group_id(0) + k] = exchange[k][0];
}
