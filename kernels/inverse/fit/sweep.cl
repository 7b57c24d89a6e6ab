/* The sweep of guard.cl by one work-item. The includer defines the loops: EACH, unrolled or not, and ALONG_ROW, which
 * may run on to a multiple of 4. */
#include "inverse/fit/guard.cl"

#ifndef ARRAY_SPACE
#define ARRAY_SPACE private
#endif

/* A row of M, or the last of a supernode, with n unknowns. Its h is row `last` of the array, and the first `pivots` are
 * swept; those from n on are zero. */
struct unknowns {
    int i, size, n, pivots, last;
};

/* A Hermitian array has only its lower triangle. */
INLINE struct evidence sweep(FIT, struct unknowns row, ARRAY_SPACE scalar h[ORDER][ORDER], const real w[ORDER])
{
    int n = row.n, pivots = row.pivots, last = row.last;
    struct evidence evidence = {0, 0, 0};
    scalar u[ORDER], v[ORDER];

    ALONG_ROW(c, last + 1)
    v[c] = ZERO;
    EACH (k, 0, pivots) {
        scalar pivot = k < n ? h[k][k] : ONE;
        scalar inverse = HERMITIAN ? from_real(1 / real_part(pivot)) : reciprocal(pivot);
        real below = 0, right = 0;

        note_pivot(&evidence, pivot);
        if (METHOD == FSAI && row.size > 1 && n - k < row.size)
            EACH (c, 0, k + 1)
                m_value[m_start[row.i - (n - k)] + c] = entry_before_pivot(h[k][c], real_part(pivot), c == k, w[c]);
        EACH (r, 0, last + 1) {
            u[r] = HERMITIAN && r < k ? conjugate(h[k][r]) : h[r][k];
            v[r] = HERMITIAN ? conjugate(u[r]) : h[k][r];
        }
        u[k] = v[k] = (HERMITIAN ? from_real(real_part(pivot)) : pivot) - ONE;
        EACH (r, 0, last + 1) {
            scalar factor = -multiply(u[r], inverse);

            ALONG_ROW(c, (HERMITIAN ? r + 1 : pivots))
            h[r][c] = multiply_add(factor, v[c], h[r][c]);
            below += r > k && r < pivots ? square(factor) : 0;
            right += r > k && r < pivots ? square(v[r]) : 0;
        }
        evidence.corner += HERMITIAN ? 0 : below * right;
    }
    return evidence;
}

/* Solves for the rows, whose entries have the weights w, and writes them or passes them on. */
INLINE void solve(FIT, struct unknowns row, ARRAY_SPACE scalar h[ORDER][ORDER], const real w[ORDER])
{
    int last = row.last, sides = METHOD == FSAI ? 1 : row.size;

    EACH (s, 0, (METHOD == SPAI ? sides : 0))
        h[last - s][last - s] = ONE;
    struct evidence evidence = sweep(PASS_FIT, row, h, w);

    EACH (r, 0, row.pivots) {
        if (r < row.n) {
            EACH (c, (HERMITIAN ? r : 0), (HERMITIAN ? r + 1 : row.pivots))
                note_inverse(&evidence, h[r][c], r == c);
            EACH (s, 0, sides)
                note_solution(&evidence, h[last - s][r], w[r]);
        }
    }
    EACH (s, 0, (METHOD == SPAI ? sides : 0))
        note_residual(&evidence, real_part(h[last - s][last - s]), sides);
    if (METHOD == FSAI)
        evidence.corner = real_part(h[last][last]);
    if (is_trusted(evidence))
        EACH (s, 0, sides) {
            global scalar *values = m_value + m_start[row.i - s];
            real factor = factor_of(evidence);

            EACH (c, 0, row.pivots)
                if (c < row.n)
                    values[c] = h[last - s][c] * (factor * w[c]);
        }
    conclude(PASS_FIT, row.i, row.size, evidence);
}
