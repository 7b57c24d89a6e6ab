/* Transposing, permuting and scaling.
 *
 * Computes  the transpose in four steps: count the columns, scatter the entries to them in whatever order the atomics
 *           give, sort the long rows, and place each entry by its rank. The result does not depend on that order.
 * Mapping   a work-item an entry, or 2^shift work-items a row (see long_rows.cl). Rows past LONGEST_RANKED are
 *           sorted by merging, a work-group for each GROUP of their entries
 * Twin      csr_transpose in src/sparse/csr.c, and src/sparse/scaling.h
 */
#include "common/long_rows.cl"
#include "common/scalar.cl"

KERNEL count_columns(int entries, global const int *restrict column, global int *length, global int *restrict arrival)
{
    size_t p = get_global_id(0);

    if (p < entries)
        arrival[p] = atomic_inc(&length[column[p]]);
}

/* An unsorted entry has its column in the transpose in the high half, and its position in a in the low. */
KERNEL scatter_to_columns(int rows, int shift, PATTERN(a), global const int *restrict arrival,
                          global const int *restrict start, global long *restrict unsorted)
{
    long i = lanes_row(shift);

    if (is_short_row(a_start, rows, i))
        LANES_EACH (p, a_start, i, shift)
            unsorted[start[a_column[p]] + arrival[p]] = i << 32 | p;
    EACH_LONG_ROW (row, a_start, rows, shift)
        GROUP_EACH (p, a_start, row)
            unsorted[start[a_column[p]] + arrival[p]] = row << 32 | p;
}

/* GROUP entries of a long row, from its entry `first`. The first int of a list of them is its length. */
struct piece {
    int row, first;
};

KERNEL list_pieces(int rows, global const int *restrict start, global struct piece *pieces)
{
    size_t i = get_global_id(0);
    int length = i < rows ? start[i + 1] - start[i] : 0;

    if (length <= LONGEST_RANKED)
        return;
    int count = (length - 1) / GROUP + 1, first = atomic_add((global int *)pieces, count) + 1;

    for (int k = 0; k < count; k++) {
        pieces[first + k].row = i;
        pieces[first + k].first = k * GROUP;
    }
}

/* Sorts each run of `run` entries. Unless it is the first pass, the halves of a run are sorted, and an entry's rank is
 * its place in its own half plus a binary search in the other. */
KERNEL merge_runs(global const struct piece *restrict pieces, global const int *restrict start, long run, int is_first,
                  global const long *restrict from, global long *restrict to)
{
    struct piece piece = pieces[get_group_id(0) + 1];
    long length = start[piece.row + 1] - start[piece.row], k = (long)piece.first + get_local_id(0);

    if (k >= length)
        return;
    global const long *row = from + start[piece.row];
    long entry = row[k], top = k & -run, middle = min(top + run / 2, length), end = min(top + run, length), place = top;

    if (is_first) {
        for (long other = top; other < end; other++)
            place += row[other] < entry;
    } else {
        long low = k < middle ? middle : top, high = k < middle ? end : middle;

        while (low < high)
            if (row[(low + high) / 2] < entry)
                low = (low + high) / 2 + 1;
            else
                high = (low + high) / 2;
        place = k + low - middle;
    }
    to[start[piece.row] + place] = entry;
}

#define TRANSPOSE                                                                                                      \
    global const long *restrict unsorted, global const scalar *restrict a_value, global const int *restrict start,     \
        global int *restrict column, global scalar *restrict value, global int *restrict source
#define PASS_TRANSPOSE unsorted, a_value, start, column, value, source

/* Entry p of the row [first, last). */
INLINE void place_entry(TRANSPOSE, int first, int last, int p)
{
    long entry = unsorted[p];
    int place = p;

    if (last - first <= LONGEST_RANKED) {
        place = first;
        for (int q = first; q < last; q++)
            place += unsorted[q] < entry;
    }
    column[place] = entry >> 32;
    source[place] = (int)entry;
    if (value)
        value[place] = a_value[(int)entry];
}

KERNEL place_in_order(int rows, int shift, TRANSPOSE)
{
    long i = lanes_row(shift);

    if (is_short_row(start, rows, i))
        LANES_EACH (p, start, i, shift)
            place_entry(PASS_TRANSPOSE, start[i], start[i + 1], p);
    EACH_LONG_ROW (row, start, rows, shift)
        GROUP_EACH (p, start, row)
            place_entry(PASS_TRANSPOSE, start[row], start[row + 1], p);
}

/* Without `source`, leaves the lengths in `start`. */
KERNEL permute_rows(int rows, global const int *restrict row_of, PATTERN(a), global int *start, global int *column,
                    global int *source)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int first = a_start[row_of[i]], length = a_start[row_of[i] + 1] - first;

    if (!source) {
        start[i] = length;
        return;
    }
    for (int k = 0; k < length; k++) {
        column[start[i] + k] = a_column[first + k];
        source[start[i] + k] = first + k;
    }
}

KERNEL gather_values(int entries, global const int *restrict source, global const scalar *restrict from,
                     global scalar *restrict to)
{
    size_t p = get_global_id(0);

    if (p < entries)
        to[p] = from[source[p]];
}

/* One for each part: given a vector and a single exponent, Oclgrind's ldexp scales only the first part rightly. */
#if COMPLEX
typedef int2 exponents;
#else
typedef int exponents;
#endif

/* The factors' mantissas and exponents are applied apart, so that only the result can leave the range. Oclgrind
 * cannot follow frexp. */
KERNEL scale_values(int rows, int shift, MATRIX(a), global const real *restrict row_scale,
                    global const real *restrict column_scale, global scalar *restrict value)
{
    long i = lanes_row(shift);

    if (i >= rows)
        return;
    real by_row = row_scale ? row_scale[i] : 1;
    int row_exponent = ilogb(by_row) + 1;
    real row_mantissa = ldexp(by_row, -row_exponent);

    LANES_EACH (p, a_start, i, shift) {
        int column_exponent = ilogb(column_scale[a_column[p]]) + 1;
        real mantissa = row_mantissa * ldexp(column_scale[a_column[p]], -column_exponent);
        exponents exponent = row_exponent + column_exponent;

        value[p] = clamp(ldexp(a_value[p] * mantissa, exponent), -REAL_MAX, REAL_MAX);
    }
}
