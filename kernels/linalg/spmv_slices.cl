/* SpMV on the slices of src/linalg/pack.h.
 *
 * Computes  y = alpha A x + beta z and its sums, as in spmv.cl
 * Mapping   32 work-items a slice, times ACROSS for a block, each with DEPTH = HEIGHT / 32 of its rows
 * Limits    padding multiplies some entry of x by zero, so x must be finite
 */
#include "linalg/spmv.cl"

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

/* Adds to `sum` the slots [first, last) of rows i, i + 32, ... The padding's columns are clamped into the matrix. */
INLINE void sum_slots(struct own sum[DEPTH], bool is_scattered, uint i, uint cols, int first, int last,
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
                j[k][d] = is_scattered ? (exists ? column[p] : 0) : min(i + 32 * d + diagonal, cols - 1);
            }
        }
        UNROLLED (k, 0, BURST)
            UNROLLED (d, 0, DEPTH)
                sum[d] = add_entry_to_own(sum[d], a[k][d], turn, load_own(x, j[k][d], cols));
    }
}

TEAM_KERNEL multiply_slices(int rows, int cols, int rounds, global const int *restrict start,
                            global const int *restrict offset, global const int *restrict column,
                            global const stored *restrict value, OPERANDS)
{
    local struct exchange exchange;
    sum_pair sums[OWN_COLUMNS] = {0};

    for (int round = halt && *halt ? rounds : 0; round < rounds; round++) {
        uint item = ((uint)(get_group_id(0) * rounds + round) * GROUP + (uint)get_local_id(0)) / ACROSS,
             slice = item / 32;
        uint i = slice * HEIGHT + item % 32;
        int first = i < rows ? start[slice] : 0, last = i < rows ? start[slice + 1] : 0;
        struct own sum[DEPTH];

        UNROLLED (d, 0, DEPTH)
            sum[d] = own_zero();
        if (first < last && offset[first] == SCATTERED)
            sum_slots(sum, true, i, cols, first, last, offset, column, value, turn, x);
        else
            sum_slots(sum, false, i, cols, first, last, offset, column, value, turn, x);
        UNROLLED (d, 0, DEPTH)
            if (i + 32 * d < rows)
                finish_row(sums, i + 32 * d, rows, sum[d], RESULT);
    }
    leave_own_parts(sums, parts, &exchange);
}
