/* Inner products of scalars and of rows of A, in twice the working precision. */
#include "common/scalar.cl"

#include "common/double_double.cl"
#include "inverse/constants.cl"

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

INLINE int length_of(global const int *start, int i)
{
    return start[i + 1] - start[i];
}

INLINE bool is_dense(global const int *a_start, int j)
{
    return length_of(a_start, j) > DENSE_ROW;
}

/* As lower_bound, where the place is likely to be about `stride` on. */
INLINE int advance_to(global const int *column, int from, int end, int wanted, int stride)
{
    for (; end - from > stride && column[from + stride - 1] < wanted; stride += min(stride, INT_MAX - stride))
        from += stride;
    return lower_bound(column, from, from + min(stride, end - from), wanted);
}

/* Share `share` of `shares` of a_i a_j^H, for the weighted rows. Its time follows the shorter row. */
INLINE struct double_double product_of_rows(MATRIX(a), global const real *weight, int i, int j, int share, int shares)
{
    bool exchanged = length_of(a_start, i) > length_of(a_start, j);
    int shorter = exchanged ? j : i, longer = exchanged ? i : j, q = a_start[longer], end = a_start[longer + 1];
    int first = a_start[shorter], stride = (end - q) / max(length_of(a_start, shorter), 1);
    long length = length_of(a_start, shorter);
    struct double_double sum = DD_ZERO;

    for (int p = first + length * share / shares, last = first + length * (share + 1) / shares; p < last && q < end;
         p++) {
        q = a_column[q] < a_column[p] ? advance_to(a_column, q + 1, end, a_column[p], stride) : q;
        if (q < end && a_column[q] == a_column[p])
            sum = dd_rounded(dd_add_inner(sum, a_value[p] * weight[shorter], a_value[q++] * weight[longer]));
    }
    return exchanged ? dd_conjugate(sum) : sum;
}

/* The table that row_products.cl makes. Rows of more than `longest_left_out` entries, and all dense ones, have a place
 * below `products_placed`. */
#define PRODUCTS                                                                                                       \
    global const int *restrict product_place, global const scalar *restrict products, int products_placed,             \
        int longest_left_out
#define PASS_PRODUCTS product_place, products, products_placed, longest_left_out

/* The products of rows with themselves come first, and then a triangle of the pairs. */
INLINE int slot_of_places(int placed, int high, int low)
{
    return high == low ? high : placed + high * (high - 1) / 2 + low;
}

INLINE int slot_of_pair(global const int *place, int placed, int i, int j)
{
    return slot_of_places(placed, max(place[i], place[j]), min(place[i], place[j]));
}

/* a_i a_j^H of the weighted rows, for j < i or a dense row with itself. */
INLINE struct double_double look_up_product(MATRIX(a), global const real *weight, PRODUCTS, int i, int j)
{
    if (i != j && min(length_of(a_start, i), length_of(a_start, j)) <= longest_left_out)
        return product_of_rows(PASS(a), weight, i, j, 0, 1);
    int slot = slot_of_pair(product_place, products_placed, i, j);

    return dd_of(products[2 * slot], products[2 * slot + 1]);
}
