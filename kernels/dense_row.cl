/* Sums over dense rows.
 *
 * The squared norm of a dense row, less that of a few entries, would cancel in working precision. So those sums are
 * kept as a pair (high, low), and each term is rounded the same way when it is added and when it is removed.
 */
#include "scalar.cl"

/* An explicit fma cannot be fused with the addition that follows. */
INLINE real rounded_square(scalar z)
{
#if COMPLEX
    return fma(z.x, z.x, fma(z.y, z.y, (real)REAL_MIN));
#else
    return fma(z, z, (real)REAL_MIN);
#endif
}

INLINE real_pair add_twice_precise(real_pair sum, real term)
{
    real high = sum.x + term, taken = high - sum.x, low = sum.y + ((sum.x - (high - taken)) + (term - taken));
    real rounded = high + low;

    return (real_pair)(rounded, low - (rounded - high));
}

/* a_i a_j^H of the weighted rows. Its error does not grow with their length, and its time follows the shorter. */
INLINE scalar product_of_rows(MATRIX(a), global const real *weight, int i, int j)
{
    bool exchanged = a_start[i + 1] - a_start[i] > a_start[j + 1] - a_start[j];
    int shorter = exchanged ? j : i, longer = exchanged ? i : j, q = a_start[longer], end = a_start[longer + 1];
    scalar sum = ZERO, lost = ZERO;

    for (int p = a_start[shorter]; p < a_start[shorter + 1] && q < end; p++) {
        q = a_column[q] < a_column[p] ? lower_bound(a_column, q + 1, end, a_column[p]) : q;
        if (q == end || a_column[q] != a_column[p])
            continue;
        scalar term = multiply_add(a_value[p] * weight[shorter], conjugate(a_value[q++] * weight[longer]), lost);
        scalar next = sum + term;

        lost = term - (next - sum);
        sum = next;
    }
    return exchanged ? conjugate(sum) : sum;
}
