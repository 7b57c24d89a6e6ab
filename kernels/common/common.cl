/* What every kernel shares. The host defines GROUP, SERIAL and NVIDIA: see src/device/program.h. */

/* NVIDIA's compiler needs restrict to read through its faster cache. Oclgrind cannot run what LLVM makes of it. */
#if !NVIDIA
#define restrict
#endif

/* Conditions on the defines are meant to be constant, and a compiler that cannot unroll a loop need not say so. */
#pragma clang diagnostic ignored "-Wconstant-logical-operand"
#pragma clang diagnostic ignored "-Wpass-failed"

#define INLINE static inline __attribute__((always_inline))
#define KERNEL_OF(size) kernel __attribute__((reqd_work_group_size(size, 1, 1))) void
#define KERNEL KERNEL_OF(GROUP)

/* An array stays in registers only if every index into it is a constant after unrolling. */
#define UNROLLED(k, from, to) _Pragma("unroll") for (int k = (from); k < (to); k++)

/* A CSR pattern or matrix as arguments, and passing it on. Columns ascend within a row. */
#define PATTERN(a) global const int *restrict a##_start, global const int *restrict a##_column
#define MATRIX(a) PATTERN(a), global const scalar *restrict a##_value
#define PASS_PATTERN(a) a##_start, a##_column
#define PASS(a) PASS_PATTERN(a), a##_value

/* Past every column. */
#define NO_COLUMN INT_MAX

/* The first position in [low, high) whose column is at least `wanted`, else high. */
INLINE int lower_bound(global const int *column, int low, int high, int wanted)
{
    while (low < high) {
        int middle = low + (high - low) / 2;

        if (column[middle] < wanted)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The position of entry (i, j), or -1. */
INLINE int find_entry(PATTERN(a), int i, int j)
{
    int end = a_start[i + 1], p = lower_bound(a_column, a_start[i], end, j);

    return p < end && a_column[p] == j ? p : -1;
}

/* Where the search for an index begins in a hash table. Not by mul_hi, so that a constant power of 2 becomes a shift.
 */
INLINE int first_slot(int key, uint slots)
{
    return (ulong)((uint)key * 2654435769U) * slots >> 32;
}

INLINE int lowest_bit(uint bits)
{
    return 31 - clz(bits & -bits);
}

/* n modulo d, from their quotient. Oclgrind cannot run what LLVM makes of / and % on the same numbers. */
#define REMAINDER(n, d, quotient) ((n) - (quotient) * (d))

/* Visits one of `lanes` shares of row i. Unsigned, so that stepping past the last entry cannot overflow. */
#define EACH_IN_ROW(p, start, i, lane, lanes)                                                                          \
    for (uint p = (uint)start[i] + (lane), p##_end = start[i + 1]; p < p##_end; p += (lanes))

/* For kernels that give each row 2^shift work-items. */
INLINE long lanes_row(int shift)
{
    return get_global_id(0) >> shift;
}

INLINE int lanes_lane(int shift)
{
    return get_local_id(0) & ((1 << shift) - 1);
}

/* Visits this work-item's share of row i. */
#define LANES_EACH(p, start, i, shift) EACH_IN_ROW (p, start, i, lanes_lane(shift), 1 << shift)
