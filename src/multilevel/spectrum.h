/* How far the spectrum of a smoothed matrix reaches. */
#pragma once

#include "linalg/device_csr.h"
#include "linalg/operator.h"

/* No step is damped for eigenvalues up to this. */
#define SPECTRUM_UNDAMPED 1.5

/* Estimates the largest eigenvalue of M A, or without `m` of A, and gives at least SPECTRUM_UNDAMPED. `scalar` is the
 * type of M's vectors. With `is_definite`, both A and M are. Waits for the device. */
clspai_status spectrum_bound(const struct device_csr *a, struct linop *m, clspai_scalar scalar, bool is_definite,
                             double *out);
