/* The true residual on the host, for a system of which the device has only a rounded copy. */
#pragma once

#include "sparse/csr.h"

/* ||b - A x|| / ||b|| at any scale, by the sums of kernels/solver/residual.cl; 0 where both norms are. A is square.
 * Unless `r` is NULL, it receives b - A x with no caution, in double precision. */
double residual_on_host(const struct csr *a, clspai_scalar type, const void *b, const void *x, double *r);
