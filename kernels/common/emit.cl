/* For kernels that make a pattern in two runs: without `column` they leave the rows' lengths in `start`, then they fill
 * the rows. */
#include "common/common.cl"

/* Where the row's next entry goes; on the first run, how many it has. A count from zero would do on both, but NVIDIA's
 * assembler can take such a counter for one that all work-items share. */
INLINE int first_place(global const int *start, global const int *column, int i)
{
    return column ? start[i] : 0;
}

INLINE void emit(global int *column, int *place, int j)
{
    if (column)
        column[*place] = j;
    ++*place;
}
