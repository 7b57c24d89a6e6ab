/* Products of sparse matrices by CXSparse: the twin of src/linalg/spgemm.h. */
#pragma once

#include "sparse/csr.h"

/* A B, or with `conjugates_a` conj(A) B. It is complex if either is, and keeps the entries that cancel. */
clspai_status spgemm_reference(struct log *log, const struct csr *a, const struct csr *b, bool conjugates_a,
                               struct csr *out);
