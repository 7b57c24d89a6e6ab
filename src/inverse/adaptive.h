/* Adaptive patterns, grown on the device: see kernels/inverse/grow/grow.cl. */
#pragma once

#include "inverse/fit.h"

/* The pattern of M, with room for its values. `transposed` has the pattern of the transpose of problem->a, or is NULL
 * where none is at hand. Sets the counts of unconverged and of bounded rows. */
clspai_status adaptive_grow(const struct problem *problem, const struct device_csr *transposed, struct device_csr *out,
                            struct row_counts *counts);
