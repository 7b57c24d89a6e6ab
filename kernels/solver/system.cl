/* A and the vectors of A x = b, at whatever scale the caller has them.
 *
 * Mapping   a work-group a share of the vectors; for the rows of A, as in residual.cl
 */
#include "solver/findings.cl"
#include "solver/residual.cl"

/* Sums of squares, unscaled: of r and W r, and likewise of b and the sizes. The host must check that they stayed in
 * range. */
struct squares {
    sum_pair r, b, size;
};

INLINE sum_pair squares_of(scalar v, real weight)
{
    return pair_of(from_real(square(v)), square(weight * v));
}

/* Adds row i, and NaN unless x is finite there. */
INLINE void add_squares(struct squares *own, long i, global const scalar *x, global const scalar *b,
                        global const scalar *r, struct details details, global const real *weight)
{
    own->r += squares_of(is_finite(x[i]) ? r[i] : from_real(NAN), weight[i]);
    own->b += squares_of(b ? b[i] : ZERO, weight[i]);
    if (details.are_wanted)
        own->size += squares_of(details.size[i], weight[i]);
}

INLINE void leave_squares(struct squares own, bool with_sizes, global struct squares *parts,
                          local struct exchange *exchange)
{
    sum_to_fan(own.r, exchange);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)].r = sum_of_fan(exchange);
    sum_to_fan(own.b, exchange);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)].b = sum_of_fan(exchange);
    if (with_sizes)
        sum_to_fan(own.size, exchange);
    if (get_local_id(0) == 0)
        parts[get_group_id(0)].size = with_sizes ? sum_of_fan(exchange) : (sum_pair)0;
}

INLINE void form_and_square(int rows, TERMS, global const scalar *restrict b, global scalar *r, struct details details,
                            global const real *restrict weight, global struct squares *restrict parts,
                            local struct share *shares, local struct exchange *exchange)
{
    struct squares own = {(sum_pair)0, (sum_pair)0, (sum_pair)0};

    form_rows(rows, PASS_TERMS, b, r, details, shares);
#if SERIAL
    EACH (i, rows)
        add_squares(&own, i, x, b, r, details, weight);
#else
    barrier(CLK_GLOBAL_MEM_FENCE);
    if (get_global_id(0) < rows)
        add_squares(&own, get_global_id(0), x, b, r, details, weight);
#endif
    leave_squares(own, details.are_wanted, parts, exchange);
}

/* r = b - A x, and each work-group's squares. */
TEAM_KERNEL form_residual(int rows, TERMS, global const scalar *restrict b, global scalar *r,
                          global const real *restrict weight, global struct squares *restrict parts)
{
    local struct share shares[TEAM];
    local struct exchange exchange;

    form_and_square(rows, PASS_TERMS, b, r, (struct details){false}, weight, parts, shares, &exchange);
}

/* Also writes the details of each row: see struct details. */
TEAM_KERNEL inspect_rows(int rows, TERMS, global const scalar *restrict b, global scalar *r,
                         global const real *restrict weight, global struct squares *restrict parts,
                         global scalar *restrict plain, global scalar *size, global real_pair *restrict margin)
{
    local struct share shares[TEAM];
    local struct exchange exchange;

    form_and_square(rows, PASS_TERMS, b, r, (struct details){true, plain, size, margin}, weight, parts, shares,
                    &exchange);
}

TEAM_KERNEL fold_squares(int count, global const struct squares *restrict many, global struct squares *restrict few)
{
    local struct exchange exchange;
    struct squares own = {(sum_pair)0, (sum_pair)0, (sum_pair)0};

    EACH (k, count) {
        own.r += many[k].r;
        own.b += many[k].b;
        own.size += many[k].size;
    }
    leave_squares(own, true, few, &exchange);
}

/* A factor that brings values up to `largest` within 1. It must not be subnormal: in single precision a device may take
 * that for zero. */
INLINE real shrink_for(real largest)
{
    return 1 / clamp(largest, (real)REAL_MIN, 1 / (real)REAL_MIN);
}

/* For each work-group, the norm of its share of v, and that of W v. They are NaN where x is not finite. The weights and
 * x may be null. Scales before squaring. */
