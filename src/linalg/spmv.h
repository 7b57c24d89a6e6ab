/* The sparse product, for A and M alike. */
#pragma once

#include "linalg/pack.h"
#include "linalg/sums.h"

/* A zeroed struct owns nothing. */
struct spmv {
    struct packed matrix;
    struct program *program; /* its scalar is that of the vectors */
    int shift, rounds, groups;
    double factor; /* 1 at first */
    bool conjugates;
};

/* y is not x. The rest may be NULL. */
struct operands {
    const struct buffer *x, *y;
    struct sums *sums;         /* receives w^H y and y^H y */
    const struct buffer *w;    /* NULL stands for y */
    const struct buffer *halt; /* an int that, once set, makes the product do nothing */
};

/* The vectors have either precision, and are complex if the matrix is. */
clspai_status spmv_create(const struct device_csr *a, enum packing packing, clspai_scalar vectors, struct spmv *out);

/* Queues y = factor A x. */
clspai_status spmv_run(const struct spmv *product, struct operands operands);
void spmv_free(struct spmv *product);
