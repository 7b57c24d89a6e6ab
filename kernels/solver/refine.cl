/* The vectors of refinement and of null spaces.
 *
 * Mapping   a work-group a share of the vectors; in solve_held, a work-item a row
 */
#include "solver/residual.cl"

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
    scalar dot = ZERO;

    EACH (i, n)
        dot = multiply_add(conjugate(q[i]), v[i], dot);
    leave_part(pair_of(dot, 0), parts, &exchange);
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

/* Also writes the details of each row: see struct details. */
TEAM_KERNEL inspect_rows(int rows, TERMS, global const scalar *restrict b, global scalar *restrict cautious,
                         global scalar *restrict r, global scalar *restrict size, global real *restrict margin)
{
    local struct share shares[TEAM];

    form_rows(rows, PASS_TERMS, b, cautious, (struct details){true, r, size, margin}, shares);
}

/* For each work-group, of the rows whose |r_i| / size_i is above `most`: their number, and the largest of their scaled
 * sizes. Then, of all rows, the largest such ratio, and the largest |r_i| / margin_i. */
TEAM_KERNEL compare_rows(int n, real most, global const scalar *restrict r, global const scalar *restrict size,
                         global const real *restrict margin, global const real *restrict row_scale,
                         global real *restrict figures)
{
    local real exchange[4][TEAM];
    int lane = get_local_id(0);
    real own[4] = {0};

    EACH (i, n) {
        real left = bound_of(r[i]), whole = real_part(size[i]), ratio = left > 0 ? left / whole : 0;

        own[0] += ratio > most;
        own[1] = fmax(own[1], ratio > most ? whole * row_scale[i] : 0);
        own[2] = fmax(own[2], ratio);
        own[3] = fmax(own[3], margin[i] > 0 ? left / margin[i] : whole == 0 ? 0 : INFINITY);
    }
    UNROLLED (k, 0, 4)
        exchange[k][lane] = own[k];
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance) {
            exchange[0][lane] += exchange[0][lane + distance];
            UNROLLED (k, 1, 4)
                exchange[k][lane] = fmax(exchange[k][lane], exchange[k][lane + distance]);
        }
    }
    if (lane == 0)
        UNROLLED (k, 0, 4)
            figures[4 * get_group_id(0) + k] = exchange[k][0];
}
