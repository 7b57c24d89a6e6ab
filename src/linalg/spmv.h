/* A sparse matrix as an operator. */
#pragma once

#include "linalg/operator.h"
#include "linalg/pack.h"

/* A, or if `conjugates` its conjugate. The vectors have either precision, and are complex if the matrix is. */
clspai_status spmv_create(const struct device_csr *a, enum packing packing, clspai_scalar vectors, bool conjugates,
                          struct linop **out);

/* A, A^T or A^H, not packed. The last two hold a transposed copy. */
clspai_status spmv_create_for(const struct device_csr *a, clspai_operation operation, clspai_scalar vectors,
                              struct linop **out);
