/* The squared norm of a dense row, less that of a few entries. The difference would cancel in working precision, so the
 * sums are kept as a pair (high, low), and each term is rounded the same way when it is added and when it is removed.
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
