/* For kernels that give each row 2^shift work-items, and run twice: on the rows of at most `most` entries, and then
 * with a work-group for each of the others, which the statistics list. See struct row_map. */
#include "common/common.cl"

#define ROW_MAP int count, int shift, global const int *restrict list, int most
#define PASS_ROW_MAP count, shift, list, most

/* This work-item's row, or -1. */
INLINE int mapped_row(ROW_MAP, global const int *restrict start)
{
    long k = lanes_row(shift);

    if (k >= count)
        return -1;
    return list ? list[k] : start && start[k + 1] - start[k] > most ? -1 : k;
}

/* Where share `share` of 2^shift begins, if each is a run of the `length` entries. */
INLINE int share_start(int length, int share, int shift)
{
    return (long)length * share >> shift;
}

/* The sum of what the work-items before this one in its row give. The whole work-group calls it. */
INLINE int sum_before(int own, int shift, local int given[GROUP])
{
    int sum = 0;

#if !SERIAL
    given[get_local_id(0)] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0) - lanes_lane(shift); k < get_local_id(0); k++)
        sum += given[k];
#endif
    return sum;
}
