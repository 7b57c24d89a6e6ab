/* A team gathers its array as look_up.cl does, a strip of SIDE rows at a time. */
#include "inverse/fit/look_up.cl"
#include "inverse/fit/team_shared.cl"

INLINE void look_up_strip(FIT, int i, int n, struct seat seat, int t, local struct shared *shared)
{
    int r = t * SIDE + seat.p;

#pragma unroll 1
    for (int c = seat.q; c < (HERMITIAN ? t + 1 : TILES) * SIDE; c += SIDE) {
        bool is_there = (r < n || r == LAST) && (c < n || (METHOD == FSAI && c == LAST)) && (c <= r || !HERMITIAN);

        shared->reused.strip[seat.p][c] = is_there
                                              ? look_up_entry(PASS_FIT, i, r == LAST, r < n ? shared->members.j[r] : i,
                                                              c < n ? shared->members.j[c] : i)
                                              : from_real(METHOD == SPAI && r == LAST && c == LAST);
    }
}

/* Each work-item reads back only what it wrote. The strip lets one copy of the searches serve a whole row of tiles. */
INLINE void gather_by_looking_up(FIT, int i, int n, struct seat seat, local struct shared *shared,
                                 scalar h[TILES][TILES])
{
    UNROLLED (t, 0, TILES) {
        look_up_strip(PASS_FIT, i, n, seat, t, shared);
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES))
            h[t][s] = shared->reused.strip[seat.p][s * SIDE + seat.q];
    }
}
