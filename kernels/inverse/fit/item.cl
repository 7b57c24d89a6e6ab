/* Short rows of M, in registers.
 *
 * Computes  the common form of guard.cl
 * Mapping   a work-item a row; entries are matched by comparing every pair of columns, so no index is a variable
 * Limits    fewer than ORDER unknowns; for spai, rows of A shorter than ORDER too
 * Twin      src/reference/
 */
#define EACH UNROLLED
#define ALONG_ROW(c, to) UNROLLED (c, 0, to)
#define LANES 1
#include "common/vendor.cl"
#include "inverse/fit/sweep.cl"

enum { LAST = ORDER - 1, ENTRIES = METHOD == FSAI ? ORDER : LAST };

/* j[r] is -1 for a row that the problem lacks. */
INLINE void gather_gram(FIT, int i, const int j[ORDER], const real w[ORDER], scalar h[ORDER][ORDER])
{
    int key[LAST][LAST];
    scalar value[LAST][LAST];

    UNROLLED (r, 0, LAST) {
        int begin = j[r] < 0 ? 0 : a_start[j[r]], length = j[r] < 0 ? 0 : a_start[j[r] + 1] - begin;

        UNROLLED (q, 0, LAST) {
            int column = q < length ? a_column[begin + q] : -1;

            key[r][q] = key_of(column);
            value[r][q] = q < length ? a_value[begin + q] * w[r] : ZERO;
            if (column == i)
                h[LAST][r] = conjugate(value[r][q]);
        }
        h[r][r] = from_real(w[r] > 0);
        UNROLLED (c, 0, r) {
            UNROLLED (q, 0, LAST) {
                scalar met = ZERO;

                UNROLLED (s, 0, LAST)
                    met = pick(met, key[r][q], key[c][s], value[c][s]);
                h[r][c] = multiply_add(value[r][q], conjugate(met), h[r][c]);
            }
            h[r][c] *= (real)(1 / PICKED);
        }
    }
}

INLINE void place(scalar h[ORDER][ORDER], const int j[ORDER], int r, int column, scalar value)
{
    UNROLLED (c, 0, (HERMITIAN ? r + 1 : LAST))
        h[r][c] = column == j[c] ? value : h[r][c];
}

/* The first entries of every row are read with no loop between them, so that the reads overlap. */
INLINE void gather_square(FIT, int i, const int j[ORDER], const real w[ORDER], scalar h[ORDER][ORDER])
{
    int2 span[ENTRIES];

    UNROLLED (r, 0, ENTRIES) {
        span[r] = j[r] < 0 ? (int2)0 : (int2)(a_start[j[r]], end_of_row(PASS_FIT, j[r]));
        UNROLLED (q, 0, ENTRIES) {
            bool inside = q < span[r].y - span[r].x;

            place(h, j, r, inside ? a_column[span[r].x + q] : NO_COLUMN, inside ? a_value[span[r].x + q] : ZERO);
        }
    }
    UNROLLED (r, 0, ENTRIES) {
#pragma unroll 1
        for (int q = ENTRIES; q < span[r].y - span[r].x; q++)
            place(h, j, r, a_column[span[r].x + q], a_value[span[r].x + q]);
        UNROLLED (c, 0, (HERMITIAN ? r + 1 : LAST))
            h[r][c] = METHOD == FSAI ? h[r][c] * (sign * w[r]) * w[c] : h[r][c] * w[r];
        if (METHOD == ISAI)
            h[LAST][r] = from_real(j[r] == i);
    }
}

KERNEL_OF(THREADS) fit(FIT)
{
    if (get_global_id(0) >= count)
        return;
    int i = row_in_slot(PASS_FIT, get_global_id(0)), begin = m_start[i], n = m_start[i + 1] - begin - (METHOD == FSAI);
    int j[ORDER];
    real w[ORDER];
    scalar h[ORDER][ORDER];

    UNROLLED (r, 0, ORDER) {
        j[r] = r == LAST ? i : r < n ? m_column[begin + r] : -1;
        w[r] = j[r] < 0 ? 0 : weight[j[r]];
        UNROLLED (c, 0, ORDER)
            h[r][c] = ZERO;
    }
    if (METHOD == SPAI)
        gather_gram(PASS_FIT, i, j, w, h);
    else
        gather_square(PASS_FIT, i, j, w, h);
    solve(PASS_FIT, (struct unknowns){i, 1, n, LAST, LAST}, h, w);
}
