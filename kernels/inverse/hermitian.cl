/* The Hermitian part H of a nearly Hermitian A, which is what fsai fits.
 *
 * Computes  h_ij = (a_ij + conj a_ji) / 2, or 0 unless both are stored. A held row has no nonzero off its diagonal. It
 *           is decoupled: its column is zero, and h_ii = sign |a_ii|, or sign for an empty row. A pair that is not
 *           nearly Hermitian stays as it is. H has the pattern of A, and the whole diagonal.
 * Mapping   a work-item a row; to fill H, 2^shift work-items a row: see long_rows.cl
 * Limits    an empty row outside [first, last) stands for a row that the caller does not have, and stays empty
 * Twin      src/reference/hermitian.c
 */
#include "common/long_rows.cl"
#include "common/scalar.cl"

#define ROUNDING (BY_PRECISION(256.0, 8.0) * EPSILON)
#define NEARLY BY_PRECISION(1.0001e-6, 1.5e-6)

INLINE bool is_present(global const int *start, int first, int last, int i)
{
    return (i >= first && i < last) || start[i] < start[i + 1];
}

/* Going by the first `most` entries of the row. */
INLINE bool is_held(MATRIX(a), int i, int most)
{
    int p = a_start[i], end = p + min(a_start[i + 1] - p, most);

    while (p < end && (a_column[p] == i || largest_part(a_value[p]) == 0))
        p++;
    return p == end;
}

/* This is asked for each entry of a column, so it reads a long row of zeros only in part. */
INLINE bool seems_held(MATRIX(a), int i)
{
    return is_held(PASS(a), i, 256);
}

/* What the gap between a_ij and its mirror image is measured by. */
INLINE real size_of_pair(MATRIX(a), int i, int j, scalar value)
{
    return fmax(largest_part(value),
                sqrt(largest_part(entry_of(PASS(a), i, i))) * sqrt(largest_part(entry_of(PASS(a), j, j))));
}

/* Leaves the lengths of H's rows in `start`, unless that is null. */
KERNEL mark_held(int rows, MATRIX(a), int first, int last, global int *restrict held, global int *restrict start)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    held[i] = is_present(a_start, first, last, i) && is_held(PASS(a), i, INT_MAX);
    if (start)
        start[i] = a_start[i + 1] - a_start[i] +
                   (is_present(a_start, first, last, i) && find_entry(PASS_PATTERN(a), i, i) < 0);
}

#define PART                                                                                                           \
    MATRIX(a), global const int *restrict held, real sign, global const int *restrict start, global int *column,       \
        global scalar *restrict value
#define PASS_PART PASS(a), held, sign, start, column, value

INLINE scalar entry_of_part(PART, int i, int j, scalar entry)
{
    if (held[i] && i == j)
        return from_real(sign * (largest_part(entry) > 0 ? magnitude(entry) : 1));
    if (held[i] || held[j])
        return ZERO;
    if (a_start[j] == a_start[j + 1])
        return entry;
    int q = find_entry(PASS_PATTERN(a), j, i);
    scalar image = q < 0 ? ZERO : conjugate(a_value[q]);

    if (largest_part(entry - image) > NEARLY * size_of_pair(PASS(a), i, j, entry))
        return entry;
    return q < 0 ? ZERO : entry / 2 + image / 2;
}

/* One of `lanes` shares of row i. `column` is null where H has its columns already. */
INLINE void fill_row(PART, int i, int lane, int lanes)
{
    int length = a_start[i + 1] - a_start[i];
    int added =
        start[i + 1] - start[i] > length ? lower_bound(a_column, a_start[i], a_start[i + 1], i) - a_start[i] : length;

    EACH_IN_ROW (p, start, i, lane, lanes) {
        int k = p - start[i], from = a_start[i] + k - (k > added), j = k == added ? i : a_column[from];

        value[p] = entry_of_part(PASS_PART, i, j, k == added ? ZERO : a_value[from]);
        if (column)
            column[p] = j;
    }
}

KERNEL fill_part(int rows, int shift, PART)
{
    long i = lanes_row(shift);

    if (is_short_row(start, rows, i))
        fill_row(PASS_PART, i, lanes_lane(shift), 1 << shift);
    EACH_LONG_ROW (row, start, rows, shift)
        fill_row(PASS_PART, row, get_local_id(0), GROUP);
}
