/* A team gathers the array of spai. */
#include "inverse/fit/team_shared.cl"

#include "common/least.cl"

enum { OWN = (ORDER + LANES - 1) / LANES }; /* rows of A that one work-item follows */

/* Merges the sorted rows of A(J,:), with the unit vectors of the supernode as the last of them. Each column in turn is
 * one rank-one update. */
INLINE void gather_gram(FIT, int i, int size, struct seat seat, local struct shared *shared, local struct least *least,
                        scalar h[TILES][TILES])
{
    local struct vector *u = shared->vectors[1];
    int2 span[OWN];
    int head[OWN];
    real w[OWN];
    scalar value[OWN];

    UNROLLED (o, 0, OWN) {
        int r = seat.lane + o * LANES;

        span[o] = r < LAST ? shared->members.span[r] : (int2)0;
        w[o] = r <= LAST - size ? shared->members.w[r] : 1;
        head[o] = span[o].x < span[o].y          ? a_column[span[o].x]
                  : r > LAST - size && r <= LAST ? i - (LAST - r)
                                                 : NO_COLUMN;
        value[o] = span[o].x < span[o].y ? a_value[span[o].x] : ONE;
    }
    for (int round = 0;; round++) {
        int lowest = NO_COLUMN;
        struct cross cross;

        UNROLLED (o, 0, OWN)
            lowest = min(lowest, head[o]);
        int2 next = team_least(lowest, least, round);

        if (next.y == NO_COLUMN)
            break;
        UNROLLED (o, 0, OWN) {
            int r = seat.lane + o * LANES;
            bool due = head[o] == next.x && next.x != NO_COLUMN;

            if (r < ORDER)
                u->element[r % SIDE][r / SIDE] = due ? value[o] * w[o] : ZERO;
            span[o].x += due;
            head[o] = due ? NO_COLUMN : head[o];
            if (due && span[o].x < span[o].y) {
                head[o] = a_column[span[o].x];
                value[o] = a_value[span[o].x];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (t, 0, TILES) {
            cross.column[t] = u->element[seat.p][t];
            cross.row[t] = conjugate(u->element[seat.q][t]);
        }
        add_product(h, &cross);
    }
}
