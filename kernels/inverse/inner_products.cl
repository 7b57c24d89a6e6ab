/* Inner products of scalars and of rows of A, in twice the working precision. */
#include "common/scalar.cl"

#include "common/double_double.cl"

#define DD_ZERO dd_of(ZERO, ZERO)

/* The same sum, with a low part that is only the rounding error of the high one. */
INLINE struct double_double dd_rounded(struct double_double sum)
{
    return dd_add(dd_of(sum.high, ZERO), dd_of(sum.low, ZERO));
}

INLINE struct double_double dd_conjugate(struct double_double z)
{
    return dd_of(conjugate(z.high), conjugate(z.low));
}

/* sum + a conj(b) */
INLINE struct double_double dd_add_inner(struct double_double sum, scalar a, scalar b)
{
#if COMPLEX
    sum = dd_add_product(sum, (scalar)(a.y, -a.x), (scalar)(b.y));
#endif
    return dd_add_product(sum, a, (scalar)(real_part(b)));
}

/* The same for rounded sums. */
INLINE struct double_double dd_add_dd_inner(struct double_double sum, struct double_double a, struct double_double b)
{
    sum.low += multiply_add(a.high, conjugate(b.low), multiply(a.low, conjugate(b.high)));
    return dd_add_inner(sum, a.high, b.high);
}

/* -1 / z, for a real and rounded z: one step of Newton's method. */
INLINE struct double_double dd_minus_inverse(struct double_double z)
{
    real guess = -1 / real_part(z.high), defect = fma(real_part(z.high), guess, (real)1) + real_part(z.low) * guess;

    return dd_of(from_real(guess), from_real(guess * defect));
}

/* Share `share` of `shares` of a_i a_j^H, for the weighted rows. Its time follows the shorter row. */
INLINE struct double_double product_of_rows(MATRIX(a), global const real *weight, int i, int j, int share, int shares)
{
    bool exchanged = a_start[i + 1] - a_start[i] > a_start[j + 1] - a_start[j];
    int shorter = exchanged ? j : i, longer = exchanged ? i : j, q = a_start[longer], end = a_start[longer + 1];
    int first = a_start[shorter];
    long length = a_start[shorter + 1] - first;
    struct double_double sum = DD_ZERO;

    for (int p = first + length * share / shares, last = first + length * (share + 1) / shares; p < last && q < end;
         p++) {
        q = a_column[q] < a_column[p] ? lower_bound(a_column, q + 1, end, a_column[p]) : q;
        if (q < end && a_column[q] == a_column[p])
            sum = dd_rounded(dd_add_inner(sum, a_value[p] * weight[shorter], a_value[q++] * weight[longer]));
    }
    return exchanged ? dd_conjugate(sum) : sum;
}
