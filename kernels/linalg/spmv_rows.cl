/* SpMV on CSR.
 *
 * Computes  y = alpha A x + beta z and its sums, as in spmv.cl
 * Mapping   on a CPU, a work-item a share of the rows. On a GPU, a work-group a tile: rows whose entries, with one more
 *           for each row, number about GROUP * DEPTH. It streams their products into local memory, and sums them there.
 * Limits    none on a row's length
 */
#include "linalg/spmv.cl"

#if SERIAL
TEAM_KERNEL multiply_rows(int rows, int cols, global const int2 *restrict tiles, PATTERN(a),
                          global const stored *restrict a_value, OPERANDS)
{
    local struct exchange exchange;
    sum_pair sums[OWN_COLUMNS] = {0};

    if (!halt || !*halt)
        EACH (i, rows) {
            struct own sum = own_zero();

#pragma unroll 1
            for (long p = a_start[i], end = a_start[i + 1]; p < end; p++)
                sum = add_entry_to_own(sum, a_value[p], turn, load_own(x, a_column[p], cols));
            finish_row(sums, i, rows, sum, RESULT);
        }
    leave_own_parts(sums, parts, &exchange);
}
#else
#define STAGED (GROUP * DEPTH)

/* A tile begins with the first row i for which start[i] + i reaches its share: that row, then its start. */
KERNEL find_tiles(int rows, int count, int span, global const int *restrict start, global int *restrict tiles)
{
    long tile = get_global_id(0);
    int low = 0, high = rows;

    if (tile > count)
        return;
    while (low < high) {
        int middle = low + (high - low) / 2;

        if ((long)start[middle] + middle < tile * span)
            low = middle + 1;
        else
            high = middle;
    }
    tiles[2 * tile] = low;
    tiles[2 * tile + 1] = start[low];
}

#if COLUMNS > 1
#include "linalg/spmv_block.cl"
#else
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

INLINE void stage_products(int count, global const int *restrict column, global const stored *restrict value, real turn,
                           global const scalar *restrict x, local scalar *products)
{
    stored a[DEPTH];
    int j[DEPTH];

    UNROLLED (k, 0, DEPTH) {
        int p = k * GROUP + get_local_id(0);

        a[k] = p < count ? value[p] : 0;
        j[k] = p < count ? column[p] : -1;
    }
    UNROLLED (k, 0, DEPTH)
        products[k * GROUP + get_local_id(0)] = add_entry(ZERO, a[k], turn, j[k] < 0 ? ZERO : x[j[k]]);
}

INLINE scalar sum_staged(local const scalar *products, int first, int last, int stride)
{
    scalar sum = ZERO;

    for (int p = first; p < last; p += stride)
        sum += products[p];
    return sum;
}

/* Only a tile's last row can reach past what is staged. The whole work-group sums the rest of it. The tiles run last to
 * first, since such rows tend to come last, and take longest. */
TEAM_KERNEL multiply_rows(int rows, int cols, global const int2 *restrict tiles, PATTERN(a),
                          global const stored *restrict a_value, OPERANDS)
{
    local struct exchange exchange;
    local scalar products[STAGED];
    int item = get_local_id(0), tile = get_num_groups(0) - 1 - get_group_id(0);
    int2 begin = tiles[tile], end = halt && *halt ? begin : tiles[tile + 1];
    int height = end.x - begin.x, staged = min(end.y - begin.y, STAGED);
    int shift = height > 0 && height <= GROUP / 4 ? min(clz(height - 1) - clz(GROUP - 1), 5) : 0;
    global const int *start = a_start + begin.x;
    int first = item < height ? start[item] - begin.y : 0, last = item < height ? start[item + 1] - begin.y : 0;
    scalar rest = ZERO;
    sum_pair sums[OWN_COLUMNS] = {0};

    stage_products(staged, a_column + begin.y, a_value + begin.y, turn, x, products);
    if (end.y - begin.y > STAGED)
        rest = team_sum_scalar(sum_entries((uint)begin.y + STAGED + item, end.y, GROUP, a_column, a_value, turn, x),
                               &exchange);
    barrier(CLK_LOCAL_MEM_FENCE);
    /* Where the rows are few, 2^shift work-items first shorten each to that many terms. */
    if (shift > 0 && item >> shift < height) {
        int own = start[item >> shift] - begin.y + lanes_lane(shift);
        int past = min(start[(item >> shift) + 1] - begin.y, staged);

        if (own < past)
            products[own] = sum_staged(products, own, past, 1 << shift);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = item; k < height; k += GROUP) {
        if (k >= GROUP) {
            first = start[k] - begin.y;
            last = start[k + 1] - begin.y;
        }
        scalar sum = sum_staged(products, first, min(last, shift > 0 ? min(first + (1 << shift), staged) : staged), 1);

        finish_row(sums, begin.x + k, rows, (struct own){{k == height - 1 ? sum + rest : sum}}, RESULT);
    }
    if (parts)
        leave_own_parts(sums, parts, &exchange);
}
#endif
#endif
