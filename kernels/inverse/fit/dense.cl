/* Looking up the products that dense_rows.cl leaves. */
#include "inverse/constants.cl"
#include "inverse/inner_products.cl"

/* The products are null where A has no dense row. With a width of 1, a row has only that with itself. */
#define DENSE global const int *restrict dense_place, global const scalar *restrict dense_products, int dense_width
#define PASS_DENSE dense_place, dense_products, dense_width

INLINE bool is_dense(global const int *a_start, int j)
{
    return a_start[j + 1] - a_start[j] > DENSE_ROW;
}

/* a_i a_j^H of the weighted dense rows, for j <= i. */
INLINE struct double_double dense_product(DENSE, int i, int j)
{
    int pair = dense_place[i] * dense_width + (dense_width == 1 ? 0 : dense_place[j]);

    return dd_of(dense_products[2 * pair], dense_products[2 * pair + 1]);
}
