/* Medium rows of M on a CPU, where the best team is one work-item with its own cache.
 *
 * Computes  the common form of guard.cl
 * Mapping   a work-item a row, with the array in private memory; entries are matched by merging sorted rows
 * Limits    fewer than ORDER unknowns
 * Twin      src/reference/
 */
#define EACH(k, from, to) for (int k = (from); k < (to); k++)
#include "fit/sweep.cl"

/* Each column of A(J,:) adds the products of its few entries. */
INLINE void gather_gram(FIT, int i, global const int *j, const real *w, int n, scalar h[ORDER][ORDER])
{
    int cursor[ORDER], head[ORDER], hit[ORDER];
    scalar value[ORDER];

    EACH (r, 0, n) {
        cursor[r] = a_start[j[r]];
        head[r] = cursor[r] < a_start[j[r] + 1] ? a_column[cursor[r]] : NO_COLUMN;
    }
    for (;;) {
        int column = NO_COLUMN, hits = 0;

        EACH (r, 0, n)
            column = min(column, head[r]);
        if (column == NO_COLUMN)
            break;
        EACH (r, 0, n) {
            hit[hits] = r;
            hits += head[r] == column;
        }
        EACH (x, 0, hits) {
            int r = hit[x];

            value[x] = a_value[cursor[r]++] * w[r];
            head[r] = cursor[r] < a_start[j[r] + 1] ? a_column[cursor[r]] : NO_COLUMN;
            EACH (y, 0, x + 1)
                h[r][hit[y]] = multiply_add(value[x], conjugate(value[y]), h[r][hit[y]]);
            if (column == i)
                h[n][r] = conjugate(value[x]);
        }
    }
}

INLINE void gather_square(FIT, int i, global const int *j, const real *w, int n, scalar h[ORDER][ORDER])
{
    int entries = n + (METHOD == FSAI);

    EACH (r, 0, entries) {
        for (int p = a_start[j[r]], end = end_of_row(PASS_FIT, j[r]), c = 0; p < end && c < entries;) {
            int column = a_column[p], wanted = j[c];

            if (column == wanted)
                h[r][c] = METHOD == FSAI ? a_value[p] * (sign * w[r]) * w[c] : a_value[p] * w[r];
            p += column <= wanted;
            c += column >= wanted;
        }
        if (METHOD == ISAI)
            h[n][r] = from_real(j[r] == i);
    }
}

KERNEL_OF(1) fit(FIT)
{
    int i = row_in_slot(PASS_FIT, get_global_id(0)), entries = m_start[i + 1] - m_start[i];
    int n = entries - (METHOD == FSAI);
    global const int *j = m_column + m_start[i];
    real w[ORDER];
    scalar h[ORDER][ORDER];

    EACH (r, 0, n + 1) {
        w[r] = r < entries ? weight[j[r]] : 0;
        EACH (c, 0, (HERMITIAN ? r + 1 : n + 1))
            h[r][c] = ZERO;
    }
    if (METHOD == SPAI)
        gather_gram(PASS_FIT, i, j, w, n, h);
    else
        gather_square(PASS_FIT, i, j, w, n, h);
    solve(PASS_FIT, i, h, w, n, n);
}
