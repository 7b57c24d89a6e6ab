/* Medium rows of M, in the registers of a team.
 *
 * Computes  the common form of guard.cl
 * Mapping   SIDE x SIDE work-items a row (see tiles.cl), and THREADS / SIDE^2 rows a work-group
 * Limits    fewer than ORDER unknowns, a multiple of SIDE; no very long row of A in J, unless it LOOKS_UP
 * Twin      src/reference/
 */
#include "inverse/fit/team_gram.cl"
#include "inverse/fit/team_look_up.cl"
#include "inverse/fit/team_square.cl"

/* Adds what this work-item's entries show, and then the whole team's evidence. */
INLINE struct evidence judge(scalar h[TILES][TILES], struct seat seat, int n, int sides, struct evidence evidence,
                             local struct shared *shared)
{
    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES)) {
            int r = t * SIDE + seat.p, c = s * SIDE + seat.q;

            if (r < n && (s == t || !HERMITIAN))
                note_inverse(&evidence, h[t][s], r == c);
            if (may_hold_side(t) && r > LAST - sides && c < n)
                note_solution(&evidence, h[t][s], shared->members.w[c]);
            if (METHOD == SPAI && may_hold_side(t) && s == t && r > LAST - sides && c == r)
                note_residual(&evidence, real_part(h[t][s]), sides);
        }
    if (METHOD == FSAI && seat.lane == LANES - 1)
        evidence.corner = real_part(h[TILES - 1][TILES - 1]);
    barrier(CLK_LOCAL_MEM_FENCE); /* the strip is now free */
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

/* For fsai: the rows of the supernode before row i. If the guard rejects them, a later tier writes them again. */
INLINE void write_kept_rows(FIT, int i, int n, int size, int lane, local const struct shared *shared)
{
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = n - 1, end = m_start[i]; k > n - size; end -= k-- + 1) {
        local const scalar *row = shared->reused.strip[n - 1 - k];

#pragma unroll 1
        for (int c = lane; c <= k; c += LANES)
            m_value[end - (k + 1) + c] = entry_before_pivot(row[c], real_part(row[k]), c == k, shared->members.w[c]);
    }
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
    int size = slot < count ? rows_with(PASS_FIT, i) : 1, sides = METHOD == FSAI ? 1 : size;
    scalar h[TILES][TILES];

    UNROLLED (t, 0, TILES)
        UNROLLED (s, 0, TILES)
            h[t][s] = ZERO;
    load_members(PASS_FIT, i, n, METHOD == FSAI, seat.lane, &shared->members);
    least_begin(&least);
    barrier(CLK_LOCAL_MEM_FENCE);
#if LOOKS_UP
    gather_by_looking_up(PASS_FIT, i, n, seat, shared, h);
#elif METHOD == SPAI
    gather_gram(PASS_FIT, i, size, seat, shared, &least, h);
#else
    gather_square(PASS_FIT, i, size, seat, shared, h);
#endif
    if (SHARES && METHOD == FSAI)
        barrier(CLK_LOCAL_MEM_FENCE);
    struct evidence evidence = sweep(h, seat, n, size, shared->vectors, shared->reused.strip);

    if (SHARES && METHOD == FSAI)
        write_kept_rows(PASS_FIT, i, n, size, seat.lane, shared);
    evidence = judge(h, seat, n, sides, evidence, shared);
    UNROLLED (t, 0, TILES) {
        int back = LAST - (t * SIDE + seat.p);

        if (may_hold_side(t) && back < sides && slot < count && is_trusted(evidence)) {
            global scalar *row = m_value + m_start[i - back];
            real factor = factor_of(evidence);

            UNROLLED (s, 0, (HERMITIAN ? t + 1 : TILES)) {
                int c = s * SIDE + seat.q;

                if (c < n)
                    row[c] = h[t][s] * (factor * shared->members.w[c]);
            }
        }
    }
    if (slot < count && seat.lane == 0)
        conclude(PASS_FIT, i, size, evidence);
}
