/* The tiles of spmv_rows.cl, for several columns on a GPU.
 *
 * Their products would not fit in local memory. So a work-group streams the tile's entries there, and its SEATS sets of
 * ACROSS work-items take a row each, or a part of one where the rows are few.
 */
#define SEATS (GROUP / ACROSS)

struct tile {
    stored value[STAGED];
    int column[STAGED];
    ushort start[STAGED + 1]; /* no further than what is staged */
};

INLINE void stage_tile(int2 begin, int height, int count, PATTERN(a), global const stored *restrict a_value,
                       local struct tile *tile)
{
    stored value[DEPTH];
    int column[DEPTH], start[DEPTH];

    UNROLLED (k, 0, DEPTH) {
        int p = k * GROUP + get_local_id(0);

        value[k] = p < count ? a_value[begin.y + p] : 0;
        column[k] = p < count ? a_column[begin.y + p] : 0;
        start[k] = p < height ? a_start[begin.x + p + 1] - begin.y : 0;
    }
    UNROLLED (k, 0, DEPTH) {
        int p = k * GROUP + get_local_id(0);

        tile->value[p] = value[k];
        tile->column[p] = column[k];
        tile->start[p + 1] = min(start[k], count);
    }
    if (get_local_id(0) == 0)
        tile->start[0] = 0;
}

/* The sum over the staged entries first, first + stride, ... before `last`. */
INLINE struct own sum_staged(local const struct tile *tile, int first, int last, int stride, real turn,
                             global const scalar *restrict x)
{
    struct own sum = own_zero();

    for (int p = first; p < last; p += BURST * stride) {
        struct own gathered[BURST];

        UNROLLED (k, 0, BURST)
            gathered[k] = p + k * stride < last ? load_own(x, tile->column[p + k * stride], 0) : own_zero();
        UNROLLED (k, 0, BURST)
            sum = add_entry_to_own(sum, p + k * stride < last ? tile->value[p + k * stride] : 0, turn, gathered[k]);
    }
    return sum;
}

/* The sum over entries [first, last) of A, by the whole work-group. */
INLINE struct own sum_rest(uint first, uint last, global const int *restrict column,
                           global const stored *restrict value, real turn, global const scalar *restrict x,
                           local struct exchange *exchange)
{
    struct own sum = own_zero();

#pragma unroll 4
    for (uint p = first + get_local_id(0) / ACROSS; p < last; p += SEATS)
        sum = add_entry_to_own(sum, value[p], turn, load_own(x, column[p], 0));
    UNROLLED (c, 0, OWN_COLUMNS)
        sum.of[c] = team_sum_scalar(sum.of[c], exchange);
    return sum;
}

TEAM_KERNEL multiply_rows(int rows, int cols, global const int2 *restrict tiles, PATTERN(a),
                          global const stored *restrict a_value, OPERANDS)
{
    local struct exchange exchange;
    local struct tile tile;
    local struct own shares[GROUP];
    int item = get_local_id(0), seat = get_local_id(0) / ACROSS, number = get_num_groups(0) - 1 - get_group_id(0);
    int2 begin = tiles[number], end = halt && *halt ? begin : tiles[number + 1];
    int height = end.x - begin.x, shift = height > 0 ? min(31 - clz(max(SEATS / height, 1)), 5) : 0;
    struct own rest = own_zero();
    sum_pair sums[OWN_COLUMNS] = {0};

    stage_tile(begin, height, min(end.y - begin.y, STAGED), PASS(a), &tile);
    if (end.y - begin.y > STAGED)
        rest = sum_rest((uint)begin.y + STAGED, end.y, a_column, a_value, turn, x, &exchange);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (shift > 0 && seat >> shift < height)
        shares[item] = sum_staged(&tile, tile.start[seat >> shift] + (seat & ((1 << shift) - 1)),
                                  tile.start[(seat >> shift) + 1], 1 << shift, turn, x);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = seat; k < height; k += SEATS) {
        struct own addend = z ? load_own(z, begin.x + k, rows) : own_zero(), sum = own_zero();

        if (shift == 0)
            sum = sum_staged(&tile, tile.start[k], tile.start[k + 1], 1, turn, x);
        else
            for (int part = k << shift; part < (k + 1) << shift; part++)
                sum = add_own(sum, shares[part * ACROSS + get_local_id(0) % ACROSS]);
        finish_own(sums, begin.x + k, rows, k == height - 1 ? add_own(sum, rest) : sum, addend, RESULT);
    }
    if (parts)
        leave_own_parts(sums, parts, &exchange);
}
