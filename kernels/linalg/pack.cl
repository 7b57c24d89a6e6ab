/* Copies of a matrix that are quicker to multiply by.
 *
 * Computes  the slices of src/linalg/pack.h, or the values alone, in the stored type; sets *lost if that type's range
 *           does not hold a value
 * Mapping   a work-item a slice, 2^shift work-items a row, or a work-item an entry
 */
#include "linalg/stored.cl"

INLINE stored to_stored(scalar a, global int *lost)
{
#if STORED_SINGLE && !SINGLE
    if (largest_part(a) > FLT_MAX || (largest_part(a) < FLT_MIN && largest_part(a) > 0))
        *lost = 1;
#endif
#if COMPLEX && STORED_SINGLE
    return convert_float2(a);
#else
    return a;
#endif
}

KERNEL narrow_values(int entries, global const scalar *restrict from, global stored *restrict to, global int *lost)
{
    size_t p = get_global_id(0);

    if (p < entries)
        to[p] = to_stored(from[p], lost);
}

/* A slice's leader is its first longest row. */
KERNEL find_leaders(int rows, global const int *restrict a_start, global int *restrict width,
                    global int *restrict leader, global int *restrict is_scattered)
{
    long slice = get_global_id(0), top = slice * HEIGHT;
    int longest = -1, found = 0;

    if (top >= rows)
        return;
    for (long i = top; i < min(top + HEIGHT, (long)rows); i++)
        if (a_start[i + 1] - a_start[i] > longest) {
            longest = a_start[i + 1] - a_start[i];
            found = i;
        }
    width[slice] = longest;
    leader[slice] = found;
    is_scattered[slice] = 0;
}

/* The position of entry (i, j), or -1; it is looked for first at `guess` within the row. */
INLINE int find_near(PATTERN(a), int i, long j, int guess)
{
    if (guess < a_start[i + 1] - a_start[i] && a_column[a_start[i] + guess] == j)
        return a_start[i] + guess;
    return j < 0 || j >= NO_COLUMN ? -1 : find_entry(PASS_PATTERN(a), i, j);
}

/* A slice is scattered if one of its entries lies on a diagonal that its leader lacks. */
KERNEL find_scattered(int rows, int shift, PATTERN(a), global const int *restrict leader, global int *is_scattered)
{
    long i = lanes_row(shift);

    if (i >= rows)
        return;
    int lead = leader[i / HEIGHT];
    bool strays = false;

    LANES_EACH (p, a_start, i, shift)
        strays = strays || find_near(PASS_PATTERN(a), lead, a_column[p] - i + lead, p - a_start[i]) < 0;
    if (strays)
        is_scattered[i / HEIGHT] = 1;
}

/* Runs over whole slices, so that the rows past the last are zero too. */
KERNEL fill_slices(int rows, int shift, MATRIX(a), global const int *restrict leader,
                   global const int *restrict is_scattered, global const int *restrict start,
                   global int *restrict offset, global int *restrict column, global stored *restrict value,
                   global int *lost)
{
    size_t i = lanes_row(shift), slice = i / HEIGHT;

    if (slice * HEIGHT >= rows)
        return;
    int lead = leader[slice], length = i < rows ? a_start[i + 1] - a_start[i] : 0;

    LANES_EACH (slot, start, slice, shift) {
        int k = slot - start[slice], lead_column = a_column[a_start[lead] + k], p = -1;
        size_t place = (size_t)slot * HEIGHT + i % HEIGHT;

        if (is_scattered[slice]) {
            p = k < length ? a_start[i] + k : -1;
            column[place] = p < 0 ? lead_column : a_column[p];
        } else if (length > 0) {
            p = find_near(PASS_PATTERN(a), i, lead_column - lead + (long)i, k);
        }
        value[place] = to_stored(p < 0 ? ZERO : a_value[p], lost);
        if (i == lead)
            offset[slot] = is_scattered[slice] ? SCATTERED : lead_column - lead;
    }
}
