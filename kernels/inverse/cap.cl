/* Cuts the rows of a pattern to `cap` entries.
 *
 * Computes  of row i of `wide`, up to the diagonal if `lower`, the diagonal and then the entries of `base` with the
 *           largest |a_ij|; ties go to the lower column. A row of `wide` holds that of `base`, or else the cap + 1
 *           lowest columns of a row that does.
 * Mapping   LANES work-items a row: one, or a work-group for the long rows, which measure_rows lists
 * Twin      src/reference/pattern.c
 */
#include "common/lanes.cl"
#include "common/scalar.cl"
#include "inverse/constants.cl"
#include "inverse/row_map.cl"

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

/* Of the k-th column. Where the patterns are alike its entry is the k-th of each row, and no read waits for another. */
INLINE real importance(MATRIX(a), SOURCES, struct choice choice, int k)
{
    int i = choice.i, j = column_of(PASS_SOURCES, choice, k);
    bool is_inside = k < a_start[i + 1] - a_start[i] && k < base_start[i + 1] - base_start[i];
    int in_a = is_inside ? a_column[a_start[i] + k] : -1, in_base = is_inside ? base_column[base_start[i] + k] : -1;
    scalar value = is_inside ? a_value[a_start[i] + k] : ZERO;

    if (in_a != j || in_base != j)
        value = find_entry(PASS_PATTERN(base), i, j) < 0 ? ZERO : entry_of(PASS(a), i, j);
    /* With this inside the choice below, PoCL 6 aborts: "Instruction Combining did not reach a fixpoint". */
    real size = fmin(magnitude(value), (real)REAL_MAX);

    return j == i ? INFINITY : size;
}

/* Such a size, as an integer in the same order. */
INLINE ulong key_of(real size)
{
#if SINGLE
    return upsample(as_uint(size), 0U);
#else
    return as_ulong(size);
#endif
}

/* A row keeps the columns whose keys are above `least` in the bits of `mask`, and the first `ties` that equal it. */
struct cut {
    ulong least, mask;
    int ties;
};

#if LANES == 1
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

/* By a heap of the largest sizes. */
INLINE struct cut find_cut(MATRIX(a), SOURCES, struct choice choice, int cap, global real *heap)
{
    int ties = 0;

    for (int k = 0; k < cap; k++)
        heap[k] = -1;
    for (int k = 0; k < choice.count; k++) {
        real size = importance(PASS(a), PASS_SOURCES, choice, k);

        if (size > heap[0])
            replace_least(heap, cap, size);
    }
    for (int k = 0; k < cap; k++)
        ties += heap[k] == heap[0];
    return (struct cut){key_of(heap[0]), ULONG_MAX, ties};
}
#else
enum { DIGITS = 256 };

/* By radix selection: each pass counts the next byte of the keys that still tie, until all of those are wanted. */
INLINE struct cut find_cut(MATRIX(a), SOURCES, struct choice choice, int cap, local int counts[DIGITS])
{
    struct cut cut = {0, 0, cap};

    for (int shift = 56, tied = choice.count; shift >= (SINGLE ? 32 : 0) && tied > cut.ties; shift -= 8) {
        int digit = DIGITS - 1;

        EACH_OWN (k, 0, DIGITS)
            counts[k] = 0;
        synchronise();
        EACH_OWN (k, 0, choice.count) {
            ulong key = key_of(importance(PASS(a), PASS_SOURCES, choice, k));

            if ((key & cut.mask) == cut.least)
                atomic_inc(&counts[key >> shift & (DIGITS - 1)]);
        }
        synchronise();
        for (; counts[digit] < cut.ties; digit--)
            cut.ties -= counts[digit];
        tied = counts[digit];
        cut.least |= (ulong)digit << shift;
        cut.mask |= (ulong)(DIGITS - 1) << shift;
        synchronise();
    }
    return cut;
}
#endif

/* Leaves the lengths in `start`. counts[0] gets the rows of [first, last) that are cut, and counts[1] the long ones
 * among all that are, which are listed if there is a list. */
KERNEL measure_rows(int rows, SOURCES, int cap, int first, int last, global int *counts, global int *restrict list,
                    global int *restrict start)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int count = choice_of(PASS_SOURCES, i).count;

    start[i] = min(count, cap);
    if (count > cap && i >= first && i < last)
        atomic_inc(&counts[0]);
    if (list && count > max(cap, (int)SHORT_ROW))
        list[atomic_inc(&counts[1])] = i;
}

/* With one work-item a row, it leaves out the listed rows, and a row's own values serve as its heap. With more, it
 * takes only those, and each work-item then writes a run of the row. */
KERNEL cap_rows(int rows, MATRIX(a), SOURCES, int cap, global const int *restrict list,
                global const int *restrict start, global int *column, global real *heaps)
{
#if LANES == 1
    if (get_global_id(0) >= rows)
        return;
    int i = get_global_id(0);
    struct choice choice = choice_of(PASS_SOURCES, i);

    for (int k = 0; k < choice.count && choice.count <= cap; k++)
        column[start[i] + k] = column_of(PASS_SOURCES, choice, k);
    if (choice.count <= cap || (list && choice.count > SHORT_ROW))
        return;
    struct cut cut = find_cut(PASS(a), PASS_SOURCES, choice, cap, heaps + start[i]);
    int begin = 0, end = choice.count, place = start[i];
#else
    local int counts[DIGITS], given[2][GROUP];
    int i = list[get_group_id(0)], shift = 31 - clz(LANES), above = 0, tied = 0;
    struct choice choice = choice_of(PASS_SOURCES, i);
    struct cut cut = find_cut(PASS(a), PASS_SOURCES, choice, cap, counts);
    int begin = share_start(choice.count, LANE, shift), end = share_start(choice.count, LANE + 1, shift);

    for (int k = begin; k < end; k++) {
        ulong key = key_of(importance(PASS(a), PASS_SOURCES, choice, k)) & cut.mask;

        above += key > cut.least;
        tied += key == cut.least;
    }
    tied = min(sum_before(tied, shift, given[0]), cut.ties);
    cut.ties -= tied;
    int place = start[i] + sum_before(above, shift, given[1]) + tied;
#endif
    for (int k = begin; k < end; k++) {
        ulong key = key_of(importance(PASS(a), PASS_SOURCES, choice, k)) & cut.mask;

        if (key > cut.least || (key == cut.least && cut.ties-- > 0))
            column[place++] = column_of(PASS_SOURCES, choice, k);
    }
}
