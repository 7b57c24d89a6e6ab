/* Where M has the pattern of A, or for fsai of its lower triangle, its supernodes are those of A too (SHARES_A). So
 * the members of a local problem come in runs that have one pattern, and the columns of a run are looked at once. Its
 * first member is its *leader*. Without SHARES_A, every member is one.
 */
#include "common/warp.cl"
#include "inverse/fit/fit.cl"

/* Filled up with n, which leads no member. */
struct leaders {
    uchar member[SHARES_A ? ORDER + 1 : 1];
};

/* Of the first n of row i's pattern. The whole work-group calls it, and a barrier must follow. */
INLINE void list_leaders(local struct warps *warps, FIT, int i, int n, local struct leaders *leaders)
{
    global const int *j = m_column + m_start[i];
    int listed = 0;

    UNROLLED (turn, 0, (SHARES_A ? (ORDER + 31) / 32 : 0)) {
        int r = 32 * turn + LANE;
        bool leads = r < n && (r == 0 || j[r] != j[r - 1] + 1 || supernode[j[r] - 1]);
        uint votes = warp_vote(warps, leads);

        if (leads && WARP == 0)
            leaders->member[listed + popcount(votes & ((1U << LANE) - 1))] = r;
        listed += popcount(votes);
    }
    UNROLLED (turn, 0, (SHARES_A ? ORDER / THREADS + 1 : 0)) {
        int k = turn * THREADS + get_local_id(0);

        if (k >= listed && k <= ORDER)
            leaders->member[k] = n;
    }
}

/* At least n, past the last leader. */
INLINE int leader_at(local const struct leaders *leaders, int k)
{
    return SHARES_A ? leaders->member[min(k, ORDER)] : k;
}
