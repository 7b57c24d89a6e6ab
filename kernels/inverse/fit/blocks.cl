/* The symmetric array of guard.cl in blocks of 8 x 8, in the registers of a work-group, and its sweep by four pivots at
 * once.
 *
 * The warps take the columns of blocks in turn: a warp's own column o is column s = o WARPS + WARP. Its lane 4 G + K
 * holds the entries (8 t + G, 8 s + 2 K + e) as h[t][o][e], for t from o WARPS on. Of a *panel*, which is four columns
 * as high as the array, every warp's lane holds the entries (8 t + G, K).
 */
#include "common/warp.cl"
#include "inverse/fit/guard.cl"

enum {
    BLOCKS = ORDER / 8,
    OWN = (BLOCKS + WARPS - 1) / WARPS,
    TURNS = (ORDER + THREADS - 1) / THREADS,
    LAST = ORDER - 1
};

#define G (LANE >> 2)
#define K (LANE & 3)

typedef real array[BLOCKS][OWN][2];

INLINE int own_row(int turn)
{
    return turn * THREADS + get_local_id(0);
}

/* Shares the rows out among the work-items, for what is not done in blocks. The plain loop from get_local_id(0) will
 * not do: where its constant bound exceeds THREADS, NVIDIA's assembler can leave a warp divided after it. */
#define EACH_OWN_ROW(turn)                                                                                             \
    UNROLLED (turn, 0, TURNS)                                                                                          \
        if (own_row(turn) < ORDER)

INLINE int own_column(int o, int e)
{
    return 8 * (o * WARPS + WARP) + 2 * K + e;
}

/* Visits the entries h[t][t / WARPS][e] that are on the diagonal. */
#define EACH_DIAGONAL_ENTRY(t, e)                                                                                      \
    UNROLLED (t, 0, BLOCKS)                                                                                            \
        UNROLLED (e, 0, 2)                                                                                             \
            if (own_column(t / WARPS, e) == 8 * t + G)

/* h += a b^T, for panels a and b. */
INLINE void add_panels(local struct warps *warps, const real a[BLOCKS], const real b[BLOCKS], array h)
{
    UNROLLED (o, 0, OWN) {
        int top = o * WARPS;
        real across = b[top];

        UNROLLED (warp, 1, WARPS) {
            real other = b[min(top + warp, BLOCKS - 1)];

            across = warp == WARP ? other : across;
        }
        if ((BLOCKS - top) % 2)
            warp_multiply_add(warps, a[top], across, h[top][o]);
        UNROLLED (pair, 0, BLOCKS / 2) {
            int t = BLOCKS % 2 + 2 * pair;

            if (t >= top)
                warp_multiply_add_two(warps, a[t], a[t + 1], across, h[t][o], h[t + 1][o]);
        }
    }
}

/* A panel in local memory, before and after the sweep within it. Its columns start in different banks. */
struct crossing {
    real before[4][ORDER + 4], after[4][ORDER + 4];
};

/* Shares the columns 8 s + 2 k + e. Above the diagonal they come from their mirror image. */
INLINE void share_panel(array h, int s, int e, local struct crossing *crossing)
{
    UNROLLED (t, 0, BLOCKS)
        if (t >= s && WARP == s % WARPS)
            crossing->before[K][8 * t + G] = e ? h[t][s / WARPS][1] : h[t][s / WARPS][0];
    UNROLLED (o, 0, OWN)
        UNROLLED (side, 0, 2)
            if (o * WARPS + WARP < s && G % 2 == e)
                crossing->before[G / 2][own_column(o, side)] = h[s][o][side];
}

/* Makes each of those columns the u of its pivot, by sweeping the ones before it. Every work-item factors their square
 * on the diagonal, beside rows of its own. Gives -1 / d for column K, or 0 where that is no unknown. */
INLINE real sweep_panel(int n, int s, int e, local struct crossing *crossing, struct evidence *evidence)
{
    int first = 8 * s + e;
    real square[4][4], u[TURNS][4], own_factor = 0;

    UNROLLED (c, 0, 4) {
        UNROLLED (r, c, 4)
            square[r][c] = crossing->before[c][first + 2 * r];
        UNROLLED (turn, 0, TURNS)
            u[turn][c] = crossing->before[c][min(own_row(turn), (int)LAST)];
    }
    UNROLLED (k, 0, 4) {
        bool is_unknown = first + 2 * k < n;
        real pivot = is_unknown ? square[k][k] : 1, factor = is_unknown ? -quick_inverse(pivot) : 0;

        note_pivot(evidence, pivot);
        own_factor = K == k ? factor : own_factor;
        EACH_OWN_ROW (turn)
            crossing->after[k][own_row(turn)] = u[turn][k] -= own_row(turn) == first + 2 * k;
        UNROLLED (c, k + 1, 4) {
            real multiplier = square[c][k] * factor;

            UNROLLED (r, c, 4)
                square[r][c] += square[r][k] * multiplier;
            UNROLLED (turn, 0, TURNS)
                u[turn][c] += u[turn][k] * multiplier;
        }
    }
    return own_factor;
}

/* Rows and columns from n up to LAST are zero. */
INLINE struct evidence sweep(local struct warps *warps, array h, int n, local struct crossing *crossing)
{
    struct evidence evidence = {0, 0, 0};

    UNROLLED (s, 0, BLOCKS) {
#pragma unroll 1
        for (int e = 0; e < min(2, n - 8 * s); e++) {
            real u[BLOCKS], scaled[BLOCKS];

            share_panel(h, s, e, crossing);
            group_barrier();
            real factor = sweep_panel(n, s, e, crossing, &evidence);

            group_barrier();
            UNROLLED (t, 0, BLOCKS) {
                u[t] = crossing->after[K][8 * t + G];
                scaled[t] = u[t] * factor;
            }
            add_panels(warps, scaled, u, h);
        }
    }
    return evidence;
}
