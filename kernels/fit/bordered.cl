/* Short rows of spai that meet several dense rows of A, in a time that does not grow with those rows.
 *
 * Computes  the common form of guard.cl. The survey has the product of any two dense rows; in every other product, the
 *           entries of the shorter row are looked up in the longer.
 * Mapping   a work-item a row, with the array in private memory
 * Limits    fewer than ORDER unknowns; at most MOST_DENSE_ROWS dense rows in A
 * Twin      src/reference/spai.c
 */
#define EACH(k, from, to) for (int k = (from); k < (to); k++)
#define ALONG_ROW(c, to) EACH (c, 0, to)
#include "dense_row.cl"
#include "fit/sweep.cl"

/* The place of row j among the dense rows, or -1. */
INLINE int place_among_dense(PATTERN(a), global const int *dense_rows, int j)
{
    if (a_start[j + 1] - a_start[j] > DENSE_ROW)
        EACH (k, 0, dense_rows[0])
            if (dense_rows[1 + k] == j)
                return k;
    return -1;
}

KERNEL_OF(THREADS) fit(FIT, global const int *restrict dense_rows, global const scalar *restrict dense_products)
{
    if (get_global_id(0) >= count)
        return;
    int i = row_in_slot(PASS_FIT, get_global_id(0)), n = m_start[i + 1] - m_start[i], place[ORDER];
    global const int *j = m_column + m_start[i];
    real w[ORDER];
    scalar h[ORDER][ORDER];

    EACH (r, 0, n) {
        w[r] = weight[j[r]];
        place[r] = place_among_dense(PASS_PATTERN(a), dense_rows, j[r]);
        h[n][r] = conjugate(entry_of(PASS(a), j[r], i)) * w[r];
        EACH (c, 0, r + 1)
            h[r][c] = place[r] >= 0 && place[c] >= 0 ? dense_products[place[r] * dense_rows[0] + place[c]]
                                                     : product_of_rows(PASS(a), weight, j[r], j[c]);
    }
    h[n][n] = ZERO;
    solve(PASS_FIT, i, h, w, n, n);
}
