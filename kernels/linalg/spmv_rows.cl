/* SpMV on CSR.
 *
 * Computes  y = alpha A x + beta z and its sums, as in spmv.cl
 * Mapping   on a CPU, a work-item a share of the rows; on a GPU, 2^shift work-items a row, and the whole work-group for
 *           a row that is long for those
 * Limits    none on a row's length
 */
#include "linalg/spmv.cl"

#if SERIAL
TEAM_KERNEL multiply_rows(int rows, int shift, int rounds, PATTERN(a), global const stored *restrict a_value, OPERANDS)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    if (!halt || !*halt)
        EACH (i, rows) {
            scalar sum = ZERO;

#pragma unroll 1
            for (long p = a_start[i], end = a_start[i + 1]; p < end; p++)
                sum = add_entry(sum, a_value[p], turn, x[a_column[p]]);
            sums = finish_row(sums, i, sum, RESULT);
        }
    leave_part(sums, parts, &exchange);
}
#else
/* Past this many entries for each of its work-items, a row is long. */
#define LONGEST_SHARE 32

/* The sum over entries first, first + stride, ... before `last`. */
INLINE scalar sum_entries(uint first, uint last, uint stride, global const int *restrict column,
                          global const stored *restrict value, real turn, global const scalar *restrict x)
{
    scalar sum = ZERO;

    for (uint p = first; p < last; p += BURST * stride) {
        stored a[BURST];
        int j[BURST];

        UNROLLED (k, 0, BURST) {
            a[k] = p + k * stride < last ? value[p + k * stride] : 0;
            j[k] = p + k * stride < last ? column[p + k * stride] : -1;
        }
        UNROLLED (k, 0, BURST)
            sum = add_entry(sum, a[k], turn, j[k] < 0 ? ZERO : x[j[k]]);
    }
    return sum;
}

TEAM_KERNEL multiply_rows(int rows, int shift, int rounds, PATTERN(a), global const stored *restrict a_value, OPERANDS)
{
    local struct exchange exchange;
    local scalar shares[GROUP + GROUP / 16];
    local int long_rows[GROUP], long_count;
    int item = get_local_id(0), height = GROUP >> shift, lane = lanes_lane(shift), long_done = 0;
    sum_pair sums = 0;

    if (item == 0)
        long_count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int round = halt && *halt ? rounds : 0; round < rounds; round++) {
        long top = ((long)get_group_id(0) * rounds + round) * height, i = top + (item >> shift);
        uint first = i < rows ? a_start[i] : 0, last = i < rows ? a_start[i + 1] : 0;
        bool is_long = last - first > LONGEST_SHARE << shift;
        scalar sum = ZERO;

        if (is_long && lane == 0)
            long_rows[atomic_inc(&long_count) - long_done] = item >> shift;
        /* The gaps keep the rows' shares in different banks. */
        shares[item + item / 16] =
            sum_entries(first + lane, is_long ? 0 : last, 1 << shift, a_column, a_value, turn, x);
        barrier(CLK_LOCAL_MEM_FENCE);
        int listed = long_count - long_done;

        if (item < height)
            for (int k = item << shift; k < (item + 1) << shift; k++)
                sum += shares[k + k / 16];
        /* The list's order varies, but no row's sum depends on it. */
        for (int k = 0; k < listed; k++) {
            int row = long_rows[k];
            scalar share =
                sum_entries((uint)a_start[top + row] + item, a_start[top + row + 1], GROUP, a_column, a_value, turn, x);

            share = team_sum_scalar(share, &exchange);
            if (item == row)
                sum = share;
        }
        long_done += listed;
        if (item < height && top + item < rows)
            sums = finish_row(sums, top + item, sum, RESULT);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    leave_part(sums, parts, &exchange);
}
#endif
