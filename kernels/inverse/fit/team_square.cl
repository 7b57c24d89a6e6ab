/* A team gathers the array of isai or fsai from A(J,J), a strip of SIDE rows at a time. */
#include "inverse/fit/team_shared.cl"

enum {
    READERS = LANES < 16 ? LANES : 16, /* work-items that read one row of A together */
    READS = SIDE * READERS / LANES,    /* rows that each reads for one strip */
    /* Entries of each that it reads at once. For fsai, only a matrix with supernodes is likely to have that many. */
    CHUNKS = (METHOD == ISAI ? ORDER > READERS : SHARES &&LANES > READERS) ? 2 : 1,
    BATCH = READS * CHUNKS
};

/* Scatters rows t SIDE, ..., t SIDE + SIDE - 1 of A(J,J) into the strip. */
INLINE void fill_strip(FIT, int i, int lane, int t, int3 quartile, local struct shared *shared)
{
    int first_read = lane / READERS * READS, longest = 0;
    int2 span[READS];

    UNROLLED (k, 0, READS) {
        span[k] = shared->members.span[t * SIDE + first_read + k];
        longest = max(longest, span[k].y - span[k].x);
    }
#pragma unroll 1
    for (int offset = lane % READERS; offset < longest; offset += CHUNKS * READERS) {
        int column[BATCH], place[BATCH];
        scalar value[BATCH];

        UNROLLED (k, 0, BATCH) {
            int2 row = span[k / CHUNKS];
            int q = offset + k % CHUNKS * READERS;

            column[k] = q < row.y - row.x ? a_column[row.x + q] : -1;
            value[k] = q < row.y - row.x ? a_value[row.x + q] : ZERO;
        }
        search_pattern(&shared->members, quartile, BATCH, column, place);
        UNROLLED (k, 0, BATCH) {
            bool is_own = METHOD == FSAI && column[k] == i;

            if (is_own | (place[k] < ORDER))
                shared->reused.strip[first_read + k / CHUNKS][is_own ? LAST : place[k]] = value[k];
        }
    }
}

INLINE void gather_square(FIT, int i, int size, struct seat seat, local struct shared *shared, scalar h[TILES][TILES])
{
    int3 quartile = quartiles_of(&shared->members);

    UNROLLED (t, 0, TILES) {
        int back = LAST - (t * SIDE + seat.p);
        real w = sign * shared->members.w[t * SIDE + seat.p];

        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES))
            shared->reused.strip[seat.p][s * SIDE + seat.q] = ZERO;
        barrier(CLK_LOCAL_MEM_FENCE);
        fill_strip(PASS_FIT, i, seat.lane, t, quartile, shared);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES)) {
            int c = s * SIDE + seat.q;

            h[t][s] = shared->reused.strip[seat.p][c] * w;
            if (METHOD == FSAI)
                h[t][s] *= shared->members.w[c];
            else if (may_hold_side(t) && back < size)
                h[t][s] = from_real(shared->members.j[c] == i - back);
        }
    }
}
