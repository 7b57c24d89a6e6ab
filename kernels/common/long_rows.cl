/* For kernels that give each row 2^shift work-items: on a GPU, a row too long for those waits for the whole work-group.
 */
#include "common/common.cl"

#define LONG_ROW (SERIAL ? INT_MAX : 8 * GROUP)

INLINE bool is_short_row(global const int *restrict start, int rows, long i)
{
    return i < rows && start[i + 1] - start[i] <= LONG_ROW;
}

/* The first long row in [i, end), else `end`. */
INLINE long next_long_row(global const int *restrict start, long i, long end)
{
    if (start[end] - start[i] <= LONG_ROW)
        return end;
    while (i < end && start[i + 1] - start[i] <= LONG_ROW)
        i++;
    return i;
}

/* Visits the long ones among this work-group's rows. */
#define EACH_LONG_ROW(row, start, rows, shift)                                                                         \
    for (long row##_top = (long)get_group_id(0) * (GROUP >> shift),                                                    \
              row##_end = min(row##_top + (GROUP >> shift), (long)rows),                                               \
              row = next_long_row(start, row##_top, row##_end);                                                        \
         !SERIAL && row < row##_end; row = next_long_row(start, row + 1, row##_end))

/* As LANES_EACH, for such a row. */
#define GROUP_EACH(p, start, i) EACH_IN_ROW (p, start, i, get_local_id(0), GROUP)
