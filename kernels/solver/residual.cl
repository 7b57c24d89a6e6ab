/* The true residual, on which every verdict rests.
 *
 * Computes  r = b - A x by the cautious sums of long_sum.cl. A plain product errs by EPSILON |A| |x|, and where A is
 *           singular, restarts can fit a huge x to just those errors.
 * Mapping   on a CPU, a work-item a share of the rows; on a GPU, a work-item a row, and the whole work-group for a row
 *           past LONG_ROW. A lone work-item adds a row's terms in order, so that the high part of its sum has the very
 *           errors of the plain loop that a user checks x with.
 * Twin      src/solver/residual.c
 */
#include "apply/sums.cl"
#include "long_rows.cl"
#include "long_sum.cl"

/* The values of A are reals, or with `is_complex` pairs of them. */
#define TERMS PATTERN(a), global const real *restrict a_value, int is_complex, global const scalar *restrict x
#define PASS_TERMS PASS(a), is_complex, x

/* Of row i of A x, the share of one of `lanes` work-items. */
INLINE struct long_sum share_of_row(TERMS, long i, int lane, int lanes)
{
    struct long_sum sum = long_sum_of(ZERO, ZERO);

    for (long p = (long)a_start[i] + lane, end = a_start[i + 1]; p < end; p += lanes) {
        scalar z = x[a_column[p]];

#if COMPLEX
        if (is_complex) {
            struct long_sum turned =
                long_add_product(long_sum_of(ZERO, ZERO), (scalar)(a_value[2 * p + 1]), (scalar)(-z.y, z.x));

            sum = long_add(sum, long_add_product(turned, (scalar)(a_value[2 * p]), z));
            continue;
        }
#endif
        sum = long_add_product(sum, (scalar)(a_value[p]), z);
    }
    return sum;
}

#if SERIAL
TEAM_KERNEL form_residual(int rows, TERMS, global const scalar *restrict b, global scalar *restrict r)
{
    EACH (i, rows)
        r[i] = cautious_difference(b[i], share_of_row(PASS_TERMS, i, 0, 1));
}
#else
/* The first work-item gets the sum of all shares. */
INLINE struct long_sum join_shares(struct long_sum own, local struct long_sum *shares)
{
    int item = get_local_id(0), count = item == 0 ? GROUP : 0;

    shares[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 1; k < count; k++)
        own = long_add(own, shares[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return own;
}

TEAM_KERNEL form_residual(int rows, TERMS, global const scalar *restrict b, global scalar *restrict r)
{
    local struct long_sum shares[GROUP];
    long i = get_global_id(0);

    if (is_short_row(a_start, rows, i))
        r[i] = cautious_difference(b[i], share_of_row(PASS_TERMS, i, 0, 1));
    EACH_LONG_ROW (row, a_start, rows, 0) {
        struct long_sum sum = join_shares(share_of_row(PASS_TERMS, row, get_local_id(0), GROUP), shares);

        if (get_local_id(0) == 0)
            r[row] = cautious_difference(b[row], sum);
    }
}
#endif
