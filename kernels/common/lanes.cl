/* A team of LANES that shares one row: one work-item, or a whole work-group. */
#include "common/common.cl"

#define LANE (LANES > 1 ? (int)get_local_id(0) : 0)

/* This work-item's share of [from, to). In a team that is so few turns that unrolling costs more than they do. */
#if LANES > 1
#define EACH_OWN(k, from, to) _Pragma("unroll 1") for (int k = (from) + LANE; k < (to); k += LANES)
#else
#define EACH_OWN(k, from, to) for (int k = (from); k < (to); k++)
#endif

/* All of a short range. Reads of global memory are slow enough to be worth having several in flight. */
#if LANES == 1
#define EACH_OF_FEW EACH_OWN
#elif IN_LOCAL
#define EACH_OF_FEW(k, from, to) _Pragma("unroll 4") for (int k = (from); k < (to); k++)
#else
#define EACH_OF_FEW(k, from, to) _Pragma("unroll 8") for (int k = (from); k < (to); k++)
#endif

/* The row is in global memory, unless the host sets IN_LOCAL. */
INLINE void synchronise(void)
{
#if LANES > 1 && IN_LOCAL
    barrier(CLK_LOCAL_MEM_FENCE);
#elif LANES > 1
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}
