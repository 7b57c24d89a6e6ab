/* What every kernel shares. The host defines GROUP, SERIAL and NVIDIA: see src/device/program.h. */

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
