/* The dense inverse of the coarsest level, which is formed on the host. */
#pragma once

#include "linalg/device_csr.h"

/* `noise` is that of kernels/multilevel/level.cl. Where A is singular, this is the inverse of A with some unknowns tied
 * to the ground. `sign` is that of a definite A, whose inverse is then definite; else 0. */
clspai_status coarsest_invert(const struct device_csr *a, struct buffer *noise, int sign, struct device_csr *out);
