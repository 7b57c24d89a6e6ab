/* What a warp, which is 32 neighbours in a work-group of THREADS, does together. On NVIDIA's devices from generation 8
 * each is an instruction or two. The plain versions let any device test their callers: the whole work-group must call
 * them, and they pass through local memory. Real double precision only. */
#define LANES 32
#include "common/vendor.cl"

#define WARPS (THREADS / 32)
#define WARP (WARPS > 1 ? (int)get_local_id(0) >> 5 : 0)
#define LANE ((int)get_local_id(0) & 31)

struct warps {
    real given[2][WARP_REDUCES ? 1 : THREADS];
};

INLINE void warp_barrier(void)
{
#if WARP_REDUCES
    asm volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#else
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

INLINE void group_barrier(void)
{
    if (WARPS == 1)
        warp_barrier();
    else
        barrier(CLK_LOCAL_MEM_FENCE);
}

#if !WARP_REDUCES
INLINE void give(local struct warps *warps, real first, real second)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    warps->given[0][get_local_id(0)] = first;
    warps->given[1][get_local_id(0)] = second;
    barrier(CLK_LOCAL_MEM_FENCE);
}
#endif

/* The least, the sum, and a bit for each true. The plain versions give every warp the result of the first. */

INLINE int warp_min(local struct warps *warps, int own)
{
#if !WARP_REDUCES
    give(warps, own, 0);
    own = INT_MAX;
    for (int lane = 0; lane < 32; lane++)
        own = min(own, (int)warps->given[0][lane]);
#endif
    return warp_least(own);
}

INLINE int warp_count(local struct warps *warps, int own)
{
#if !WARP_REDUCES
    give(warps, own, 0);
    own = 0;
    for (int lane = 0; lane < 32; lane++)
        own += (int)warps->given[0][lane];
#endif
    return warp_add(own);
}

INLINE uint warp_vote(local struct warps *warps, bool own)
{
#if WARP_REDUCES
    uint votes;

    asm volatile("{ .reg .pred p; setp.ne.s32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                 : "=r"(votes)
                 : "r"((int)own));
    return votes;
#else
    return warp_count(warps, (uint)own << LANE);
#endif
}

/* sum += a b^T, for 8 x 4 matrices a and b. Lane 4 g + k gives their entries (g, k), and holds the entries (g, 2 k) and
 * (g, 2 k + 1) of the sum. */
INLINE void warp_multiply_add(local struct warps *warps, real a, real b, real sum[2])
{
#if WARP_REDUCES
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sum[0]), "+d"(sum[1])
                 : "d"(a), "d"(b));
#else
    give(warps, a, b);
    UNROLLED (e, 0, 2)
        UNROLLED (k, 0, 4)
            sum[e] += warps->given[0][32 * WARP + (LANE & ~3) + k] *
                      warps->given[1][32 * WARP + 4 * (2 * (LANE & 3) + e) + k];
#endif
}

/* The same for two matrices a. From generation 9, that takes no longer than one. */
INLINE void warp_multiply_add_two(local struct warps *warps, real a, real next_a, real b, real sum[2], real next_sum[2])
{
#if NVIDIA >= 9
    asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
                 : "+d"(sum[0]), "+d"(sum[1]), "+d"(next_sum[0]), "+d"(next_sum[1])
                 : "d"(a), "d"(next_a), "d"(b));
#else
    warp_multiply_add(warps, a, b, sum);
    warp_multiply_add(warps, next_a, b, next_sum);
#endif
}

/* Each warp's own sum, by two products with ones. */
INLINE real warp_sum(local struct warps *warps, real own)
{
    real rows[2] = {0, 0}, all[2] = {0, 0};

    warp_multiply_add(warps, 1, own, rows);
    warp_multiply_add(warps, rows[0] + rows[1], 1, all);
    return all[0];
}

/* Copies a value without waiting for it. It is there for other work-items after end_copies and a barrier. */
INLINE void begin_copy(global const real *from, local real *to)
{
#if WARP_REDUCES
    asm volatile("cp.async.ca.shared.global [%0], [%1], 8;" ::"r"((uint)to), "l"(from) : "memory");
#else
    *to = *from;
#endif
}

INLINE void end_copies(void)
{
#if WARP_REDUCES
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
}
