/* Local problems solved by CXSparse, in real or in complex arithmetic. */
#pragma once

#include "reference/local.h"

enum factorization { FACTOR_QR, FACTOR_LU, FACTOR_CHOLESKY };

/* Solves C y = e, in the least-squares sense with QR, and estimates ||C||_F ||C^+||_2. That condition is infinite, and
 * y is zero, where the factorization breaks down. Cholesky reads the upper triangle. */
clspai_status cxsparse_solve(struct log *log, const struct local *local, bool is_complex, enum factorization kind,
                             double complex *y, double *condition);
