/* Static patterns. Each kernel runs twice: see emit.cl.
 *
 * Mapping   to select entries, see row_map.cl; else a work-item a row
 * Twin      src/reference/pattern.c
 */
#include "common/emit.cl"
#include "common/scalar.cl"
#include "inverse/row_map.cl"

KERNEL root_diagonal(int rows, MATRIX(a), global real *restrict root)
{
    size_t i = get_global_id(0);

    if (i < rows)
        root[i] = sqrt(magnitude(entry_of(PASS(a), i, i)));
}

#define SELECTION MATRIX(a), global const real *restrict root, real threshold, int lower, int with_diagonal
#define PASS_SELECTION PASS(a), root, threshold, lower, with_diagonal

/* Emits this work-item's run of row i from `place` on, and gives the place after it. */
INLINE int select_run(SELECTION, int i, int shift, global int *column, int place)
{
    int begin = a_start ? a_start[i] : 0, length = a_start ? a_start[i + 1] - begin : 0, lane = lanes_lane(shift);
    int p = begin + share_start(length, lane, shift), end = begin + share_start(length, lane + 1, shift);
    bool diagonal_due = with_diagonal && (p == begin || a_column[p - 1] < i);

    for (; p < end; p++) {
        int j = a_column[p];

        if (diagonal_due && j >= i) {
            emit(column, &place, i);
            diagonal_due = false;
        }
        if (lower && j > i)
            break;
        if (!(with_diagonal && j == i) && !(root && magnitude(a_value[p]) < threshold * root[i] * root[j]))
            emit(column, &place, j);
    }
    if (diagonal_due && lane + 1 == 1 << shift)
        emit(column, &place, i);
    return place;
}

/* The entries of a (none if a_start is null) that pass the threshold (all if `root` is null), up to the diagonal if
 * `lower`, and the diagonal itself if `with_diagonal`. */
KERNEL select_entries(ROW_MAP, SELECTION, global int *start, global int *column)
{
    local int given[GROUP];
    int i = mapped_row(PASS_ROW_MAP, a_start);
    int own = i >= 0 && (shift > 0 || !column) ? select_run(PASS_SELECTION, i, shift, 0, 0) : 0;
    int before = sum_before(own, shift, given);

    if (i >= 0 && column)
        select_run(PASS_SELECTION, i, shift, column, start[i] + before);
    else if (i >= 0 && lanes_lane(shift) + 1 == 1 << shift)
        start[i] = before + own;
}

/* The common case of that for fsai, where the statistics have found the rows' ends. */
KERNEL select_lower(ROW_MAP, PATTERN(a), global const int *restrict lower_end, global int *start, global int *column)
{
    int i = mapped_row(PASS_ROW_MAP, a_start);

    if (i >= 0 && !column)
        start[i] = lower_end[i] - a_start[i];
    else if (i >= 0)
        LANES_EACH (p, start, i, shift)
            column[p] = a_column[a_start[i] + (p - start[i])];
}

/* Puts j into a sorted set of at most `most`, whose element k is set[k * stride]. False if j is too large for it. */
INLINE bool insert(global int *set, size_t stride, int most, int *size, int j)
{
    int low = 0, high = *size;

    while (low < high) {
        int middle = low + (high - low) / 2;

        if (set[middle * stride] < j)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < most && (low == *size || set[low * stride] != j)) {
        *size += *size < most;
        for (int k = *size - 1; k > low; k--)
            set[k * stride] = set[(k - 1) * stride];
        set[low * stride] = j;
    }
    return low < most;
}

/* The `most` lowest columns of each row of a b, for rows [first, first + count). They follow from the `most` lowest of
 * each row of b, and capping needs no others, so a dense row never makes a power dense. */
KERNEL multiply_patterns(int first, int count, PATTERN(a), PATTERN(b), int most, global int *scratch, global int *start,
                         global int *column)
{
    size_t slot = get_global_id(0), stride = SERIAL ? 1 : count;
    int size = 0;

    if (slot >= count)
        return;
    global int *set = scratch + (SERIAL ? slot * most : slot);
    int i = first + slot;

    for (int p = a_start[i]; p < a_start[i + 1]; p++)
        for (int q = b_start[a_column[p]], end = b_start[a_column[p] + 1]; q < end; q++)
            if (!insert(set, stride, most, &size, b_column[q]))
                break;
    for (int k = 0; column && k < size; k++)
        column[start[i] + k] = set[k * stride];
    if (!column)
        start[i] = size;
}
