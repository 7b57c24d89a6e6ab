/* A table of products of the long rows of A, for spai: see kernels/inverse/row_products.cl. */
#pragma once

#include "inverse/statistics.h"

/* A zeroed struct owns nothing. */
struct row_products {
    struct buffer *place, *pairs, *values;
    int32_t placed, pair_count;
    int32_t longest_left_out; /* longer rows have their products with each other in the table */
    bool is_listed;           /* the pairs, which follow from the patterns alone */
    bool is_current;          /* the values. The caller clears this when A has new ones */
};

/* To match PRODUCTS in kernels/inverse/inner_products.cl. */
#define PRODUCTS(table)                                                                                                \
    BUFFER((table)->place), BUFFER((table)->values), INT((table)->placed), INT((table)->longest_left_out)

/* Brings the table up to date. It serves the pattern `m` of the first call, and any part of that. */
clspai_status row_products_take(const struct device_csr *a, const struct statistics *statistics,
                                const struct device_csr *m, struct row_products *table);
void row_products_free(struct row_products *table);
