/* Sparse rows in double complex, whatever the matrix holds, and their sums. */
#pragma once

#include "base/scalar.h"
#include "sparse/csr.h"

#include <math.h>

/* Row `index` of M. Its columns ascend. A zeroed struct owns nothing. Free it after a failure too. */
struct row {
    int32_t index, length;
    int32_t *column;
    double complex *value;
};

/* An empty row with room for `capacity` entries. */
clspai_status row_create(struct log *log, int32_t index, int32_t capacity, struct row *out);
clspai_status row_extract(struct log *log, const struct csr *a, int32_t index, struct row *out);
clspai_status row_reserve(struct log *log, struct row *row, int32_t capacity);
void row_free(struct row *row);

/* The position of a column, or -1. */
int32_t row_find(const struct row *row, int32_t column);

/* Adds a zero entry in its place. The row has room for it. */
void row_insert(struct row *row, int32_t column);

void sort_indices(int32_t *index, int32_t count);

/* cabs, which is slow, only where it is needed. */
static inline double magnitude(double complex value)
{
    return cimag(value) == 0 ? fabs(creal(value)) : cabs(value);
}

static inline double norm_of(const double complex *vector, int32_t length)
{
    return norm_of_parts((const double *)vector, 2 * (size_t)length);
}

/* The 2-norm of the entries from `first` up to `last`. */
static inline double norm_of_entries(const struct csr *a, int32_t first, int32_t last)
{
    return norm_of_parts(a->value + csr_parts(a) * first, csr_parts(a) * (last - first));
}

/* The conjugate transpose. */
clspai_status adjoint_of(struct log *log, const struct csr *a, struct csr *out);

/* Looking an entry up in a long row costs about as much as walking this many. */
enum { LOOKUP_COST = 16 };

/* A sparse accumulator: columns in the order of their arrival, each with a value. Free it after a failure too. */
struct sum {
    int32_t count;
    int32_t *column;
    double complex *value;
    int32_t *place; /* by column: its position plus one, or 0 */
};

clspai_status sum_create(struct log *log, int32_t columns, struct sum *out);
void sum_free(struct sum *sum);
void sum_clear(struct sum *sum);

/* The position of a column, or -1. */
static inline int32_t sum_find(const struct sum *sum, int32_t column)
{
    return sum->place[column] - 1;
}

/* The position of a column, which arrives with the value zero if it is new. */
static inline int32_t sum_touch(struct sum *sum, int32_t column)
{
    if (!sum->place[column]) {
        sum->column[sum->count] = column;
        sum->value[sum->count] = 0;
        sum->place[column] = ++sum->count;
    }
    return sum->place[column] - 1;
}

/* sum += weight a(row,:) */
void sum_add_row(struct sum *sum, double complex weight, const struct csr *a, int32_t row);

/* sum a(row,:)^H */
double complex sum_dot_row(const struct sum *sum, const struct csr *a, int32_t row);

/* The least magnitude of a value. */
double sum_smallest(const struct sum *sum);

/* sum = m a - e_i */
void sum_residual(struct sum *sum, const struct row *m, const struct csr *a);
