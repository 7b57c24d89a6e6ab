/* Rows of C = A B in local memory, 2^shift work-items each.
 *
 * A team holds HELD entries for each of its work-items. It rejects a row of C with more, and a row of A with more than
 * `longest`. The first columns of runs meet in a hash table, in any order, and are then ranked. Values are added one
 * entry of A at a time, so that their order is fixed.
 */
#include "linalg/factors.cl"

#define EMPTY (-1)

struct team {
    int number, lane, lanes;
    int row;         /* or -1 */
    int first, last; /* of the row of A */
};

/* After the count, a team has no row unless it holds it. */
INLINE struct team team_of(int rows, global const int *restrict list, int shift, int longest,
                           global const int *restrict a_start, global const int *c_start, bool is_counted)
{
    struct team team = {get_local_id(0) >> shift, lanes_lane(shift), 1 << shift, -1, 0, 0};

    if (lanes_row(shift) >= rows)
        return team;
    int i = listed_row(list, lanes_row(shift));

    if (is_counted && (a_start[i + 1] - a_start[i] > longest || c_start[i + 1] - c_start[i] > HELD << shift))
        return team;
    team.row = i;
    team.first = a_start[i];
    team.last = a_start[i + 1];
    return team;
}

/* Whether j was new. The table has a power of two of slots, and is never full. */
INLINE bool insert(volatile local int *table, int slots, int j)
{
    for (int slot = first_slot(j, slots), tried = 0; tried < slots; slot = (slot + 1) & (slots - 1), tried++) {
#if NVIDIA
        if (table[slot] == j)
            return false;
#endif
        int found = atomic_cmpxchg(table + slot, EMPTY, j);

        if (found == EMPTY || found == j)
            return found == EMPTY;
    }
    return false;
}

/* 2^spread work-items share a row of B. Each stops once the team has found more columns than it holds. */
INLINE void collect(struct team team, int spread, int width, PATTERN(a), PATTERN(b), local int *table, local int *found,
                    local int *count)
{
    for (uint p = (uint)team.first + (team.lane >> spread); p < team.last; p += team.lanes >> spread) {
        int k = a_column[p];

        EACH_RUN (q, k, team.lane & ((1 << spread) - 1), 1 << spread) {
            int j = b_column[q];

            if (insert(table, 2 * HELD * team.lanes, j)) {
                int place = atomic_inc(count);

                if (place >= HELD * team.lanes)
                    return;
                found[place] = j;
            }
        }
    }
}

KERNEL_OF(THREADS)
find_columns_in_teams(int rows, global const int *restrict list, int shift, int spread, int longest, FACTORS,
                      global int *rejected)
{
    /* The odd strides keep the teams in different banks. */
    local int tables[THREADS * (2 * HELD + 1)], columns[THREADS * (HELD + 1)], counts[THREADS];
    struct team team = team_of(rows, list, shift, longest, a_start, c_start, c_column != 0);
    local int *table = tables + team.number * (2 * HELD * team.lanes + 1);
    local int *found = columns + team.number * (HELD * team.lanes + 1);
    bool is_long = team.last - team.first > longest;

    UNROLLED (k, 0, 2 * HELD)
        table[k * team.lanes + team.lane] = EMPTY;
    counts[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (!is_long)
        collect(team, spread, width, PASS_PATTERN(a), PASS_PATTERN(b), table, found, counts + team.number);
    barrier(CLK_LOCAL_MEM_FENCE);
    int count = counts[team.number];

    if (c_column) {
        for (int k = team.lane; k < count; k += team.lanes) {
            int j = found[k], place = c_start[team.row];

            for (int other = 0; other < count; other++)
                place += found[other] < j ? width : 0;
            for (int next = 0; next < width; next++)
                c_column[place + next] = j + next;
        }
    } else if (team.row >= 0 && team.lane == 0) {
        if (is_long || count * width > HELD * team.lanes)
            rejected[atomic_inc(rejected) + 1] = team.row;
        else
            c_start[team.row] = count * width;
    }
}

/* The place of j, which is among `padded` columns: a power of two, and at least HELD. It counts in bytes, and the last
 * steps are unrolled, since this is most of a product's instructions. */
INLINE uint place_of(local const int *column, uint padded, int j)
{
    local const char *bytes = (local const char *)column;
    uint at = 0;

#pragma unroll 1
    for (uint step = 2 * padded; step >= 4 * HELD; step /= 2)
        at = *(local const int *)(bytes + (at + step)) <= j ? at + step : at;
#pragma unroll
    for (uint step = HELD / 2; step > 0; step /= 2)
        at = ((local const int *)(bytes + at))[step] <= j ? at + 4 * step : at;
    return at / 4;
}

/* An entry of A, with the row of B that it multiplies. */
struct term {
    scalar a;
    int first, last;
};

KERNEL_OF(THREADS)
multiply_in_teams(int rows, global const int *restrict list, int shift, int spread, int longest, FACTORS,
                  global int *rejected)
{
    local int columns[THREADS * (HELD + 1)], steps;
    local scalar sums[THREADS * (HELD + 1)];
    local struct term terms[THREADS];
    struct team team = team_of(rows, list, shift, longest, a_start, c_start, true);
    local int *column = columns + team.number * (HELD * team.lanes + 1);
    local scalar *sum = sums + team.number * (HELD * team.lanes + 1);
    int top = team.row < 0 ? 0 : c_start[team.row], count = team.row < 0 ? 0 : c_start[team.row + 1] - top;
    int padded = 1 << (32 - clz(max(count, HELD) - 1));

    if (get_local_id(0) == 0)
        steps = 0;
    for (int k = team.lane; k < padded; k += team.lanes)
        column[k] = k < count ? c_column[top + k] : NO_COLUMN;
    UNROLLED (k, 0, HELD)
        sum[k * team.lanes + team.lane] = ZERO;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (team.lane == 0)
        atomic_max(&steps, team.last - team.first);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int done = 0, all = steps; done < all; done += team.lanes) {
        struct term own = {ZERO, 0, 0};

        if (done + team.lane < team.last - team.first) {
            int p = team.first + done + team.lane, k = a_column[p];

            own = (struct term){A_VALUE(p), b_start[k], b_start[k + 1]};
        }
        terms[get_local_id(0)] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
        for (int step = 0; step < min(team.lanes, all - done); step++) {
            struct term term = terms[team.number * team.lanes + step];

#pragma unroll 1
            for (uint q = (uint)term.first + team.lane; q < term.last; q += team.lanes) {
                scalar b = B_VALUE(q);
                local scalar *entry = sum + place_of(column, padded, b_column[q]);

                *entry = multiply_add(term.a, b, *entry);
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }
    for (int k = team.lane; k < count; k += team.lanes)
        c_value[top + k] = sum[k];
}
