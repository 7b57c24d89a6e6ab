/* The sparse product.
 *
 * Computes  y = factor A x, with the imaginary parts of A times `turn`; and the parts of w^H y and y^H y.
 *           Without w, both are y^H y. Does nothing once *halt is set.
 * Mapping   rows on a CPU: a work-item a share of the rows
 *           rows on a GPU: 2^shift work-items a row, and the whole work-group for a row that is long for those
 *           slices: 32 work-items a slice, each with HEIGHT / 32 rows
 * Limits    none on a row's length
 */
#include "apply/stored.cl"
#include "apply/sums.cl"

#define OPERANDS                                                                                                       \
    real factor, real turn, global const scalar *restrict x, global scalar *restrict y,                                \
        global const scalar *restrict w, global sum_pair *restrict parts, global const int *restrict halt

INLINE scalar add_entry(scalar sum, stored a, real turn, scalar x)
{
#if STORED_COMPLEX
    return multiply_add((scalar)((real)a.x, turn * (real)a.y), x, sum);
#else
    return (real)a * x + sum;
#endif
}

INLINE sum_pair finish_row(sum_pair sums, size_t i, scalar value, global scalar *y, global const scalar *w)
{
    y[i] = value;
    return add_terms(sums, w ? w[i] : value, value);
}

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
            sums = finish_row(sums, i, factor * sum, y, w);
        }
    leave_part(sums, parts, &exchange);
}
#else
/* Loads that a work-item has in flight at once. */
#define BURST 4

/* Past this many entries for each of its work-items, a row is long. */
#define LONGEST_SHARE 32

/* A matrix is read once a product, so it should not push the vectors out of the cache. */
INLINE stored read_once(global const stored *value)
{
#if NVIDIA && !STORED_COMPLEX
    stored loaded;

#if STORED_SINGLE
    asm("ld.global.cs.f32 %0, [%1];" : "=f"(loaded) : "l"(value));
#else
    asm("ld.global.cs.f64 %0, [%1];" : "=d"(loaded) : "l"(value));
#endif
    return loaded;
#else
    return *value;
#endif
}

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
            sums = finish_row(sums, top + item, factor * sum, y, w);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    leave_part(sums, parts, &exchange);
}

#define DEPTH (HEIGHT / 32)

/* Adds to `sum` the slots [first, last) of rows i, i + 32, ... The padding's columns are clamped into the matrix. */
INLINE void sum_slots(scalar sum[DEPTH], bool is_scattered, uint i, uint rows, int first, int last,
                      global const int *restrict offset, global const int *restrict column,
                      global const stored *restrict value, real turn, global const scalar *restrict x)
{
    for (int slot = first; slot < last; slot += BURST) {
        size_t place = (size_t)slot * HEIGHT + i % 32;
        stored a[BURST][DEPTH];
        uint j[BURST][DEPTH];

        UNROLLED (k, 0, BURST) {
            bool exists = slot + k < last;
            uint diagonal = exists && !is_scattered ? offset[slot + k] : 0;

            UNROLLED (d, 0, DEPTH) {
                size_t p = place + k * HEIGHT + 32 * d;

                a[k][d] = exists ? read_once(value + p) : 0;
                j[k][d] = is_scattered ? (exists ? column[p] : 0) : min(i + 32 * d + diagonal, rows - 1);
            }
        }
        UNROLLED (k, 0, BURST)
            UNROLLED (d, 0, DEPTH)
                sum[d] = add_entry(sum[d], a[k][d], turn, x[j[k][d]]);
    }
}

TEAM_KERNEL multiply_slices(int rows, int rounds, global const int *restrict start, global const int *restrict offset,
                            global const int *restrict column, global const stored *restrict value, OPERANDS)
{
    local struct exchange exchange;
    sum_pair sums = 0;

    for (int round = halt && *halt ? rounds : 0; round < rounds; round++) {
        uint item = (get_group_id(0) * rounds + round) * GROUP + get_local_id(0), slice = item / 32;
        uint i = slice * HEIGHT + item % 32;
        int first = i < rows ? start[slice] : 0, last = i < rows ? start[slice + 1] : 0;
        scalar sum[DEPTH];

        UNROLLED (d, 0, DEPTH)
            sum[d] = ZERO;
        if (first < last && offset[first] == SCATTERED)
            sum_slots(sum, true, i, rows, first, last, offset, column, value, turn, x);
        else
            sum_slots(sum, false, i, rows, first, last, offset, column, value, turn, x);
        UNROLLED (d, 0, DEPTH)
            if (i + 32 * d < rows)
                sums = finish_row(sums, i + 32 * d, factor * sum[d], y, w);
    }
    leave_part(sums, parts, &exchange);
}
#endif
