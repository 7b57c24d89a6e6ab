/* CSR arrays as callers have them. */
#pragma once

#include "sparse/csr.h"

struct array_format {
    clspai_index index;
    int base;
    clspai_scalar scalar;
};

/* Validates and copies. Rows may be unsorted and hold duplicates. NULL `values` are ones. */
clspai_status csr_import(struct log *log, int64_t rows, int64_t cols, struct array_format format, const void *starts,
                         const void *columns, const void *values, struct csr *out);

/* Refuses a type that cannot hold the values of `a`: a real one for complex values, or one whose range they pass. */
clspai_status csr_check_scalar(struct log *log, const struct csr *a, clspai_scalar scalar);

/* A NULL array is skipped. */
clspai_status csr_export(struct log *log, const struct csr *a, struct array_format format, void *starts, void *columns,
                         void *values);
