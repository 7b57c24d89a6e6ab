/* Sums of products in twice the working precision (Dot2 of Ogita, Rump and Oishi, 2005), with a running bound on what
 * is still lost. The two parts of a complex scalar are summed side by side.
 *
 * This file is valid C too, given `scalar`, INLINE and EPSILON.
 */

/* The sum is high + low, to within 2 EPSILON doubt. */
struct double_double {
    scalar high, low, doubt;
};

INLINE struct double_double dd_of(scalar high, scalar low)
{
    struct double_double sum = {high, low, (scalar)0};

    return sum;
}

/* What rounding takes from the high parts is found exactly, and joins the low ones. */
INLINE struct double_double dd_add(struct double_double sum, struct double_double term)
{
    scalar total = sum.high + term.high, taken = total - sum.high;

    sum.low += ((sum.high - (total - taken)) + (term.high - taken)) + term.low;
    sum.high = total;
    sum.doubt += term.doubt + fabs(sum.low);
    return sum;
}

/* The product is an fma too: a compiler may fuse a plain one into the next addition, and so change its rounding. */
INLINE struct double_double dd_add_product(struct double_double sum, scalar a, scalar b)
{
    scalar product = fma(a, b, (scalar)0);

    return dd_add(sum, dd_of(product, fma(a, b, -product)));
}

/* b - sum, rounded once. */
INLINE scalar plain_difference(scalar b, struct double_double sum)
{
    sum = dd_add(sum, dd_of(-b, (scalar)0));
    return -(sum.high + sum.low);
}

/* b - sum, made as large as the bound allows, and no smaller than plain arithmetic finds it: a result that holds only
 * in double-double would fail the user's own check. */
INLINE scalar cautious_difference(scalar b, struct double_double sum)
{
    sum = dd_add(sum, dd_of(-b, (scalar)0));
    scalar excess = sum.high + sum.low;

    return copysign(fmax(fabs(excess) + 2 * EPSILON * sum.doubt, fabs(sum.high)), -excess);
}
