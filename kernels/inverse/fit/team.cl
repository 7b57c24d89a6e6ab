/* Medium rows of M, in the registers of a team.
 *
 * Computes  the common form of guard.cl
 * Mapping   SIDE x SIDE work-items a row (see tiles.cl), and THREADS / SIDE^2 rows a work-group
 * Limits    fewer than ORDER unknowns, a multiple of SIDE; no very long row of A in J
 * Twin      src/reference/
 */
#include "inverse/fit/team_gram.cl"
#include "inverse/fit/team_square.cl"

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
