/* The array of guard.cl, spread over the registers of a team, and its sweep.
 *
 * A team is SIDE x SIDE work-items. The one at (p, q) holds the entries (t SIDE + p, s SIDE + q) as h[t][s], for t and
 * s below TILES; of a Hermitian array, only s <= t. A rank-one update then costs each of them 2 TILES reads from local
 * memory for TILES^2 multiplications.
 */
#include "fit/guard.cl"

#define LANES (SIDE * SIDE)

enum { TILES = ORDER / SIDE, LAST = ORDER - 1, RUN = TILES + TILES % 2 };

/* A vector in local memory. Each work-item's elements lie together, so that it reads them in wide loads. */
struct vector {
    scalar element[SIDE][RUN % 8 ? RUN : RUN + 2];
} __attribute__((aligned(16)));

struct seat {
    int lane, p, q;
};

/* p and q take the lane's bits in turn. Neighbours then read the same address, which local memory serves at once. */
INLINE struct seat take_seat(void)
{
    struct seat seat = {get_local_id(0) % LANES, 0, 0};

    UNROLLED (bit, 0, 4) {
        seat.q |= (seat.lane >> bit) & (1 << bit);
        seat.p |= (seat.lane >> (bit + 1)) & (1 << bit);
    }
    return seat;
}

/* h += column row */
INLINE void add_product(scalar h[TILES][TILES], const scalar column[TILES], const scalar row[TILES])
{
    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES))
            h[t][s] = multiply_add(column[t], row[s], h[t][s]);
}

/* Writes column k = kt SIDE + kp to u, and row k to v; of a Hermitian array, only the column. */
INLINE void publish(scalar h[TILES][TILES], struct seat seat, int kt, int kp, local struct vector *u,
                    local struct vector *v)
{
    if (seat.q == kp)
        UNROLLED (t, 0, TILES)
            if (!HERMITIAN || t > kt || (t == kt && seat.p >= kp))
                u->element[seat.p][t] = h[t][kt];
    if (seat.p == kp)
        UNROLLED (s, 0, TILES) {
            if (!HERMITIAN)
                v->element[seat.q][s] = h[kt][s];
            else if (s < kt || (s == kt && seat.q < kp))
                u->element[seat.q][s] = conjugate(h[kt][s]);
        }
}

INLINE void sweep_pivot(scalar h[TILES][TILES], struct seat seat, int n, int kt, int kp, local const struct vector *u,
                        local const struct vector *v, struct evidence *evidence)
{
    scalar pivot = kt * SIDE + kp < n ? u->element[kp][kt] : ONE, inverse = -invert_pivot(pivot);
    scalar in_place = (HERMITIAN ? from_real(real_part(pivot)) : pivot) - ONE, column[TILES], row[TILES];
    real below = 0, right = 0;

    note_pivot(evidence, pivot);
    UNROLLED (t, 0, TILES) {
        column[t] = t == kt && seat.p == kp ? in_place : u->element[seat.p][t];
        column[t] = HERMITIAN ? column[t] * real_part(inverse) : multiply(column[t], inverse);
        row[t] = HERMITIAN ? conjugate(u->element[seat.q][t]) : v->element[seat.q][t];
        row[t] = t == kt && seat.q == kp ? in_place : row[t];
        if ((t > kt || (t == kt && seat.p > kp)) && t * SIDE + seat.p != LAST)
            below += square(column[t]);
        if (t > kt || (t == kt && seat.q > kp))
            right += square(row[t]);
    }
    evidence->corner += HERMITIAN ? 0 : below * right;
    add_product(h, column, row);
}

/* Rows and columns from n up to LAST are zero. Every team makes every step, since the barriers are the work-group's.
 * The steps use vectors[0] and vectors[1] in turn, which spares a second barrier. */
INLINE struct evidence sweep(scalar h[TILES][TILES], struct seat seat, int n,
                             local struct vector (*vectors)[2 - HERMITIAN])
{
    struct evidence evidence = {0, 0, 0};

    UNROLLED (kt, 0, TILES) {
        _Pragma("unroll 1") for (int kp = 0; kp < (kt == TILES - 1 ? SIDE - 1 : SIDE); kp++)
        {
            local struct vector *u = vectors[kp & 1], *v = u + !HERMITIAN;

            publish(h, seat, kt, kp, u, v);
            barrier(CLK_LOCAL_MEM_FENCE);
            sweep_pivot(h, seat, n, kt, kp, u, v, &evidence);
        }
    }
    return evidence;
}
