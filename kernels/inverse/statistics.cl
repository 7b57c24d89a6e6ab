/* What the other kernels need to know about A.
 *
 * Computes  weight[i] = 1 / ||a_i|| (for fsai, 1 / sqrt|a_ii|), or 0 where there is none; lower_end[i], the position
 *           after the last entry of row i up to the diagonal; and the findings listed in constants.cl
 * Mapping   2^shift work-items a row; see row_map.cl
 * Limits    an empty row outside [first, last) stands for a row that the caller does not have, and is not judged
 */
#include "inverse/constants.cl"
#include "inverse/hermitian.cl"
#include "inverse/row_map.cl"

/* Every work-item gives its own findings, and the work-group makes at most one atomic update of each. */
INLINE void record(const int own[FOUND_COUNT], local int *shared, global int *found)
{
    int lane = get_local_id(0);

    for (int k = lane; k < FOUND_COUNT; k += GROUP)
        shared[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLLED (k, 0, FOUND_COUNT) {
        if (own[k] && (k == FOUND_MISSING_DIAGONALS || k == FOUND_UNPAIRED))
            atomic_add(&shared[k], own[k]);
        else if (own[k])
            atomic_max(&shared[k], own[k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = lane; k < FOUND_COUNT; k += GROUP) {
        if (shared[k] && (k == FOUND_MISSING_DIAGONALS || k == FOUND_UNPAIRED))
            atomic_add(&found[k], shared[k]);
        else if (shared[k])
            atomic_max(&found[k], shared[k]);
    }
}

/* 1 / ||a_i||, for a row whose squares leave the range. */
INLINE real weigh_carefully(MATRIX(a), int i)
{
    real largest = 0, sum = 0;

    for (int p = a_start[i]; p < a_start[i + 1]; p++)
        largest = fmax(largest, largest_part(a_value[p]));
    if (!(largest >= REAL_MIN))
        return 0;
    for (int p = a_start[i]; p < a_start[i + 1]; p++)
        sum += square(a_value[p] / largest);
    return rsqrt(sum) / largest;
}

/* The first run lists the rows that it leaves to the second. */
INLINE void list_long_row(ROW_MAP, int i, global int *found, global int *restrict long_rows)
{
    if (i < 0 && lanes_row(shift) < count && lanes_lane(shift) == 0)
        long_rows[atomic_inc(&found[FOUND_LONG_ROWS])] = lanes_row(shift);
}

KERNEL weigh_by_norm(ROW_MAP, MATRIX(a), global real *restrict weight, global int *found,
                     global int *restrict long_rows)
{
    local real sums[GROUP];
    local int diagonals[GROUP], shared[FOUND_COUNT];
    int i = mapped_row(PASS_ROW_MAP, a_start), item = get_local_id(0), own[FOUND_COUNT] = {0};
    int diagonal = 0; /* 1 if it is stored, 3 if it is not zero */
    real sum = 0;

    list_long_row(PASS_ROW_MAP, i, found, long_rows);
    if (i >= 0)
        LANES_EACH (p, a_start, i, shift) {
            sum += square(a_value[p]);
            diagonal |= a_column[p] != i ? 0 : largest_part(a_value[p]) > 0 ? 3 : 1;
        }
    sums[item] = sum;
    diagonals[item] = diagonal;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i >= 0 && lanes_lane(shift) == 0) {
        int length = a_start[i + 1] - a_start[i];

        for (int k = 1; k < 1 << shift; k++) {
            sum += sums[item + k];
            diagonal |= diagonals[item + k];
        }
        weight[i] = sum > REAL_MIN / EPSILON && sum < REAL_MAX ? 1 / sqrt(sum) : weigh_carefully(PASS(a), i);
        own[FOUND_LONGEST] = length;
        own[FOUND_LONGEST_SPARSE] = length > DENSE_ROW ? 0 : length;
        own[FOUND_MISSING_DIAGONALS] = !diagonal;
        own[FOUND_ZERO_DIAGONAL] = diagonal < 3;
    }
    record(own, shared, found);
}

/* Compares entry p, at (i, j), with its mirror image. Returns whether there is one. */
INLINE bool compare_entry(int rows, MATRIX(a), int i, int j, int p, int own[FOUND_COUNT])
{
    /* Where the rows look alike, the image is as far from its row's end as p is from its row's start. */
    int begin = a_start[j], q = a_start[j + 1] - 1 - (p - a_start[i]);

    if (q < begin || a_column[q] != i)
        q = find_entry(PASS_PATTERN(a), j, i);
    scalar value = a_value[p], image = conjugate(q >= 0 ? a_value[q] : ZERO);
    real gap = largest_part(value - image);

    if (gap == 0 || own[FOUND_NOT_HERMITIAN] >= rows - i)
        return q >= 0;
    real size = size_of_pair(PASS(a), i, j, value);
    bool is_excused = (largest_part(image) == 0 && seems_held(PASS(a), j)) ||
                      ((largest_part(value) == 0 || i == j) && seems_held(PASS(a), i));

    own[FOUND_HELD_COLUMNS] |= is_excused && i != j;
    own[FOUND_INEXACT] |= is_excused || gap > ROUNDING * size;
    if (!is_excused && !(gap <= NEARLY * size))
        own[FOUND_NOT_HERMITIAN] = rows - i;
    return q >= 0;
}

/* One of `lanes` shares of row i. Compares only the lower triangle with its image, unless `both`. That is enough if no
 * entry is left unpaired. */
INLINE void compare_row(int rows, MATRIX(a), int first, int last, bool both, int i, int lane, int lanes,
                        int own[FOUND_COUNT])
{
    EACH_IN_ROW (p, a_start, i, lane, lanes) {
        int j = a_column[p];
        bool has_mirror = (j < i || (COMPLEX && j == i) || both) && is_present(a_start, first, last, j) &&
                          compare_entry(rows, PASS(a), i, j, p, own);

        own[FOUND_UNPAIRED] += (j > i) - (j < i && has_mirror);
    }
}

KERNEL weigh_by_diagonal(ROW_MAP, int rows, MATRIX(a), int first, int last, int both, global real *restrict weight,
                         global int *restrict lower_end, global int *found, global int *restrict long_rows)
{
    local int shared[FOUND_COUNT];
    int i = mapped_row(PASS_ROW_MAP, a_start), own[FOUND_COUNT] = {0};

    if (!both)
        list_long_row(PASS_ROW_MAP, i, found, long_rows);
    if (i >= 0)
        compare_row(rows, PASS(a), first, last, both, i, lanes_lane(shift), 1 << shift, own);
    if (i >= 0 && lanes_lane(shift) == 0) {
        int begin = a_start[i], end = lower_bound(a_column, begin, a_start[i + 1], i + 1);
        bool stored = end > begin && a_column[end - 1] == i;
        real diagonal = stored ? real_part(a_value[end - 1]) : 0;

        lower_end[i] = end;
        weight[i] = diagonal != 0 ? 1 / sqrt(fabs(diagonal)) : 0;
        own[FOUND_LONGEST] = a_start[i + 1] - begin;
        own[FOUND_MISSING_DIAGONALS] = !stored;
        own[FOUND_ZERO_DIAGONAL] = diagonal == 0;
        if (!is_held(PASS(a), i, INT_MAX)) {
            own[FOUND_NOT_POSITIVE] = diagonal > 0 ? 0 : rows - i;
            own[FOUND_NOT_NEGATIVE] = diagonal < 0 ? 0 : rows - i;
        } else if (is_present(a_start, first, last, i)) {
            own[FOUND_HELD_POSITIVE] = diagonal > 0 ? rows - i : 0;
            own[FOUND_HELD_NEGATIVE] = diagonal < 0 ? rows - i : 0;
            own[FOUND_INEXACT] |= diagonal == 0;
        }
    }
    record(own, shared, found);
}

/* Whether diagonal entry p is what rounding left of a zero: negligible beside a neighbour a_ij, and with
 * |a_ii a_jj| negligible beside |a_ij a_ji|, which no scaling of rows or columns can bring about. */
INLINE bool is_negligible(MATRIX(a), int i, int p)
{
    real diagonal = largest_part(a_value[p]);
    bool found = false;

    for (int q = max(p - NEIGHBOURS, a_start[i]); q < a_start[i + 1] && q - p <= NEIGHBOURS; q++) {
        real entry = largest_part(a_value[q]);

        if (diagonal < ROUNDING * entry)
            found |= diagonal / entry * largest_part(entry_of(PASS(a), a_column[q], a_column[q])) <
                     ROUNDING * largest_part(entry_of(PASS(a), a_column[q], i));
    }
    return found;
}

/* The baselines, on the pattern of the diagonal. */
KERNEL invert_diagonal(int rows, MATRIX(a), int identity, global scalar *restrict value)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int p = identity ? -1 : find_entry(PASS_PATTERN(a), i, i);
    scalar inverse = p < 0 || is_negligible(PASS(a), i, p) ? ONE : reciprocal(a_value[p]);

    value[i] = is_finite(inverse) ? inverse : ONE;
}

/* used[j] = 1 where column j of m has a nonzero; `used` starts as zeros. A work-item an entry. */
KERNEL mark_columns(int entries, MATRIX(m), global int *used)
{
    size_t p = get_global_id(0);

    if (p < entries && largest_part(m_value[p]) > 0)
        atomic_or(&used[m_column[p]], 1);
}

/* Counts in the place after the marks. */
KERNEL count_unused(int rows, global int *used)
{
    size_t j = get_global_id(0);

    if (j < rows && !used[j])
        atomic_inc(&used[rows]);
}
