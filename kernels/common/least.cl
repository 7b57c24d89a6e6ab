/* The least of the integers that the work-items of a team give. A work-group of THREADS holds TEAMS teams of LANES
 * neighbouring work-items. */
#include "common/vendor.cl"

#define TEAMS (THREADS / LANES)

struct least {
    int team[2][TEAMS];
};

/* A barrier must come between this and the first team_least. */
INLINE void least_begin(local struct least *shared)
{
    if (get_local_id(0) % LANES == 0)
        shared->team[0][get_local_id(0) / LANES] = INT_MAX;
}

/* Gives the team's least in x and the work-group's in y. It is a barrier, and another must come before the next call,
 * whose `round` is one more. */
INLINE int2 team_least(int own, local struct least *shared, int round)
{
    int team = get_local_id(0) / LANES;
    int2 least = (int2)INT_MAX;

    if (THREADS == 1)
        return (int2)own;
    if (!WARP_REDUCES || THREADS > 32) {
        bool by_warp = WARP_REDUCES && LANES >= 32;

        own = by_warp ? warp_least(own) : own;
        if (!by_warp || get_local_id(0) % 32 == 0)
            atomic_min(&shared->team[round & 1][team], own);
        if (get_local_id(0) % LANES == 0)
            shared->team[~round & 1][team] = INT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (other, 0, TEAMS) {
        int value =
            WARP_REDUCES && THREADS == 32 ? warp_least(other == team ? own : INT_MAX) : shared->team[round & 1][other];

        least = (int2)(other == team ? value : least.x, min(least.y, value));
    }
    return least;
}
