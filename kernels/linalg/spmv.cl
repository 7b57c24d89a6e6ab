/* What the SpMV kernels share.
 *
 * Each computes y = alpha A x + beta z, with the imaginary parts of A times `turn`; and the parts of w^H y and y^H y.
 * Without w, both are y^H y. It does nothing once *halt is set.
 */
#include "linalg/stored.cl"
#include "linalg/sums.cl"

/* Loads that a work-item has in flight at once. */
#define BURST 4

#define OPERANDS                                                                                                       \
    real alpha, real beta, real turn, global const scalar *restrict x, global scalar *y, global const scalar *z,       \
        global const scalar *restrict w, global sum_pair *restrict parts, global const int *restrict halt

INLINE scalar add_entry(scalar sum, stored a, real turn, scalar x)
{
#if STORED_COMPLEX
    return multiply_add((scalar)((real)a.x, turn * (real)a.y), x, sum);
#else
    return (real)a * x + sum;
#endif
}

#define RESULT alpha, beta, y, z, w

INLINE sum_pair finish_row(sum_pair sums, size_t i, scalar sum, real alpha, real beta, global scalar *y,
                           global const scalar *z, global const scalar *w)
{
    scalar value = z ? alpha * sum + beta * z[i] : alpha * sum;

    y[i] = value;
    return add_terms(sums, w ? w[i] : value, value);
}