TEAM_KERNEL measure(int n, global const scalar *restrict v, global const real *restrict weight,
                    global const scalar *restrict x, global real_pair *restrict norms)
{
    local real_pair exchange[TEAM];
    int lane = get_local_id(0);
    real_pair largest = 0, sum = 0;

    EACH (i, n) {
        real_pair part = largest_part(v[i]) * (real_pair)(1, weight ? weight[i] : 1);

        largest = part > largest ? part : largest; /* fmax is slow on a CPU */
    }
    real_pair shrink = (real_pair)(shrink_for(largest.x), shrink_for(largest.y));

    EACH (i, n) {
        sum += (real_pair)(square(shrink.x * v[i]), square(shrink.y * (v[i] * (weight ? weight[i] : 1))));
        sum = !x || is_finite(x[i]) ? sum : (real_pair)NAN;
    }
    exchange[lane] = sqrt(sum) / shrink;
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance)
            exchange[lane] = hypot(exchange[lane], exchange[lane + distance]);
    }
    if (lane == 0)
        norms[get_group_id(0)] = exchange[0];
}

struct row_sums {
    scalar sum;
    real size, norm; /* the 1-norm and the 2-norm */
};

/* One of `lanes` shares of row i. It reads the share again only where squares leave the range. */
INLINE struct row_sums sum_row(TERMS, long i, int lane, int lanes)
{
    struct row_sums sums = {ZERO, 0, 0};
    real squares = 0, shrink = 1;

    EACH_IN_ROW (p, a_start, i, lane, lanes) {
        scalar entry = entry_at(a_value, is_complex, p);

        sums.sum += entry;
        sums.size += bound_of(entry);
        squares += square(entry);
    }
    if (!(squares > REAL_MIN / EPSILON && squares < REAL_MAX)) {
        shrink = shrink_for(sums.size);
        squares = 0;
        EACH_IN_ROW (p, a_start, i, lane, lanes)
            squares += square(shrink * entry_at(a_value, is_complex, p));
    }
    sums.norm = sqrt(squares) / shrink;
    return sums;
}

INLINE void scale_row(PATTERN(a), long i, struct row_sums sums, global real *row_scale, int own[ROWS_FINDINGS])
{
    real rounding = BY_PRECISION(1.0, 0.25) * EPSILON * (4 + sqrt((float)(a_start[i + 1] - a_start[i])));

    row_scale[i] = sums.norm > 0 ? shrink_for(sums.norm) : 0;
    own[ROWS_UNBALANCED] |= !(bound_of(sums.sum) / rounding <= fmin(sums.size, (real)REAL_MAX));
    own[ROWS_EMPTY] |= sums.norm == 0;
    if (sums.norm > 0) {
        int exponent = ilogb(shrink_for(sums.norm));

        own[ROWS_LARGEST] = max(own[ROWS_LARGEST], EXPONENT_BIAS - exponent);
        own[ROWS_SMALLEST] = max(own[ROWS_SMALLEST], EXPONENT_BIAS + exponent);
    }
}

/* row_scale[i] = 1 / ||a_i||, or 0 for an empty row; and the findings of constants.cl. x is not used. */
TEAM_KERNEL scale_rows(int rows, TERMS, global real *restrict row_scale, global int *found)
{
    int own[ROWS_FINDINGS] = {0};

#if SERIAL
    EACH (i, rows)
        scale_row(PASS_PATTERN(a), i, sum_row(PASS_TERMS, i, 0, 1), row_scale, own);
    for (int k = 0; k < ROWS_FINDINGS; k++)
        atomic_max(&found[k], own[k]);
#else
    local struct row_sums shares[GROUP];
    local int shared[ROWS_FINDINGS];
    long i = get_global_id(0);
    int lane = get_local_id(0);

    for (int k = lane; k < ROWS_FINDINGS; k += GROUP)
        shared[k] = 0;
    if (is_short_row(a_start, rows, i))
        scale_row(PASS_PATTERN(a), i, sum_row(PASS_TERMS, i, 0, 1), row_scale, own);
    EACH_LONG_ROW (row, a_start, rows, 0) {
        struct row_sums sums = shares[lane] = sum_row(PASS_TERMS, row, lane, GROUP);

        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 1; k < (lane == 0 ? GROUP : 0); k++)
            sums = (struct row_sums){sums.sum + shares[k].sum, sums.size + shares[k].size,
                                     hypot(sums.norm, shares[k].norm)};
        if (lane == 0)
            scale_row(PASS_PATTERN(a), row, sums, row_scale, own);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (k, 0, ROWS_FINDINGS)
        atomic_max(&shared[k], own[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = lane; k < ROWS_FINDINGS; k += GROUP)
        atomic_max(&found[k], shared[k]);
#endif
}
