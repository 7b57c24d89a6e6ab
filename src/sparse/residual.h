/* The residual of a linear system, on the host. */
#pragma once

#include "sparse/csr.h"

/* ||b - A x|| / ||b||, in double and at any scale; 0 where both norms are. A is square. */
clspai_status csr_relative_residual(struct log *log, const struct csr *a, clspai_scalar scalar, const void *b,
                                    const void *x, double *out);
