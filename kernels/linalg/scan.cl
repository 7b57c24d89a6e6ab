/* Row lengths to row starts, in place.
 *
 * Computes  start[i] = the sum of the lengths before row i, for i = 0..rows; their total and their largest
 * Mapping   a work-group a block of GROUP * ITEMS rows, then one work-group over the blocks' sums, then the blocks
 *           again
 * Limits    a total past 2^31 - 1 is reported exactly, and the starts are then meaningless
 */
#include "common/common.cl"

/* A sum in x and a maximum in y. */
INLINE long2 combine(long2 a, long2 b)
{
    return (long2)(a.x + b.x, max(a.y, b.y));
}

/* Combines what the work-items up to and including this one give. */
INLINE long2 scan_group(long2 own, local long2 *exchange)
{
    int lane = get_local_id(0);

    for (int distance = 1; distance < GROUP; distance *= 2) {
        exchange[lane] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        own = combine(own, lane >= distance ? exchange[lane - distance] : (long2)0);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return own;
}

INLINE long2 read_lengths(int rows, global const int *start, int length[ITEMS])
{
    long first = get_global_id(0) * ITEMS;
    long2 own = 0;

    UNROLLED (k, 0, ITEMS) {
        length[k] = first + k < rows ? start[first + k] : 0;
        own = combine(own, (long2)length[k]);
    }
    return own;
}

KERNEL sum_blocks(int rows, global const int *start, global long2 *sums)
{
    local long2 exchange[GROUP];
    int length[ITEMS];
    long2 sum = scan_group(read_lengths(rows, start, length), exchange);

    if (get_local_id(0) == GROUP - 1)
        sums[get_group_id(0)] = sum;
}

/* Leaves in each block's place the sum before it, and in sums[blocks] the total and the largest. */
KERNEL scan_sums(int blocks, global long2 *sums)
{
    local long2 exchange[GROUP];
    int share = (blocks + GROUP - 1) / GROUP, first = get_local_id(0) * share, last = min(first + share, blocks);
    long2 own = 0;

    for (int k = first; k < last; k++)
        own = combine(own, sums[k]);
    long2 through = scan_group(own, exchange);
    long before = through.x - own.x;

    for (int k = first; k < last; k++) {
        long sum = sums[k].x;

        sums[k] = (long2)before;
        before += sum;
    }
    if (get_local_id(0) == GROUP - 1)
        sums[blocks] = through;
}

KERNEL scan_blocks(int rows, global int *start, global const long2 *sums)
{
    local long2 exchange[GROUP];
    int length[ITEMS];
    long2 own = read_lengths(rows, start, length);
    long before = sums[get_group_id(0)].x + scan_group(own, exchange).x - own.x, first = get_global_id(0) * ITEMS;

    UNROLLED (k, 0, ITEMS) {
        if (first + k <= rows)
            start[first + k] = (int)before;
        before += length[k];
    }
}
