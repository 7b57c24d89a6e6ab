/* Compressed sparse rows on the host. */
#pragma once

#include "base/status.h"

#include <complex.h>
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Indices count from 0. Each row's columns ascend strictly, and every value is finite. A zeroed struct owns nothing. */
struct csr {
    int32_t rows, cols;
    bool is_complex;
    int32_t *start; /* rows + 1 */
    int32_t *column;
    double *value; /* one double an entry, or two if complex */
};

static inline int32_t csr_entries(const struct csr *a)
{
    return a->start[a->rows];
}

static inline int32_t csr_row_length(const struct csr *a, int64_t row)
{
    return a->start[row + 1] - a->start[row];
}

/* The doubles in one value. */
static inline size_t csr_parts(const struct csr *a)
{
    return a->is_complex ? 2 : 1;
}

static inline double complex csr_value(const struct csr *a, size_t entry)
{
    return a->is_complex ? a->value[2 * entry] + a->value[2 * entry + 1] * I : a->value[entry];
}

static inline double csr_magnitude(const struct csr *a, size_t entry)
{
    return a->is_complex ? fmin(cabs(csr_value(a, entry)), DBL_MAX) : fabs(a->value[entry]);
}

static inline void csr_set_value(struct csr *a, size_t entry, double complex value)
{
    a->value[a->is_complex ? 2 * entry : entry] = creal(value);
    if (a->is_complex)
        a->value[2 * entry + 1] = cimag(value);
}

/* Zeroed arrays with room for `entries`. */
clspai_status csr_create(struct log *log, int32_t rows, int32_t cols, int32_t entries, bool is_complex,
                         struct csr *out);

/* From the length of each row i in start[i + 1], makes `start` and allocates `column` and `value`. */
clspai_status csr_allocate_rows(struct log *log, struct csr *a);
void csr_free(struct csr *a);
clspai_status csr_copy(struct log *log, const struct csr *a, struct csr *out);

/* A copy that stores every entry, so that its values are the dense matrix, row by row. */
clspai_status csr_fill_in(struct log *log, const struct csr *a, struct csr *out);

/* Not conjugated. */
clspai_status csr_transpose(struct log *log, const struct csr *a, struct csr *out);

/* The position of entry (row, column), or -1. */
int32_t csr_find(const struct csr *a, int32_t row, int32_t column);

/* The value at (row, column): zero where nothing is stored. */
static inline double complex csr_at(const struct csr *a, int32_t row, int32_t column)
{
    int32_t entry = csr_find(a, row, column);

    return entry < 0 ? 0 : csr_value(a, (size_t)entry);
}
