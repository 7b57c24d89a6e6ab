/* The products of the dense rows of A, so that no local problem need read one in full.
 *
 * Computes  a_i a_j^H of the weighted rows, as fit/dense.cl looks them up. Twice the precision keeps them from
 *           cancelling when the terms of a few columns are taken out.
 * Mapping   a work-item a row to list them, in any order; then a work-group a product
 * Twin      none: the reference reads the rows
 */
#include "inverse/fit/dense.cl"

KERNEL list_dense_rows(int rows, global const int *restrict a_start, global int *restrict place, global int *count,
                       global int *restrict list)
{
    size_t i = get_global_id(0);

    if (i < rows && is_dense(a_start, i))
        list[place[i] = atomic_inc(count)] = i;
}

/* With a width of 1, each row with itself. Otherwise each with all that do not come after it in A. */
KERNEL multiply_dense_rows(int first, int width, MATRIX(a), global const real *restrict weight,
                           global const int *restrict list, global scalar *restrict products)
{
    local scalar high[GROUP], low[GROUP];
    int pair = first + get_group_id(0), share = get_local_id(0), r = pair / width;
    int i = list[r], j = width == 1 ? i : list[pair - r * width];
    struct double_double sum = j <= i ? product_of_rows(PASS(a), weight, i, j, share, GROUP) : DD_ZERO;

    high[share] = sum.high;
    low[share] = sum.low;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share > 0)
        return;
    for (int other = 1; other < GROUP; other++)
        sum = dd_rounded(dd_add(sum, dd_of(high[other], low[other])));
    products[2 * pair] = sum.high;
    products[2 * pair + 1] = sum.low;
}
