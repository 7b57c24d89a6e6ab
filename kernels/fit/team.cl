/* Medium rows of M, in the registers of a team.
 *
 * Computes  the common form of guard.cl
 * Mapping   SIDE x SIDE work-items a row (see tiles.cl), and THREADS / SIDE^2 rows a work-group
 * Limits    fewer than ORDER unknowns, a multiple of SIDE; no very long row of A in J
 * Twin      src/reference/
 */
#include "fit/tiles.cl"

#include "least.cl"

enum {
    OWN = (ORDER + LANES - 1) / LANES,                  /* rows of A that one work-item follows */
    READERS = LANES < 16 ? LANES : 16,                  /* work-items that read one row of A together */
    READS = SIDE * READERS / LANES,                     /* rows that each reads for one strip */
    CHUNKS = METHOD == ISAI && ORDER > READERS ? 2 : 1, /* entries of each that it reads at once */
    STRIP = (TILES | 1) * SIDE, /* an odd multiple of SIDE, so that rows start in different banks */
    SEARCH = ORDER <= 8    ? 8
             : ORDER <= 16 ? 16
             : ORDER <= 32 ? 32
             : ORDER <= 64 ? 64
                           : 128
};

/* A team's local memory. */
struct shared {
    vector_pair vectors[2];
    union {
        scalar strip[METHOD == SPAI ? 1 : SIDE][STRIP];
        real evidence[3][LANES];
    } reused;
    real w[ORDER];
    int2 span[ORDER]; /* the entries of each row of A */
    int j[SEARCH + 1];
};

INLINE void load_pattern(FIT, int i, int n, int lane, local struct shared *shared)
{
    for (int r = lane; r < SEARCH; r += LANES) {
        int j = r < n ? m_column[m_start[i] + r] : NO_COLUMN, row = METHOD == FSAI && r == LAST ? i : j;

        shared->j[r] = j;
        if (r < ORDER) {
            shared->w[r] = row == NO_COLUMN ? 0 : weight[row];
            shared->span[r] = row == NO_COLUMN ? (int2)0 : (int2)(a_start[row], end_of_row(PASS_FIT, row));
        }
    }
}

/* Merges the sorted rows of A(J,:), with e_i as the last of them. Each column in turn is one rank-one update. */
INLINE void gather_gram(FIT, int i, struct seat seat, local struct shared *shared, local struct least *least,
                        scalar h[TILES][TILES])
{
    local struct vector *u = shared->vectors[1];
    int2 span[OWN];
    int head[OWN];
    real w[OWN];
    scalar value[OWN];

    UNROLLED (o, 0, OWN) {
        int r = seat.lane + o * LANES;

        span[o] = r < LAST ? shared->span[r] : (int2)0;
        w[o] = r < LAST ? shared->w[r] : 1;
        head[o] = span[o].x < span[o].y ? a_column[span[o].x] : r == LAST ? i : NO_COLUMN;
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

/* The place of a column in J, or -1, by bisection. The first steps compare with J's quartiles, held in registers. */
INLINE int place_in_pattern(local const int *j, int4 quartile, int column)
{
    int c = column >= quartile.z ? SEARCH / 2 : 0, found = c ? quartile.z : quartile.x,
        probe = c ? quartile.w : quartile.y;

#pragma unroll
    for (int step = SEARCH / 4; step > 0; step /= 2) {
        probe = step == SEARCH / 4 ? probe : j[c + step];
        c += probe <= column ? step : 0;
        found = probe <= column ? probe : found;
    }
    return found == column ? c : -1;
}

/* Scatters rows t SIDE, ..., t SIDE + SIDE - 1 of A(J,J) into the strip. */
INLINE void fill_strip(FIT, int i, int lane, int t, int4 quartile, local struct shared *shared)
{
    int first_read = lane / READERS * READS, longest = 0;
    int2 span[READS];

    UNROLLED (k, 0, READS) {
        span[k] = shared->span[t * SIDE + first_read + k];
        longest = max(longest, span[k].y - span[k].x);
    }
#pragma unroll 1
    for (int offset = lane % READERS; offset < longest; offset += CHUNKS * READERS) {
        int column[READS * CHUNKS];
        scalar value[READS * CHUNKS];

        UNROLLED (k, 0, READS * CHUNKS) {
            int2 row = span[k / CHUNKS];
            int q = offset + k % CHUNKS * READERS;

            column[k] = q < row.y - row.x ? a_column[row.x + q] : -1;
            value[k] = q < row.y - row.x ? a_value[row.x + q] : ZERO;
        }
        UNROLLED (k, 0, READS * CHUNKS) {
            int c = METHOD == FSAI && column[k] == i ? LAST : place_in_pattern(shared->j, quartile, column[k]);

            if (c >= 0)
                shared->reused.strip[first_read + k / CHUNKS][c] = value[k];
        }
    }
}

INLINE void gather_square(FIT, int i, struct seat seat, local struct shared *shared, scalar h[TILES][TILES])
{
    int4 quartile = (int4)(shared->j[0], shared->j[SEARCH / 4], shared->j[SEARCH / 2], shared->j[SEARCH / 4 * 3]);

    UNROLLED (t, 0, TILES) {
        real w = sign * shared->w[t * SIDE + seat.p];

        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES))
            shared->reused.strip[seat.p][s * SIDE + seat.q] = ZERO;
        barrier(CLK_LOCAL_MEM_FENCE);
        fill_strip(PASS_FIT, i, seat.lane, t, quartile, shared);
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES)) {
            int c = s * SIDE + seat.q;

            h[t][s] = shared->reused.strip[seat.p][c] * w;
            if (METHOD == FSAI)
                h[t][s] *= shared->w[c];
            else if (t * SIDE + seat.p == LAST)
                h[t][s] = from_real(shared->j[c] == i);
        }
    }
}

