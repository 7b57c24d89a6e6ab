/* A team of LANES that shares one row: one work-item, or a whole work-group. */
#include "common.cl"

#define LANE (LANES > 1 ? (int)get_local_id(0) : 0)

/* This work-item's share of [from, to). */
#define EACH_OWN(k, from, to) for (int k = (from) + LANE; k < (to); k += LANES)

/* The row is in global memory, unless the host sets IN_LOCAL. */
INLINE void synchronise(void)
{
#if LANES > 1 && IN_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
#elif LANES > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}
