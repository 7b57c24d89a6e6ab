/* The true residual, on which every verdict rests.
 *
 * Computes  r = b - A x by the cautious sums of double_double.cl. A plain product errs by EPSILON |A| |x|, and where A
 * is singular, restarts can fit a huge x to just those errors. Mapping   on a CPU, a work-item a share of the rows; on
 * a GPU, a work-item a row, and the whole work-group for a row past LONG_ROW. A lone work-item adds a row's terms in
 * order, so that the high part of its sum has the very errors of the plain loop that a user checks x with. Twin
 * src/solver/residual.c
 */
#include "common/long_rows.cl"
#include "linalg/sums.cl"

#include "common/double_double.cl"

/* The values of A are reals, or with `is_complex` pairs of them. */
#define TERMS PATTERN(a), global const real *restrict a_value, int is_complex, global const scalar *restrict x
#define PASS_TERMS PASS(a), is_complex, x

/* Of row i of A x, the share of one of `lanes` work-items. */
INLINE struct double_double share_of_row(TERMS, long i, int lane, int lanes)
{
    struct double_double sum = dd_of(ZERO, ZERO);

    for (long p = (long)a_start[i] + lane, end = a_start[i + 1]; p < end; p += lanes) {
        scalar z = x[a_column[p]];

#if COMPLEX
        if (is_complex) {
            struct double_double turned =
                dd_add_product(dd_of(ZERO, ZERO), (scalar)(a_value[2 * p + 1]), (scalar)(-z.y, z.x));

            sum = dd_add(sum, dd_add_product(turned, (scalar)(a_value[2 * p]), z));
            continue;
        }
#endif
        sum = dd_add_product(sum, (scalar)(a_value[p]), z);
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
INLINE struct double_double join_shares(struct double_double own, local struct double_double *shares)
{
    int item = get_local_id(0), count = item == 0 ? GROUP : 0;

    shares[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 1; k < count; k++)
        own = dd_add(own, shares[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    return own;
}

TEAM_KERNEL form_residual(int rows, TERMS, global const scalar *restrict b, global scalar *restrict r)
{
    local struct double_double shares[GROUP];
    long i = get_global_id(0);

    if (is_short_row(a_start, rows, i))
        r[i] = cautious_difference(b[i], share_of_row(PASS_TERMS, i, 0, 1));
    EACH_LONG_ROW (row, a_start, rows, 0) {
        struct double_double sum = join_shares(share_of_row(PASS_TERMS, row, get_local_id(0), GROUP), shares);

        if (get_local_id(0) == 0)
            r[row] = cautious_difference(b[row], sum);
    }
}
#endif
