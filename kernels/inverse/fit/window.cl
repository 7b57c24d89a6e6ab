/* A warp numbers the columns of A(J,:) that lie in a window, through a hash table.
 *
 * The *members* are the rows of A(J,:), and the unit vectors of the supernode as the last. A window ends before any
 * member has more than `depth` entries in it, at most 32, so the warp reads a member at once. A column gets its number
 * when a second member has it, in the order of members and entries, which no race can change. A leader enters its whole
 * run: see leaders.cl.
 */
#include "inverse/fit/blocks.cl"
#include "inverse/fit/leaders.cl"

enum {
    MOST_NUMBERED = ORDER > 32 && ORDER <= 64 ? 192 : 128,
    SLOTS = 512,  /* a power of 2 */
    TOGETHER = 4, /* members whose reads and probes overlap */
    MOST_KEYS = SLOTS - 32 * TOGETHER,
    NO_KEY = -1,
    LONE = 0x8000
};

struct window {
    /* For each member and number, 1 + the entry's place in the window, or 0. The members start in different banks. */
    uchar place[ORDER][MOST_NUMBERED + 4];
    ushort note[SLOTS]; /* 1 + the column's number; until it has one, LONE + 256 member + 1 + place, or 0 */
    int key[SLOTS];
    int next[ORDER], end[ORDER]; /* the entries of each member from the window on */
    struct leaders leaders;
} __attribute__((aligned(16)));

/* The column before which the window ends. */
INLINE int end_of_window(local struct warps *warps, PATTERN(a), local const struct window *window, int depth)
{
    int end = NO_COLUMN;

    UNROLLED (turn, 0, (ORDER + 31) / 32) {
        int r = min(32 * turn + LANE, (int)LAST);

        if (window->end[r] - window->next[r] > depth)
            end = min(end, a_column[window->next[r] + depth]);
    }
    return warp_min(warps, end);
}

/* Moves every member past the window. */
INLINE void pass_window(PATTERN(a), local struct window *window, int depth, int end)
{
    EACH_OWN_ROW (turn) {
        int r = own_row(turn), next = window->next[r];

        window->next[r] = lower_bound(a_column, next, next + min(window->end[r] - next, depth), end);
    }
}

INLINE void clear_window(local struct window *window)
{
    fill_words((local int4 *)window->place, sizeof window->place / 16, 0);
    fill_words((local int4 *)window->note, sizeof window->note / 16, 0);
    fill_words((local int4 *)window->key, sizeof window->key / 16, NO_KEY);
}

/* Finds or makes the slots of the columns before `end`, and gives how many it made. */
INLINE int find_slots(local struct window *window, const int column[TOGETHER], int end, uint slot[TOGETHER])
{
    int key[TOGETHER], made = 0;

    UNROLLED (k, 0, TOGETHER) {
        slot[k] = first_slot(column[k], SLOTS);
        key[k] = column[k];
        if (column[k] < end)
            key[k] = atomic_cmpxchg(&window->key[slot[k]], NO_KEY, column[k]);
    }
    /* An odd stride visits every slot, and the table is never full. */
    UNROLLED (k, 0, TOGETHER) {
        while ((key[k] != NO_KEY) & (key[k] != column[k])) {
            slot[k] = (slot[k] + 2 * (uint)column[k] + 1) % SLOTS;
            key[k] = atomic_cmpxchg(&window->key[slot[k]], NO_KEY, column[k]);
        }
        made += key[k] == NO_KEY;
    }
    return made;
}

/* Each lane enters one entry of leader k, if it `has` one. Past MOST_NUMBERED, only the count is right. */
INLINE void enter_members(local struct warps *warps, local struct window *window, int k, bool has, uint slot,
                          int *numbered)
{
    int r = leader_at(&window->leaders, k), run = leader_at(&window->leaders, k + 1) - r;
    uint note = has ? window->note[slot] : 0;
    bool is_second = note >= LONE || (run > 1 && has && !note);
    uint seconds = warp_vote(warps, is_second);
    uint number = is_second ? *numbered + popcount(seconds & ((1U << LANE) - 1)) : note - 1;

    *numbered += popcount(seconds);
    if (has)
        window->note[slot] = note || run > 1 ? number + 1 : LONE + 256 * r + 1 + LANE;
    if ((number < MOST_NUMBERED) & (note >= LONE))
        window->place[note / 256 - LONE / 256][number] = note % 256;
#pragma unroll 1
    for (int member = r; member < r + run; member++)
        if (number < MOST_NUMBERED)
            window->place[member][number] = 1 + LANE;
    warp_barrier();
}

/* This lane's column in each leader of a group. */
INLINE void read_members(PATTERN(a), local const struct window *window, int group, int column[TOGETHER])
{
    UNROLLED (k, 0, TOGETHER) {
        int r = leader_at(&window->leaders, group * TOGETHER + k), next = window->next[r], left = window->end[r] - next;

        column[k] = WARP == 0 && LANE < left ? a_column[next + LANE] : NO_COLUMN;
    }
}

/* The first warp fills a clear window. Gives how many columns it numbered, or -1 if they are too many. */
INLINE int fill_window(local struct warps *warps, PATTERN(a), int i, int size, int n, int end,
                       local struct window *window)
{
    int coming[TOGETHER], numbered = 0, keys = size;

    read_members(PASS_PATTERN(a), window, 0, coming);
    /* Fibonacci hashing spreads a few consecutive keys far apart, so these need no probing. */
    if (get_local_id(0) < size) {
        int back = SHARES ? LANE : 0;

        window->key[first_slot(i - back, SLOTS)] = i - back;
        window->note[first_slot(i - back, SLOTS)] = LONE + 256 * (LAST - back) + 1;
    }
    warp_barrier();
#pragma unroll 1
    for (int group = 0; leader_at(&window->leaders, group * TOGETHER) < n; group++) {
        int column[TOGETHER], lowest = NO_COLUMN;
        uint slot[TOGETHER];

        UNROLLED (k, 0, TOGETHER) {
            column[k] = coming[k];
            lowest = min(lowest, column[k]);
        }
        read_members(PASS_PATTERN(a), window, min(group + 1, ORDER / TOGETHER - 1), coming);
        if (!warp_vote(warps, lowest < end))
            continue;
        keys += warp_count(warps, find_slots(window, column, end, slot));
        UNROLLED (k, 0, TOGETHER)
            enter_members(warps, window, group * TOGETHER + k, column[k] < end, slot[k], &numbered);
        if (keys > MOST_KEYS || numbered > MOST_NUMBERED)
            return -1;
    }
    return numbered;
}
