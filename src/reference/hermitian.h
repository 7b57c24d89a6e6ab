/* The matrix that fsai fits, of a nearly Hermitian A. A held row has no nonzero off its diagonal. */
#pragma once

#include "sparse/csr.h"

bool row_is_held(const struct csr *a, int32_t i);

/* As kernels/inverse/hermitian.cl defines it. `nearly` is the gap allowed between mirror images. */
clspai_status hermitian_part(struct log *log, const struct csr *a, double sign, double nearly, struct csr *out);
