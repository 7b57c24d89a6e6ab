/* Matrices and vectors for the tests of products and solvers, in complex double whatever the device holds. */
#pragma once

#include "linalg/spmv.h"
#include "sparse/csr.h"

/* Row i has length(i) entries on distinct random columns, with random values of size up to 1. */
struct csr random_rows(int32_t rows, int (*length)(int32_t i), bool is_complex, uint64_t seed);

/* Entries on the diagonals 0, +-1 and +-reach, and so on the diagonal `dominance` times the sum of the others' sizes.
 * Hermitian for skew 0. */
struct csr random_band(int32_t rows, int reach, double skew, double dominance, bool is_complex, uint64_t seed);

/* From all its entries by rows; zeros are left out. */
struct csr dense_rows(int32_t rows, const double *entries);

/* The caller frees each of these. */
double complex *random_vector(int32_t length, bool is_complex, uint64_t seed);
double complex *host_product(const struct csr *a, clspai_operation operation, const double complex *x);
double complex *vector_download(struct buffer *buffer, clspai_scalar scalar, int32_t length);

struct buffer *vector_upload(struct device *device, clspai_scalar scalar, int32_t length, const double complex *values);

struct linop *matrix_operator(struct device *device, const struct csr *a, clspai_scalar stored, enum packing packing,
                              clspai_scalar vectors);

/* ||actual - expected|| / ||expected|| */
double vector_error(int32_t length, const double complex *actual, const double complex *expected);
