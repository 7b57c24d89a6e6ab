/* Sums of products in twice the working precision (Dot2 of Ogita, Rump and Oishi, 2005), with a running bound on what
 * is still lost. The two parts of a complex scalar are summed side by side.
 *
 * This file is valid C too, given `scalar`, INLINE and EPSILON.
 */

/* The sum is high + low, to within 2 EPSILON doubt. */
struct long_sum {
    scalar high, low, doubt;
};

INLINE struct long_sum long_sum_of(scalar high, scalar low)
{
    struct long_sum sum = {high, low, (scalar)0};

    return sum;
}

/* What rounding takes from the high parts is found exactly, and joins the low ones. */
INLINE struct long_sum long_add(struct long_sum sum, struct long_sum term)
{
    scalar total = sum.high + term.high, taken = total - sum.high;

    sum.low += ((sum.high - (total - taken)) + (term.high - taken)) + term.low;
    sum.high = total;
    sum.doubt += term.doubt + fabs(sum.low);
    return sum;
}

/* The product is an fma too: a compiler may fuse a plain one into the next addition, and so change its rounding. */
INLINE struct long_sum long_add_product(struct long_sum sum, scalar a, scalar b)
{
    scalar product = fma(a, b, (scalar)0);

    return long_add(sum, long_sum_of(product, fma(a, b, -product)));
}

/* b - sum, made as large as the bound allows, and no smaller than plain arithmetic finds it: a result that holds only
 * in long sums would fail the user's own check. */
INLINE scalar cautious_difference(scalar b, struct long_sum sum)
{
    sum = long_add(sum, long_sum_of(-b, (scalar)0));
    scalar excess = sum.high + sum.low;

    return copysign(fmax(fabs(excess) + 2 * EPSILON * sum.doubt, fabs(sum.high)), -excess);
}
