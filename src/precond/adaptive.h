/* Adaptive patterns, grown on the device: see kernels/grow/grow.cl. */
#pragma once

#include "precond/fit.h"

/* The pattern of M, with room for its values. Sets the counts of unconverged and of bounded rows. */
clspai_status adaptive_grow(const struct problem *problem, struct device_csr *out, struct row_counts *counts);
