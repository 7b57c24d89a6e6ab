/* Medium rows of spai in real double precision, on a device with instructions for small matrix products.
 *
 * Computes  the common form of guard.cl. The Gram matrix takes the columns of A(J,:) four at a time. It leaves out
 *           those with a single entry, which add only to the diagonal, and the weights make that 1.
 * Mapping   a work-group of one warp or a few a row: see blocks.cl and window.cl
 * Limits    fewer than ORDER unknowns, a multiple of 8; no very long row of A in J
 * Twin      src/reference/spai.c
 */
#include "inverse/fit/window.cl"

/* Given an index, NVIDIA's compiler would form the address anew for each read. */
struct source {
    global const real *entries; /* of a member, from the window on */
    real w;
} __attribute__((aligned(16)));

struct shared {
    union {
        struct window window;
        struct crossing crossing;
    } phase;
    struct source source[ORDER];
    struct evidence evidence[WARPS];
    int numbered;
};

/* This lane's entries of the panel that begins at number `first`, not yet weighted. */
INLINE void read_panel(local const struct shared *shared, int size, int first, real panel[BLOCKS])
{
    UNROLLED (t, 0, BLOCKS) {
        int r = 8 * t + G;
        uint place = shared->phase.window.place[r][first + K];
        bool is_side = t == BLOCKS - 1 && 7 - G < size;
        global const real *after = shared->source[r].entries + place;

        panel[t] = is_side & (place != 0);
        if (!is_side & (place != 0))
            panel[t] = after[-1];
    }
}

/* Each panel is read while the one before is added. The last reads past the numbers, where `place` has zeros. */
INLINE void add_window(local struct warps *warps, local const struct shared *shared, int size, int numbered, array h)
{
    real coming[BLOCKS];

    read_panel(shared, size, 0, coming);
#pragma unroll 1
    for (int first = 0; first < numbered; first += 4) {
        real panel[BLOCKS];

        UNROLLED (t, 0, BLOCKS)
            panel[t] = coming[t] * shared->source[8 * t + G].w;
        read_panel(shared, size, first + 4, coming);
        add_panels(warps, panel, panel, 0, h);
    }
}

/* A window that holds too much is tried again at half the depth. At a depth of 1 it cannot. Now and then the depth
 * grows back, so that one crowded window does not slow all the rest. */
INLINE void gather_gram(local struct warps *warps, MATRIX(a), int i, int size, int n, local struct shared *shared,
                        array h)
{
    local struct window *window = &shared->phase.window;

    for (int depth = 32, passed = 0;;) {
        int end = end_of_window(warps, PASS_PATTERN(a), window, depth), numbered = 0;

        clear_window(window);
        EACH_OWN_ROW (turn)
            shared->source[own_row(turn)].entries = a_value + window->next[own_row(turn)];
        group_barrier();
        if (WARP == 0 || !WARP_REDUCES) /* the plain versions need every warp */
            numbered = fill_window(warps, PASS_PATTERN(a), i, size, n, end, window);
        if (WARPS > 1) {
            if (get_local_id(0) == 0)
                shared->numbered = numbered;
            group_barrier();
            numbered = warp_min(warps, shared->numbered);
        }
        add_window(warps, shared, size, numbered, h);
        group_barrier();
        if (numbered >= 0 && end == NO_COLUMN)
            return;
        if (numbered >= 0)
            pass_window(PASS_PATTERN(a), window, depth, end);
        group_barrier();
        depth = numbered < 0 ? depth / 2 : ++passed % 16 ? depth : min(2 * depth, 32);
    }
}

/* Adds what this work-item's entries show, and then the whole work-group's evidence. */
INLINE struct evidence judge(local struct warps *warps, array h, int size, int n, struct evidence own,
                             local struct shared *shared)
{
    struct evidence all = {0, 0, 0};

    EACH_DIAGONAL_ENTRY (t, e) {
        if (8 * t + G < n)
            note_inverse(&own, h[t][t / WARPS][e], true);
        if (t == BLOCKS - 1 && 7 - G < size)
            note_residual(&own, h[t][t / WARPS][e], size);
    }
    UNROLLED (o, 0, OWN)
        UNROLLED (e, 0, 2)
            if (7 - G < size && own_column(o, e) < n)
                note_solution(&own, h[BLOCKS - 1][o][e], shared->source[own_column(o, e)].w);
    own = (struct evidence){warp_sum(warps, own.inverse), warp_sum(warps, own.solution),
                            SHARES ? warp_sum(warps, own.corner) : own.corner};
    if (LANE == 31)
        shared->evidence[WARP] = own;
    group_barrier();
    UNROLLED (warp, 0, WARPS) {
        all.inverse += shared->evidence[warp].inverse;
        all.solution += shared->evidence[warp].solution;
        all.corner += shared->evidence[warp].corner;
    }
    return all;
}

KERNEL_OF(THREADS) fit(FIT)
{
    local struct warps warps;
    local struct shared shared;
    int i = row_in_slot(PASS_FIT, get_group_id(0)), begin = m_start[i];
    int n = warp_min(&warps, m_start[i + 1] - begin); /* which shows the compiler that all lanes have the same */
    int size = rows_with(PASS_FIT, i);
    array h;

    EACH_OWN_ROW (turn) {
        int r = own_row(turn), j = r < n ? m_column[begin + r] : -1;

        shared.source[r].w = j < 0 ? r > LAST - size : weight[j];
        shared.phase.window.next[r] = j < 0 ? 0 : a_start[j];
        shared.phase.window.end[r] = j < 0 ? 0 : a_start[j + 1];
    }
    UNROLLED (t, 0, BLOCKS)
        UNROLLED (o, 0, OWN)
            h[t][o][0] = h[t][o][1] = 0;
    list_leaders(&warps, PASS_FIT, i, n, &shared.phase.window.leaders);
    group_barrier();
    gather_gram(&warps, PASS(a), i, size, n, &shared, h);
    EACH_DIAGONAL_ENTRY (t, e)
        h[t][t / WARPS][e] = shared.source[8 * t + G].w > 0 || 8 * t + G >= n;
    struct evidence evidence = {0, 0, 0};
    real u[BLOCKS];

    EACH_PANEL (s, e, n)
        sweep_panel(&warps, h, n, s, e, &shared.phase.crossing, &evidence, u);
    evidence = judge(&warps, h, size, n, evidence, &shared);
    UNROLLED (o, 0, OWN)
        UNROLLED (e, 0, 2)
            if (7 - G < size && own_column(o, e) < n && is_trusted(evidence))
                m_value[begin - (7 - G) * n + own_column(o, e)] =
                    h[BLOCKS - 1][o][e] * shared.source[own_column(o, e)].w;
    if (get_local_id(0) == 0)
        conclude(PASS_FIT, i, size, evidence);
}
