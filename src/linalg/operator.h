/* The operator: whatever is applied to vectors on the device. Its users know nothing else about it. */
#pragma once

#include "linalg/sums.h"

/* y = alpha A x + beta z. z may be y, but x may not. All after y may be left zero. */
struct operands {
    double alpha;
    const struct buffer *x, *y;
    double beta;
    const struct buffer *z;
    struct sums *sums;         /* receives w^H y and, unless w is x, y^H y */
    const struct buffer *w;    /* NULL stands for y */
    const struct buffer *halt; /* an int on the device that, once set, allows the work to be left undone */

    /* 2, 4 or 8 where the vectors are blocks of so many columns, laid out as in kernels/linalg/columns.cl. */
    int columns;
};

/* The first member of each kind of operator, which is allocated on the heap. */
struct linop {
    clspai_status (*apply)(struct linop *self, const struct operands *operands); /* only queues */
    void (*release)(struct linop *self);                                         /* all that it owns but itself */
    struct device *device;
    int32_t rows, cols;
    clspai_scalar vectors;
    size_t bytes;      /* of device memory that it holds or shares */
    double factor;     /* 1 at first. Its owner may scale the operator by it */
    bool is_hermitian; /* by construction, and definite unless it stands for an A that is not */
    bool is_rounded;   /* it holds a single-precision copy of double values */
};

clspai_status operator_apply(struct linop *linop, struct operands operands);

/* For an operator that is made of others: applies one of them, with the halt flag and the columns of `whole`. */
clspai_status operator_apply_part(const struct operands *whole, struct linop *part, struct operands operands);

/* Likewise: makes *vector large enough for a result of `part`. */
clspai_status operator_ensure(const struct operands *whole, const struct linop *part, struct buffer **vector);

/* Accepts NULL. */
void operator_destroy(struct linop *linop);

/* The operator `left right`. It takes over both and clears the pointers, even if it fails. With `is_gram`, the left is
 * the adjoint of the right. */
clspai_status operator_compose(struct linop **left, struct linop **right, bool is_gram, struct linop **out);
