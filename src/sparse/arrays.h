/* CSR arrays as callers have them. */
#pragma once

#include "sparse/csr.h"

struct array_format {
    clspai_index index;
    int base;
    clspai_scalar scalar;
};

static inline bool index_is_valid(clspai_index index)
{
    return index == CLSPAI_INT32 || index == CLSPAI_INT64;
}

static inline int64_t index_at(clspai_index index, const void *array, int64_t k)
{
    return index == CLSPAI_INT64 ? ((const int64_t *)array)[k] : ((const int32_t *)array)[k];
}

/* Refuses starts that do not begin at the base, that decrease, or that count too many entries. */
clspai_status csr_check_starts(struct log *log, int64_t rows, struct array_format format, const void *starts);

/* Validates and copies. Rows may be unsorted and hold duplicates. NULL `values` are ones. */
clspai_status csr_import(struct log *log, int64_t rows, int64_t cols, struct array_format format, const void *starts,
                         const void *columns, const void *values, struct csr *out);

/* Refuses a type that cannot hold the values of `a`: a real one for complex values, or one whose range they pass. */
clspai_status csr_check_scalar(struct log *log, const struct csr *a, clspai_scalar scalar);

/* Writes all of `a`, zeros included, column after column. `scalar` must pass csr_check_scalar. */
void csr_to_dense(const struct csr *a, clspai_scalar scalar, void *values);

/* A NULL array is skipped. */
clspai_status csr_export(struct log *log, const struct csr *a, struct array_format format, void *starts, void *columns,
                         void *values);
