/* The array of guard.cl, spread over the registers of a team, and its sweep.
 *
 * A team is SIDE x SIDE work-items. The one at (p, q) holds the entries (t SIDE + p, s SIDE + q) as h[t][s], for t and
 * s below TILES; of a Hermitian array, only s <= t. A rank-one update then costs each of them 2 TILES reads from local
 * memory for TILES^2 multiplications.
 */
#include "inverse/fit/guard.cl"

#define LANES (SIDE * SIDE)

#include "common/vendor.cl"

enum { TILES = ORDER / SIDE, LAST = ORDER - 1, RUN = TILES + TILES % 2 };

/* A row of the array in local memory. An odd multiple of SIDE, so that rows start in different banks. */
enum { STRIP = (TILES | 1) * SIDE };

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

/* A pivot, and the parts of a column and of a row that meet this work-item's entries. */
struct cross {
    scalar pivot, column[TILES], row[TILES];
};

/* h += column row */
INLINE void add_product(scalar h[TILES][TILES], const struct cross *cross)
{
    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES))
            h[t][s] = multiply_add(cross->column[t], cross->row[s], h[t][s]);
}

typedef struct vector vector_pair[2 - HERMITIAN];

/* share_cross gives every work-item its part of the cross through pivot kt SIDE + kp. */
#if TEAM_READS
INLINE int lane_at(int p, int q)
{
    int lane = 0;

    UNROLLED (bit, 0, 2)
        lane |= (q & 1 << bit) << bit | (p & 1 << bit) << (bit + 1);
    return lane;
}

/* Entry (t SIDE + p, s SIDE + q). A Hermitian array holds only the mirror image of one above the diagonal. */
INLINE scalar read_entry(scalar h[TILES][TILES], int t, int p, int s, int q)
{
    bool mirrored = HERMITIAN && (t < s || (t == s && p < q));
    scalar entry = team_read(HERMITIAN && t < s ? h[s][t] : h[t][s], mirrored ? lane_at(q, p) : lane_at(p, q));

    return mirrored ? conjugate(entry) : entry;
}

INLINE void share_cross(scalar h[TILES][TILES], struct seat seat, int kt, int kp, local vector_pair *vectors,
                        struct cross *cross)
{
    cross->pivot = read_entry(h, kt, kp, kt, kp);
    UNROLLED (t, 0, TILES) {
        cross->column[t] = read_entry(h, t, seat.p, kt, kp);
        cross->row[t] = read_entry(h, kt, kp, t, seat.q);
    }
}
#else
/* A Hermitian array needs only one vector. The steps use two pairs in turn, which spares a second barrier. */
INLINE void share_cross(scalar h[TILES][TILES], struct seat seat, int kt, int kp, local vector_pair *vectors,
                        struct cross *cross)
{
    local struct vector *u = vectors[kp & 1], *v = u + !HERMITIAN;

    if (seat.q == kp)
        UNROLLED (t, 0, TILES)
            if (!HERMITIAN || t > kt || (t == kt && seat.p >= kp))
                u->element[seat.p][t] = h[t][kt];
    if (seat.p == kp)
        UNROLLED (s, 0, TILES)
            if (!HERMITIAN || s < kt || (s == kt && seat.q < kp))
                v->element[seat.q][s] = HERMITIAN ? conjugate(h[kt][s]) : h[kt][s];
    barrier(CLK_LOCAL_MEM_FENCE);
    cross->pivot = u->element[kp][kt];
    UNROLLED (t, 0, TILES) {
        cross->column[t] = u->element[seat.p][t];
        cross->row[t] = HERMITIAN ? conjugate(v->element[seat.q][t]) : v->element[seat.q][t];
    }
}
#endif

/* Whether a supernode may have a right-hand side in tile row t. */
INLINE bool may_hold_side(int t)
{
    return (t + 1) * SIDE > ORDER - (SHARES && METHOD != FSAI ? LARGEST_SUPERNODE : 1);
}

INLINE void sweep_pivot(scalar h[TILES][TILES], struct seat seat, int n, int kt, int kp, struct cross *cross,
                        struct evidence *evidence)
{
    bool is_unknown = kt * SIDE + kp < n;
    scalar pivot = is_unknown ? cross->pivot : ONE;
    scalar inverse = HERMITIAN || !COMPLEX ? from_real(-quick_inverse(real_part(pivot))) : -reciprocal(pivot);
    scalar in_place = (HERMITIAN ? from_real(real_part(pivot)) : pivot) - ONE;
    real below = 0, right = 0;

    note_pivot(evidence, pivot);
    inverse = is_unknown || !SHARES || METHOD == FSAI || !may_hold_side(kt) ? inverse
                                                                            : ZERO; /* a right-hand side is no pivot */
    cross->column[kt] = seat.p == kp ? in_place : cross->column[kt];
    cross->row[kt] = seat.q == kp ? in_place : cross->row[kt];
    UNROLLED (t, 0, TILES) {
        cross->column[t] = HERMITIAN ? cross->column[t] * real_part(inverse) : multiply(cross->column[t], inverse);
        if ((t > kt || (t == kt && seat.p > kp)) && (t < TILES - 1 || seat.p < SIDE - 1))
            below += square(cross->column[t]);
        if (t > kt || (t == kt && seat.q > kp))
            right += square(cross->row[t]);
    }
    evidence->corner += HERMITIAN ? 0 : below * right;
    add_product(h, cross);
}

/* The barriers are the work-group's, so a team that shares one makes every step. For fsai, the other rows of a
 * supernode of that size are kept as they are before their pivots, the last in kept[0]. */
INLINE struct evidence sweep(scalar h[TILES][TILES], struct seat seat, int n, int size, local vector_pair *vectors,
                             local scalar (*kept)[STRIP])
{
    struct evidence evidence = {0, 0, 0};

    UNROLLED (kt, 0, TILES) {
        int steps = THREADS == LANES ? min(SIDE, n - kt * SIDE) : kt == TILES - 1 ? SIDE - 1 : SIDE;

#pragma unroll 1
        for (int kp = 0; kp < steps; kp++) {
            int back = n - (kt * SIDE + kp);
            struct cross cross;

            share_cross(h, seat, kt, kp, vectors, &cross);
            if (SHARES && METHOD == FSAI && (uint)(back - 1) < size - 1 && seat.p == 0)
                UNROLLED (t, 0, kt + 1)
                    kept[back - 1][t * SIDE + seat.q] = cross.row[t];
            sweep_pivot(h, seat, n, kt, kp, &cross, &evidence);
        }
    }
    return evidence;
}
