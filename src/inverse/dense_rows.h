/* The products of the dense rows of A, for spai in scratch: see kernels/inverse/dense_rows.cl. */
#pragma once

#include "inverse/statistics.h"

/* A zeroed struct owns nothing, and stands for an A with no dense row. */
struct dense_rows {
    struct buffer *place, *count, *list, *products;
    int32_t width;   /* the products kept for each row: one with every dense row, unless those are too many */
    bool is_current; /* the caller clears this when A has new values */
};

clspai_status dense_rows_multiply(const struct device_csr *a, const struct statistics *statistics,
                                  struct dense_rows *dense);
void dense_rows_free(struct dense_rows *dense);