/* Adds what this work-item's entries show, and then the whole team's evidence. */
INLINE struct evidence judge(scalar h[TILES][TILES], struct seat seat, int n, struct evidence evidence,
                             local struct shared *shared)
{
    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES)) {
            int r = t * SIDE + seat.p, c = s * SIDE + seat.q;

            if (r < n && (s == t || !HERMITIAN))
                note_inverse(&evidence, h[t][s], r == c);
            if (t == TILES - 1 && r == LAST && c < n)
                note_solution(&evidence, h[t][s], shared->w[c]);
        }
    if (HERMITIAN && seat.lane == LANES - 1)
        evidence.corner = real_part(h[TILES - 1][TILES - 1]);
    shared->reused.evidence[0][seat.lane] = evidence.inverse;
    shared->reused.evidence[1][seat.lane] = evidence.solution;
    shared->reused.evidence[2][seat.lane] = evidence.corner;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (seat.lane < 3) {
        real sum = 0;

        for (int lane = 0; lane < LANES; lane++)
            sum += shared->reused.evidence[seat.lane][lane];
        shared->reused.evidence[seat.lane][0] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return (struct evidence){shared->reused.evidence[0][0], shared->reused.evidence[1][0],
                             shared->reused.evidence[2][0]};
}

KERNEL_OF(THREADS) fit(FIT)
{
    local struct shared teams[TEAMS];
    local struct least least;
    local struct shared *shared = &teams[get_local_id(0) / LANES];
    struct seat seat = take_seat();
    /* A team past the last row repeats it, to keep the barriers company, and writes nothing. */
    int slot = get_global_id(0) / LANES, i = row_in_slot(PASS_FIT, min(slot, count - 1));
    int n = m_start[i + 1] - m_start[i] - (METHOD == FSAI);
    scalar h[TILES][TILES];

    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, TILES)
            h[t][s] = ZERO;
    load_pattern(PASS_FIT, i, n, seat.lane, shared);
    least_begin(&least);
    barrier(CLK_LOCAL_MEM_FENCE);
#if METHOD == SPAI
    gather_gram(PASS_FIT, i, seat, shared, &least, h);
#else
    gather_square(PASS_FIT, i, seat, shared, h);
#endif
    struct evidence evidence = judge(h, seat, n, sweep(h, seat, n, shared->vectors), shared);

    if (slot < count && seat.p == SIDE - 1 && is_trusted(evidence)) {
        global scalar *row = m_value + m_start[i];
        real factor = factor_of(evidence);

        UNROLLED (s, 0, TILES) {
            int c = s * SIDE + seat.q;

            if (c < n)
                row[c] = h[TILES - 1][s] * (factor * shared->w[c]);
        }
    }
    if (slot < count && seat.lane == 0)
        conclude(PASS_FIT, i, evidence);
}
