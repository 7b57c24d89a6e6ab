/* A table of products of the long rows of A, so that no local problem need read one in full.
 *
 * Computes  a_i a_j^H of the weighted rows, in twice the precision: for each pair of the longest rows that meet in a
 *           row of M, and for each dense row with itself. See slot_of_pair.
 * Mapping   a work-item a row or a pair to list them, in any order; then LANES work-items a product
 * Twin      none: the reference reads the rows
 */
#include "common/lanes.cl"
#include "inverse/inner_products.cl"

enum { PAIRS, PLACED_FOR_PAIRS, PLACED_ALONE }; /* in `counts` */

struct pair {
    int i, j; /* j <= i */
};

/* counts[k] gets the rows of more than 2^k entries and at most twice that, but for the short ones. */
KERNEL count_lengths(int rows, global const int *restrict a_start, global int *counts)
{
    size_t i = get_global_id(0);

    if (i < rows && length_of(a_start, i) > SHORT_ROW)
        atomic_inc(&counts[31 - clz(length_of(a_start, i) - 1)]);
}

/* The `width` rows that may be in pairs get the first places, and the other dense rows the rest. */
KERNEL place_rows(int rows, global const int *restrict a_start, int longest_left_out, int width, global int *counts,
                  global int *restrict place, global int *restrict row_at, global struct pair *restrict pairs)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    if (length_of(a_start, i) > longest_left_out)
        row_at[place[i] = atomic_inc(&counts[PLACED_FOR_PAIRS])] = i;
    else if (is_dense(a_start, i))
        place[i] = width + atomic_inc(&counts[PLACED_ALONE]);
    if (is_dense(a_start, i))
        pairs[atomic_inc(&counts[PAIRS])] = (struct pair){i, i};
}

KERNEL mark_pairs(int rows, PATTERN(m), global const int *restrict a_start, PRODUCTS, global int *restrict wanted)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    for (int p = m_start[i], first = -1; p < m_start[i + 1]; p++) {
        if (length_of(a_start, m_column[p]) <= longest_left_out)
            continue;
        first = first < 0 ? p : first;
        for (int q = first; q < p; q++)
            if (length_of(a_start, m_column[q]) > longest_left_out)
                wanted[slot_of_pair(product_place, products_placed, m_column[p], m_column[q])] = true;
    }
}

KERNEL list_pairs(int width, global const int *restrict row_at, int products_placed, global const int *restrict wanted,
                  global int *counts, global struct pair *restrict pairs)
{
    size_t r = get_global_id(0);

    for (int c = 0; r < width && c < r; c++)
        if (wanted[slot_of_places(products_placed, r, c)])
            pairs[atomic_inc(&counts[PAIRS])] = (struct pair){max(row_at[r], row_at[c]), min(row_at[r], row_at[c])};
}

KERNEL_OF(LANES)
multiply_pairs(int first, global const struct pair *restrict pairs, MATRIX(a), global const real *restrict weight,
               global const int *restrict place, int placed, global scalar *restrict products)
{
    struct pair pair = pairs[first + get_group_id(0)];
    struct double_double sum = product_of_rows(PASS(a), weight, pair.i, pair.j, LANE, LANES);
#if LANES > 1
    local scalar high[LANES], low[LANES];

    for (int rest = LANES / 2; rest > 0; rest /= 2) {
        if (LANE >= rest && LANE < 2 * rest) {
            high[LANE] = sum.high;
            low[LANE] = sum.low;
        }
        synchronise();
        if (LANE < rest)
            sum = dd_rounded(dd_add(sum, dd_of(high[LANE + rest], low[LANE + rest])));
    }
#endif
    if (LANE == 0) {
        int slot = slot_of_pair(place, placed, pair.i, pair.j);

        products[2 * slot] = sum.high;
        products[2 * slot + 1] = sum.low;
    }
}
