/* Static patterns. Each kernel runs twice: see emit.cl.
 *
 * Mapping   a work-item a row
 * Twin      src/reference/pattern.c
 */
#include "emit.cl"
#include "scalar.cl"

KERNEL root_diagonal(int rows, MATRIX(a), global real *restrict root)
{
    size_t i = get_global_id(0);

    if (i < rows)
        root[i] = sqrt(magnitude(entry_of(PASS(a), i, i)));
}

/* The entries of a (none if a_start is null) that pass the threshold (all if `root` is null), up to the diagonal if
 * `lower`, and the diagonal itself if `with_diagonal`. */
KERNEL select_entries(int rows, MATRIX(a), global const real *restrict root, real threshold, int lower,
                      int with_diagonal, global int *start, global int *column)
{
    size_t i = get_global_id(0);
    bool diagonal_due = with_diagonal;

    if (i >= rows)
        return;
    int place = first_place(start, column, i);

    for (int p = a_start ? a_start[i] : 0, end = a_start ? a_start[i + 1] : 0; p < end; p++) {
        int j = a_column[p];

        if (lower && j > i)
            break;
        if (diagonal_due && j >= i) {
            emit(column, &place, i);
            diagonal_due = false;
        }
        if (!(with_diagonal && j == i) && !(root && magnitude(a_value[p]) < threshold * root[i] * root[j]))
            emit(column, &place, j);
    }
    if (diagonal_due)
        emit(column, &place, i);
    if (!column)
        start[i] = place;
}

/* The common case of that for fsai, where the survey has found the rows' ends; 2^shift work-items a row. */
KERNEL select_lower(int rows, int shift, PATTERN(a), global const int *restrict lower_end, global int *start,
                    global int *column)
{
    long i = lanes_row(shift);

    if (i < rows && !column)
        start[i] = lower_end[i] - a_start[i];
    else if (i < rows)
        LANES_EACH (p, start, i, shift)
            column[p] = a_column[a_start[i] + (p - start[i])];
}

/* Puts j into a sorted set of at most `room`, whose element k is set[k * stride]. False if j is too large for it. */
INLINE bool insert(global int *set, size_t stride, int room, int *size, int j)
{
    int low = 0, high = *size;

    while (low < high) {
        int middle = low + (high - low) / 2;

        if (set[middle * stride] < j)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < room && (low == *size || set[low * stride] != j)) {
        *size += *size < room;
        for (int k = *size - 1; k > low; k--)
            set[k * stride] = set[(k - 1) * stride];
        set[low * stride] = j;
    }
    return low < room;
}

/* The `room` lowest columns of each row of a b, for rows [first, first + count). They follow from the `room` lowest of
 * each row of b, and capping needs no others, so a dense row never makes a power dense. */
KERNEL multiply_patterns(int first, int count, PATTERN(a), PATTERN(b), int room, global int *scratch, global int *start,
                         global int *column)
{
    size_t slot = get_global_id(0), stride = SERIAL ? 1 : count;
    int size = 0;

    if (slot >= count)
        return;
    global int *set = scratch + (SERIAL ? slot * room : slot);
    int i = first + slot;

    for (int p = a_start[i]; p < a_start[i + 1]; p++)
        for (int q = b_start[a_column[p]], end = b_start[a_column[p] + 1]; q < end; q++)
            if (!insert(set, stride, room, &size, b_column[q]))
                break;
    for (int k = 0; column && k < size; k++)
        column[start[i] + k] = set[k * stride];
    if (!column)
        start[i] = size;
}

/* Walks the union of row i of two patterns: `base`, which has the entries that count by their size, and `wide`. */
struct walk {
    int base, base_end, wide, wide_end, last_column;
    int a, a_end; /* follows in the row of A, which spares a dense row a search for each entry */
};

INLINE int walk_next(struct walk *walk, PATTERN(base), PATTERN(wide), bool *in_base)
{
    int from_base = walk->base < walk->base_end ? base_column[walk->base] : NO_COLUMN;
    int from_wide = walk->wide < walk->wide_end ? wide_column[walk->wide] : NO_COLUMN;
    int j = min(from_base, from_wide);

    if (j > walk->last_column)
        return NO_COLUMN;
    *in_base = from_base == j;
    walk->base += from_base == j;
    walk->wide += from_wide == j;
    return j;
}

INLINE real importance(MATRIX(a), struct walk *walk, int i, int j, bool in_base)
{
    if (j == i)
        return INFINITY;
    while (walk->a < walk->a_end && a_column[walk->a] < j)
        walk->a++;
    if (!in_base || walk->a == walk->a_end || a_column[walk->a] != j)
        return 0;
    return fmin(magnitude(a_value[walk->a]), (real)REAL_MAX);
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

/* The `cap` most important of that union, ties to the lower column. The row's own values serve as the heap. */
KERNEL cap_rows(int rows, MATRIX(a), PATTERN(base), PATTERN(wide), int lower, int cap, int first, int last,
                global int *capped, global int *start, global int *column, global real *heaps)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    const struct walk whole = {base_start[i],    base_start[i + 1], wide_start[i], wide_start[i + 1],
                               lower ? i : rows, a_start[i],        a_start[i + 1]};
    struct walk walk = whole;
    int length = 0, ties = 0, j;
    real least = -1;
    bool in_base;

    while (length <= cap && walk_next(&walk, PASS_PATTERN(base), PASS_PATTERN(wide), &in_base) != NO_COLUMN)
        length++;
    if (!column) {
        start[i] = min(length, cap);
        if (length > cap && i >= first && i < last)
            atomic_inc(capped);
        return;
    }
    if (length > cap) {
        global real *heap = heaps + start[i];

        for (int k = 0; k < cap; k++)
            heap[k] = -1;
        for (walk = whole; (j = walk_next(&walk, PASS_PATTERN(base), PASS_PATTERN(wide), &in_base)) != NO_COLUMN;) {
            real size = importance(PASS(a), &walk, i, j, in_base);

            if (size > heap[0])
                replace_least(heap, cap, size);
        }
        least = heap[0];
        for (int k = 0; k < cap; k++)
            ties += heap[k] == least;
    }
    int place = start[i];

    for (walk = whole; (j = walk_next(&walk, PASS_PATTERN(base), PASS_PATTERN(wide), &in_base)) != NO_COLUMN;) {
        real size = least < 0 ? 0 : importance(PASS(a), &walk, i, j, in_base);

        if (place < start[i + 1] && (size > least || (size == least && ties-- > 0)))
            emit(column, &place, j);
    }
}
