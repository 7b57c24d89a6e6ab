/* Inner products of scalars and of rows of A, in twice the working precision. */
#include "scalar.cl"

#include "long_sum.cl"

#define LONG_ZERO long_sum_of(ZERO, ZERO)

/* The same sum, with a low part that is only the rounding error of the high one. */
INLINE struct long_sum long_rounded(struct long_sum sum)
{
    return long_add(long_sum_of(sum.high, ZERO), long_sum_of(sum.low, ZERO));
}

INLINE struct long_sum long_conjugate(struct long_sum z)
{
    return long_sum_of(conjugate(z.high), conjugate(z.low));
}

/* sum + a conj(b) */
INLINE struct long_sum long_add_inner(struct long_sum sum, scalar a, scalar b)
{
#if COMPLEX
    sum = long_add_product(sum, (scalar)(a.y, -a.x), (scalar)(b.y));
#endif
    return long_add_product(sum, a, (scalar)(real_part(b)));
}

/* The same for rounded sums. */
INLINE struct long_sum long_add_long_inner(struct long_sum sum, struct long_sum a, struct long_sum b)
{
    sum.low += multiply_add(a.high, conjugate(b.low), multiply(a.low, conjugate(b.high)));
    return long_add_inner(sum, a.high, b.high);
}

/* -1 / z, for a real and rounded z: one step of Newton's method. */
INLINE struct long_sum long_minus_inverse(struct long_sum z)
{
    real guess = -1 / real_part(z.high), defect = fma(real_part(z.high), guess, (real)1) + real_part(z.low) * guess;

    return long_sum_of(from_real(guess), from_real(guess * defect));
}

/* Share `share` of `shares` of a_i a_j^H, for the weighted rows. Its time follows the shorter row. */
INLINE struct long_sum product_of_rows(MATRIX(a), global const real *weight, int i, int j, int share, int shares)
{
    bool exchanged = a_start[i + 1] - a_start[i] > a_start[j + 1] - a_start[j];
    int shorter = exchanged ? j : i, longer = exchanged ? i : j, q = a_start[longer], end = a_start[longer + 1];
    int first = a_start[shorter];
    long length = a_start[shorter + 1] - first;
    struct long_sum sum = LONG_ZERO;

    for (int p = first + length * share / shares, last = first + length * (share + 1) / shares; p < last && q < end;
         p++) {
        q = a_column[q] < a_column[p] ? lower_bound(a_column, q + 1, end, a_column[p]) : q;
        if (q < end && a_column[q] == a_column[p])
            sum = long_rounded(long_add_inner(sum, a_value[p] * weight[shorter], a_value[q++] * weight[longer]));
    }
    return exchanged ? long_conjugate(sum) : sum;
}
