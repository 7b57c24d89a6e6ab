/* Static patterns. Each kernel runs twice: see emit.cl.
 *
 * Mapping   a work-item a row
 * Twin      src/reference/pattern.c
 */
#include "common/emit.cl"
#include "common/scalar.cl"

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

/* The common case of that for fsai, where the statistics have found the rows' ends; 2^shift work-items a row. */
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
