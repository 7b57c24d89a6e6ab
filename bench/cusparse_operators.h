/* A and its preconditioners in cuSPARSE, for clspai-cusparse. */
#pragma once

#include "peer.h"

#include <cusparse.h>

/* CSR on the device. */
struct matrix {
    int rows, entries;
    int *start, *column;
    double *value;
    double *inverse_diagonal;
};

enum preconditioner { JACOBI, IC0, ILU0 };

struct triangle {
    cusparseSpMatDescr_t matrix;
    cusparseSpSVDescr_t plan;
    cusparseOperation_t operation;
};

struct operators {
    cublasHandle_t blas;
    cusparseHandle_t sparse;
    const struct matrix *a;
    cusparseSpMatDescr_t product;
    cusparseDnVecDescr_t from, to;
    void *product_space;

    struct triangle first, second; /* empty for Jacobi */
    double *between;
};

/* Zeroed memory from the stream's pool, which keeps it for the next repeat. device_release_all frees all of it. */
void *device_allocate(size_t bytes);
void device_release_all(void);

/* The handles and `a` are set. `scratch` is a vector. */
void operators_set_up(struct operators *operators, enum preconditioner preconditioner, double *scratch);
void operators_tear_down(struct operators *operators);

/* y = A x and y = M x */
void multiply(const struct operators *operators, double *x, double *y);
void precondition(const struct operators *operators, double *x, double *y);
