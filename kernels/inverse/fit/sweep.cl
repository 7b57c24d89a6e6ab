/* The sweep of guard.cl by one work-item. The includer defines the loops: EACH, unrolled or not, and ALONG_ROW, which
 * may run on to a multiple of 4. */
#include "inverse/fit/guard.cl"

/* Rows and columns from n up to `last` are zero, and h is row `last`. A Hermitian array has only its lower triangle. */
INLINE struct evidence sweep(scalar h[ORDER][ORDER], int n, int last)
{
    struct evidence evidence = {0, 0, 0};
    scalar u[ORDER], v[ORDER];

    ALONG_ROW(c, last + 1)
    v[c] = ZERO;
    EACH (k, 0, last) {
        scalar pivot = k < n ? h[k][k] : ONE;
        scalar inverse = HERMITIAN ? from_real(1 / real_part(pivot)) : reciprocal(pivot);
        real below = 0, right = 0;

        note_pivot(&evidence, pivot);
        EACH (r, 0, last + 1) {
            u[r] = HERMITIAN && r < k ? conjugate(h[k][r]) : h[r][k];
            v[r] = HERMITIAN ? conjugate(u[r]) : h[k][r];
        }
        u[k] = v[k] = (HERMITIAN ? from_real(real_part(pivot)) : pivot) - ONE;
        EACH (r, 0, last + 1) {
            scalar factor = -multiply(u[r], inverse);

            ALONG_ROW(c, (HERMITIAN ? r + 1 : last))
            h[r][c] = multiply_add(factor, v[c], h[r][c]);
            below += r > k && r < last ? square(factor) : 0;
            right += r > k && r < last ? square(v[r]) : 0;
        }
        evidence.corner += HERMITIAN ? 0 : below * right;
    }
    return evidence;
}

/* Solves for row i, whose entries have the weights w, and writes it or passes it on. */
INLINE void solve(FIT, int i, scalar h[ORDER][ORDER], const real w[ORDER], int n, int last)
{
    if (METHOD == SPAI)
        h[last][last] = ONE;
    struct evidence evidence = sweep(h, n, last);

    EACH (r, 0, last) {
        if (r < n) {
            EACH (c, (HERMITIAN ? r : 0), (HERMITIAN ? r + 1 : last))
                note_inverse(&evidence, h[r][c], r == c);
            note_solution(&evidence, h[last][r], w[r]);
        }
    }
    if (HERMITIAN)
        evidence.corner = real_part(h[last][last]);
    if (is_trusted(evidence)) {
        global scalar *row = m_value + m_start[i];
        real factor = factor_of(evidence);

        EACH (c, 0, last)
            if (c < n)
                row[c] = h[last][c] * (factor * w[c]);
    }
    conclude(PASS_FIT, i, evidence);
}
