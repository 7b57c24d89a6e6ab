/* Matrices that store one triangle. A stored zero counts as no entry. */
#pragma once

#include "sparse/csr.h"

/* "lower" or "upper" for a square matrix that is triangular and not diagonal; else NULL. */
const char *triangle_word(const struct csr *a);

/* The symmetric or Hermitian matrix of which `a` is a triangle, or the whole. Refuses any other `a`. */
clspai_status triangle_mirror(struct log *log, const struct csr *a, bool conjugates, struct csr *out);
