/* The symmetric array of guard.cl in blocks of 8 x 8, in the registers of a work-group, and its sweep by four pivots at
 * once.
 *
 * The warps take the columns of blocks in turn: a warp's own column o is column s = o WARPS + WARP. Its lane 4 PLACE +
 * K holds the entries (8 t + G, 8 s + 4 e + K) as h[t][o][e], for t from o WARPS on. Of a *panel*, which is four
 * columns as high as the array, every warp's lane holds the entries (8 t + G, K).
 *
 * The instructions give a lane two neighbouring columns. So a block's rows and columns take their *places* in the
 * order 0 4 1 5 2 6 3 7, and a panel is then four pivots that follow one another.
 */
#include "common/warp.cl"
#include "inverse/fit/guard.cl"

enum {
    BLOCKS = ORDER / 8,
    OWN = (BLOCKS + WARPS - 1) / WARPS,
    TURNS = (ORDER + THREADS - 1) / THREADS,
    LAST = ORDER - 1
};

#define PLACE (LANE >> 2)
#define G (LANE >> 3 | (LANE & 4))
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

INLINE void fill_words(local int4 *words, const int count, int word)
{
    UNROLLED (turn, 0, (count + THREADS - 1) / THREADS)
        if (own_row(turn) < count)
            words[own_row(turn)] = word;
}

INLINE int own_column(int o, int e)
{
    return 8 * (o * WARPS + WARP) + 4 * e + K;
}

/* Visits the entries h[t][t / WARPS][e] that are on the diagonal. */
#define EACH_DIAGONAL_ENTRY(t, e)                                                                                      \
    UNROLLED (t, 0, BLOCKS)                                                                                            \
        UNROLLED (e, 0, 2)                                                                                             \
            if (own_column(t / WARPS, e) == 8 * t + G)

/* h += a b^T, for panels a and b, in the rows of blocks from `first` on. */
INLINE void add_panels(local struct warps *warps, const real a[BLOCKS], const real b[BLOCKS], int first, array h)
{
    UNROLLED (o, 0, OWN) {
        int top = max(o * WARPS, first);
        real across = b[o * WARPS];

        UNROLLED (warp, 1, WARPS) {
            real other = b[min(o * WARPS + warp, BLOCKS - 1)];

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

/* A panel in local memory, by places, before and after the sweep within it. Its columns start in different banks. */
struct crossing {
    real before[4][ORDER + 4], after[4][ORDER + 4];
};

/* Shares the columns 8 s + 4 e + k. Above the diagonal they come from their mirror image. */
INLINE void share_panel(array h, int s, int e, local struct crossing *crossing)
{
    UNROLLED (t, 0, BLOCKS)
        if (t >= s && WARP == s % WARPS)
            crossing->before[K][8 * t + PLACE] = e ? h[t][s / WARPS][1] : h[t][s / WARPS][0];
    UNROLLED (o, 0, OWN)
        UNROLLED (side, 0, 2)
            if (o * WARPS + WARP < s && G / 4 == e)
                crossing->before[G % 4][8 * (o * WARPS + WARP) + 2 * K + side] = h[s][o][side];
}

/* Makes each of those columns the u of its pivot, by sweeping the ones before it. Every work-item factors their square
 * on the diagonal, beside rows of its own. Gives -1 / d for column K, or 0 where that may be a right-hand side. */
INLINE real factor_panel(int n, int s, int e, local struct crossing *crossing, struct evidence *evidence)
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
        real factor = -quick_inverse(square[k][k]);

        if (METHOD == SPAI && s == BLOCKS - 1 && 8 * s + 4 * e + k >= n)
            factor = 0;
        own_factor = K == k ? factor : own_factor;
        if (own_row(8 * s / THREADS) == first + 2 * k)
            u[8 * s / THREADS][k] -= 1;
        EACH_OWN_ROW (turn)
            crossing->after[k][own_row(turn)] = u[turn][k];
        UNROLLED (c, k + 1, 4) {
            real multiplier = square[c][k] * factor;

            UNROLLED (r, c, 4)
                square[r][c] += square[r][k] * multiplier;
            UNROLLED (turn, 0, TURNS)
                u[turn][c] += u[turn][k] * multiplier;
        }
    }
    note_pivot(evidence, 8 * s + 4 * e + K < n ? -own_factor : 1);
    return own_factor;
}

/* Visits the panels that hold the first n pivots. Rows from n on are those of the identity, or right-hand sides. */
#define EACH_PANEL(s, e, n)                                                                                            \
    UNROLLED (s, 0, BLOCKS)                                                                                            \
    _Pragma("unroll 1") for (int e = 0; e < 2 && 8 * s + 4 * e < (n); e++)

/* Sweeps on one of those. Leaves its u, and gives -1 / d for column K. fsai has no use for the rows above it. */
INLINE real sweep_panel(local struct warps *warps, array h, int n, int s, int e, local struct crossing *crossing,
                        struct evidence *evidence, real u[BLOCKS])
{
    real scaled[BLOCKS];

    share_panel(h, s, e, crossing);
    group_barrier();
    real factor = factor_panel(n, s, e, crossing, evidence);

    group_barrier();
    UNROLLED (t, 0, BLOCKS) {
        u[t] = crossing->after[K][8 * t + PLACE];
        scaled[t] = u[t] * factor;
    }
    add_panels(warps, scaled, u, METHOD == FSAI ? s : 0, h);
    return factor;
}
