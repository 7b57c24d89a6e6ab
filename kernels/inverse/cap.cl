/* Cuts the rows of a pattern to `cap` entries.
 *
 * Computes  of row i of `wide`, up to the diagonal if `lower`, the diagonal and then the entries of `base` with the
 *           largest |a_ij|; ties go to the lower column. A row of `wide` holds that of `base`, or else the cap + 1
 *           lowest columns of a row that does.
 * Mapping   LANES work-items a row: one, or a work-group for the dense rows, which measure_rows lists
 * Twin      src/reference/pattern.c
 */
#include "common/lanes.cl"
#include "common/scalar.cl"
#include "inverse/constants.cl"

#define SOURCES PATTERN(base), PATTERN(wide), int lower
#define PASS_SOURCES PASS_PATTERN(base), PASS_PATTERN(wide), lower

/* The columns to choose from, in order: those of `wide`, and then those of `base` that lie past them. */
struct choice {
    int i, wide, from_wide, base, count;
};

INLINE struct choice choice_of(SOURCES, int i)
{
    int wide = wide_start[i], wide_end = wide_start[i + 1], base_end = base_start[i + 1];

    wide_end = lower ? lower_bound(wide_column, wide, wide_end, i + 1) : wide_end;
    base_end = lower ? lower_bound(base_column, base_start[i], base_end, i + 1) : base_end;
    int base = base_start[i];

    if (wide < wide_end)
        base = lower_bound(base_column, base, base_end, wide_column[wide_end - 1] + 1);
    return (struct choice){i, wide, wide_end - wide, base, wide_end - wide + base_end - base};
}

INLINE int column_of(SOURCES, struct choice choice, int k)
{
    return k < choice.from_wide ? wide_column[choice.wide + k] : base_column[choice.base + (k - choice.from_wide)];
}

/* As find_entry. Where the patterns are alike, the entry is the k-th of its row. */
INLINE int find_likely_entry(PATTERN(a), int i, int j, int k)
{
    return k < a_start[i + 1] - a_start[i] && a_column[a_start[i] + k] == j ? a_start[i] + k
                                                                            : find_entry(PASS_PATTERN(a), i, j);
}

/* Of the k-th column; -1 past the last. */
INLINE real importance(MATRIX(a), SOURCES, struct choice choice, uint k)
{
    if (k >= choice.count)
        return -1;
    int i = choice.i, j = column_of(PASS_SOURCES, choice, k);
    int p = find_likely_entry(PASS_PATTERN(base), i, j, k) < 0 ? -1 : find_likely_entry(PASS_PATTERN(a), i, j, k);

    return j == i ? INFINITY : p < 0 ? 0 : fmin(magnitude(a_value[p]), (real)REAL_MAX);
}

/* Replaces the least of a min-heap. */
INLINE void replace_least(global real *heap, int size, real value)
{
    int k = 0;

    while (k < size / 2) {
        int child = 2 * k + 1;

        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= value)
            break;
        heap[k] = heap[child];
        k = child;
    }
    heap[k] = value;
}

/* A team weighs LANES columns at once. Its first work-item then takes, in order, the few that it is offered. */
enum { WORDS = (LANES + 31) / 32 };

struct offers {
    real size[LANES];
    uint made[WORDS];
    int ties; /* how many more of the least size it wants */
};

#if LANES > 1
#define OFFERS local struct offers
#else
#define OFFERS struct offers
#endif

INLINE void offer(OFFERS *offers, real size, bool is_wanted)
{
    EACH_OWN (word, 0, WORDS)
        offers->made[word] = LANES == 1 && is_wanted;
    offers->size[LANE] = size;
#if LANES > 1
    synchronise();
    if (is_wanted)
        atomic_or(&offers->made[LANE >> 5], 1U << (LANE & 31));
    synchronise();
#endif
}

#define EACH_OFFER(lane, offers)                                                                                       \
    for (int word = 0; word < (LANE == 0 ? WORDS : 0); word++)                                                         \
        for (uint left = (offers)->made[word], lane; lane = 32 * word + 31 - clz(left & -left), left; left &= left - 1)

/* Leaves the `cap` largest sizes in the heap. */
INLINE void find_largest(MATRIX(a), SOURCES, struct choice choice, OFFERS *offers, global real *heap, int cap)
{
    EACH_OWN (k, 0, cap)
        heap[k] = -1;
    synchronise();
    for (uint first = 0; first < choice.count; first += LANES) {
        real size = importance(PASS(a), PASS_SOURCES, choice, first + LANE);

        offer(offers, size, size > heap[0]);
        EACH_OFFER (lane, offers)
            if (offers->size[lane] > heap[0])
                replace_least(heap, cap, offers->size[lane]);
        synchronise();
    }
}

INLINE void keep_largest(MATRIX(a), SOURCES, struct choice choice, OFFERS *offers, global const real *heap, int cap,
                         global int *column, int place)
{
    real least = heap[0];
    int ties = 0, end = place + cap;

    for (int k = 0; k < cap && LANE == 0; k++)
        ties += heap[k] == least;
    if (LANE == 0)
        offers->ties = ties;
    synchronise();
    for (uint first = 0; first < choice.count; first += LANES) {
        real size = importance(PASS(a), PASS_SOURCES, choice, first + LANE);

        offer(offers, size, size > least || (size == least && offers->ties > 0));
        EACH_OFFER (lane, offers)
            if (place < end && (offers->size[lane] > least || offers->ties-- > 0))
                column[place++] = column_of(PASS_SOURCES, choice, first + lane);
        synchronise();
    }
}

/* Leaves the lengths in `start`. counts[0] gets the rows of [first, last) that are cut, and counts[1] the dense ones
 * among all that are, which are listed if there is a list. */
KERNEL measure_rows(int rows, SOURCES, int cap, int first, int last, global int *counts, global int *restrict dense,
                    global int *restrict start)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int count = choice_of(PASS_SOURCES, i).count;

    start[i] = min(count, cap);
    if (count > cap && i >= first && i < last)
        atomic_inc(&counts[0]);
    if (dense && count > max(cap, (int)DENSE_ROW))
        dense[atomic_inc(&counts[1])] = i;
}

/* With one work-item a row, it leaves out the listed rows; with more, it takes only those. A row's own values serve as
 * its heap. */
KERNEL cap_rows(int rows, MATRIX(a), SOURCES, int cap, global const int *restrict dense,
                global const int *restrict start, global int *column, global real *heaps)
{
    OFFERS offers;

#if LANES == 1
    if (get_global_id(0) >= rows)
        return;
#endif
    int i = LANES > 1 ? dense[get_group_id(0)] : get_global_id(0);
    struct choice choice = choice_of(PASS_SOURCES, i);

#if LANES == 1
    for (int k = 0; k < choice.count && choice.count <= cap; k++)
        column[start[i] + k] = column_of(PASS_SOURCES, choice, k);
    if (choice.count <= cap || (dense && choice.count > DENSE_ROW))
        return;
#endif
    find_largest(PASS(a), PASS_SOURCES, choice, &offers, heaps + start[i], cap);
    keep_largest(PASS(a), PASS_SOURCES, choice, &offers, heaps + start[i], cap, column, start[i]);
}
