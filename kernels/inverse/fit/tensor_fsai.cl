/* Medium rows of fsai in real double precision, on a device with instructions for small matrix products.
 *
 * Computes  the sweep of guard.cl on all of A(J,J). A pivot's column then holds the row of G that ends there, and the
 *           squares of those rows add up to the trace of the inverse. So no row above a pivot needs its update.
 * Mapping   a work-group of one warp or a few a supernode: see blocks.cl
 * Limits    at most ORDER entries, a multiple of 8; no very long row of A in J
 * Twin      src/reference/fsai.c
 */
#define MEMBER_LANES THREADS
#include "inverse/fit/blocks.cl"
#include "inverse/fit/leaders.cl"
#include "inverse/fit/members.cl"

/* A matrix with supernodes is likely to have long rows. */
enum {
    READERS = SHARES ? 8 : 2, /* work-items that read one row of A together */
    CHUNKS = SHARES ? 8 : 4   /* entries that each reads at once */
};

struct shared {
    union {
        real triangle[ORDER * (ORDER + 1) / 2]; /* of A(J,J), by rows */
        struct crossing crossing;
    } phase;
    struct members members;
    struct leaders leaders;
} __attribute__((aligned(16)));

INLINE int row_begins(int r)
{
    return r * (r + 1) >> 1;
}

/* The last member of a run has the columns of all. A column whose place is past a member is not in that one's row. */
INLINE void read_run(MATRIX(a), int first, int end, int3 quartile, local struct shared *shared)
{
    local const struct members *members = &shared->members;
    int2 span = members->span[end - 1];

#pragma unroll 1
    for (int offset = get_local_id(0) % READERS; offset < span.y - span.x; offset += CHUNKS * READERS) {
        global const int *columns = a_column + (span.x + offset);
        int column[CHUNKS], place[CHUNKS];

        UNROLLED (k, 0, CHUNKS)
            column[k] = k * READERS < span.y - span.x - offset ? columns[k * READERS] : -1;
        search_pattern(members, quartile, CHUNKS, column, place);
#pragma unroll 1
        for (int r = first; r < end; r++) {
            global const real *values = a_value + (members->span[r].x + offset);

            UNROLLED (k, 0, CHUNKS)
                if (place[k] <= r)
                    begin_copy(values + k * READERS, &shared->phase.triangle[row_begins(r) + place[k]]);
        }
    }
}

/* Rows and columns from n on are those of the identity. */
INLINE void gather_square(FIT, int n, local struct shared *shared, array h)
{
    int3 quartile = quartiles_of(&shared->members);

#pragma unroll 1
    for (int k = get_local_id(0) / READERS; leader_at(&shared->leaders, k) < n; k += THREADS / READERS)
        read_run(PASS(a), leader_at(&shared->leaders, k), leader_at(&shared->leaders, k + 1), quartile, shared);
    end_copies();
    group_barrier();
    UNROLLED (t, 0, BLOCKS) {
        int r = 8 * t + G;
        real w = sign * shared->members.w[r];

        UNROLLED (o, 0, t / WARPS + 1)
            UNROLLED (e, 0, 2) {
                int c = min(own_column(o, e), 8 * t + 7);
                bool is_above = o == t / WARPS && c > r;

                h[t][o][e] =
                    shared->phase.triangle[is_above ? row_begins(c) + r : row_begins(r) + c] * w * shared->members.w[c];
                if (o == t / WARPS && c == r && r >= n)
                    h[t][o][e] = 1;
            }
    }
    group_barrier();
}

/* Writes the supernode's rows as their pivots come, and gives the trace. If the guard rejects them, a later tier writes
 * them again. */
INLINE real sweep(local struct warps *warps, FIT, int i, int n, int size, local struct shared *shared, array h)
{
    struct evidence evidence = {0, 0, 0};

    EACH_PANEL (s, e, n) {
        real u[BLOCKS], factor = sweep_panel(warps, h, n, s, e, &shared->phase.crossing, &evidence, u), squares = 0;
        int pivot = 8 * s + 4 * e + K, back = n - 1 - pivot;

        UNROLLED (t, 0, s + 1) {
            u[t] = t < s || 8 * t + G < pivot ? -u[t] : 8 * t + G == pivot;
            squares += square(u[t]);
        }
        evidence.inverse -= back >= 0 ? squares * factor : 0;
        if (WARP == 0 && (uint)back < size) {
            global real *row = m_value + m_start[i - back];
            real scale = sqrt(-factor);

            UNROLLED (t, 0, s + 1)
                if (t < s || 8 * t + G <= pivot)
                    row[8 * t + G] = u[t] * (scale * shared->members.w[8 * t + G]);
        }
    }
    return warp_sum(warps, evidence.inverse);
}

KERNEL_OF(THREADS) fit(FIT)
{
    local struct warps warps;
    local struct shared shared;
    int i = row_in_slot(PASS_FIT, get_group_id(0)), size = rows_with(PASS_FIT, i);
    int n = warp_min(&warps, m_start[i + 1] - m_start[i]); /* which shows the compiler that all lanes have the same */
    array h;

    load_members(PASS_FIT, i, n, false, get_local_id(0), &shared.members);
    list_leaders(&warps, PASS_FIT, i, n, &shared.leaders);
    fill_words((local int4 *)shared.phase.triangle, sizeof shared.phase.triangle / 16, 0);
    group_barrier();
    gather_square(PASS_FIT, n, &shared, h);
    real trace = sweep(&warps, PASS_FIT, i, n, size, &shared, h);

    if (get_local_id(0) == 0 && !(trace <= MOST_DOUBT))
        reject(PASS_FIT, i, size);
}
