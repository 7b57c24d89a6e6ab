/* What a matrix is like. */
#pragma once

#include "sparse/csr.h"

/* No square overflows or underflows on the way. */
double csr_frobenius(const struct csr *a);

/* Whether A equals its transpose, or its conjugate transpose, to rounding. A stored zero equals a missing entry. */
bool csr_is_symmetric(const struct csr *a, bool conjugate);

int32_t csr_longest_row(const struct csr *a);

/* The places on the diagonal that hold no entry or a zero. */
int32_t csr_zero_diagonals(const struct csr *a);
