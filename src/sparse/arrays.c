#include "sparse/arrays.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "sparse/order.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { ENTRIES_PER_TASK = 1 << 16 };

struct import {
    struct array_format format;
    const void *columns, *values;
    struct csr a;
};

clspai_status csr_check_starts(struct log *log, int64_t rows, struct array_format format, const void *starts)
{
    int64_t previous = index_at(format.index, starts, 0);

    if (previous != format.base)
        return failure(log, CLSPAI_ERROR_INPUT, "row_starts[0] is %" PRId64 " and must equal the base, %d", previous,
                       format.base);
    for (int64_t i = 1; i <= rows; i++) {
        int64_t start = index_at(format.index, starts, i);

        if (start < previous)
            return failure(log, CLSPAI_ERROR_INPUT,
                           "row_starts must not decrease, but row_starts[%" PRId64 "] is %" PRId64 " after %" PRId64, i,
                           start, previous);
        previous = start;
    }
    if (previous - format.base > INT32_MAX)
        return failure(log, CLSPAI_ERROR_INPUT, "%" PRId64 " entries are more than the limit of %d",
                       previous - format.base, INT32_MAX);
    return CLSPAI_OK;
}

/* Returns the first column out of range. */
static int64_t copy_columns(void *data, int64_t first, int64_t last)
{
    struct import *import = data;
    struct array_format format = import->format;
    uint64_t cols = (uint64_t)import->a.cols;

    for (int64_t p = first; p < last; p++) {
        uint64_t column = (uint64_t)index_at(format.index, import->columns, p) - (uint64_t)format.base;

        if (column >= cols)
            return p;
        import->a.column[p] = (int32_t)column;
    }
    return -1;
}

/* Returns the first value that is not finite. */
static int64_t copy_values(void *data, int64_t first, int64_t last)
{
    struct import *import = data;
    struct csr *a = &import->a;
    clspai_scalar from = import->format.scalar;
    size_t parts = csr_parts(a);

    if (import->values)
        scalar_convert(last - first, from, (const char *)import->values + first * scalar_size(from),
                       scalar_of(a->is_complex, false), a->value + first * parts);
    else
        for (int64_t p = first; p < last; p++)
            csr_set_value(a, p, 1);
    for (size_t k = first * parts; k < last * parts; k++)
        if (!isfinite(a->value[k]))
            return (int64_t)(k / parts);
    return -1;
}

clspai_status csr_import(struct log *log, int64_t rows, int64_t cols, struct array_format format, const void *starts,
                         const void *columns, const void *values, struct csr *out)
{
    struct import import = {.format = format, .columns = columns, .values = values};
    struct csr *a = &import.a;
    int64_t entries, fault;
    clspai_status status;

    if (rows < 0 || cols < 0 || rows > INT32_MAX || cols > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_INPUT, "the size is %" PRId64 " x %" PRId64 ", but each is from 0 to the limit of %d",
             rows, cols, INT32_MAX);
    TRY(csr_check_starts(log, rows, format, starts));
    entries = index_at(format.index, starts, rows) - format.base;
    if (entries > 0 && !columns)
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "columns is NULL, but row_starts counts %lld %s",
             COUNTED(entries, "entry", "entries"));
    TRY(csr_create(log, (int32_t)rows, (int32_t)cols, (int32_t)entries, scalar_is_complex(format.scalar), a));
    for (int64_t i = 0; i <= rows; i++)
        a->start[i] = (int32_t)(index_at(format.index, starts, i) - format.base);
    if (entries > 0 && (fault = parallel_ranges(entries, ENTRIES_PER_TASK, copy_columns, &import)) >= 0)
        FAIL(log, CLSPAI_ERROR_INPUT, "columns[%" PRId64 "] is %" PRId64 ", out of range for %lld %s counted from %d",
             fault, index_at(format.index, columns, fault), COUNTED(cols, "column", "columns"), format.base);
    if ((fault = parallel_ranges(entries, ENTRIES_PER_TASK, copy_values, &import)) >= 0)
        FAIL(log, CLSPAI_ERROR_INPUT, "values[%" PRId64 "] is NaN or infinite", fault);
    TRY(csr_order(log, a, format.base));
    *out = *a;
    *a = (struct csr){0};
done:
    csr_free(a);
    return status;
}

clspai_status csr_check_scalar(struct log *log, const struct csr *a, clspai_scalar scalar)
{
    if (a->is_complex && !scalar_is_complex(scalar))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "the values are complex and need a complex array");
    for (size_t k = 0; scalar_is_single(scalar) && k < csr_entries(a) * csr_parts(a); k++)
        if (fabs(a->value[k]) > FLT_MAX)
            return failure(log, CLSPAI_ERROR_UNSUITABLE, "the value %g is too large for single precision", a->value[k]);
    return CLSPAI_OK;
}

void csr_to_dense(const struct csr *a, clspai_scalar scalar, void *values)
{
    size_t size = scalar_size(scalar), rows = (size_t)a->rows;

    memset(values, 0, rows * (size_t)a->cols * size);
    for (size_t i = 0; i < rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            scalar_convert(1, scalar_of(a->is_complex, false), a->value + p * csr_parts(a), scalar,
                           (char *)values + (a->column[p] * rows + i) * size);
}

static void export_indices(const int32_t *indices, int64_t count, struct array_format format, void *array)
{
    for (int64_t k = 0; array && k < count; k++)
        if (format.index == CLSPAI_INT64)
            ((int64_t *)array)[k] = (int64_t)indices[k] + format.base;
        else
            ((int32_t *)array)[k] = indices[k] + format.base;
}

clspai_status csr_export(struct log *log, const struct csr *a, struct array_format format, void *starts, void *columns,
                         void *values)
{
    clspai_status status = CLSPAI_OK;

    if (starts && format.index == CLSPAI_INT32 && csr_entries(a) > INT32_MAX - format.base)
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "%d entries counted from 1 need 64-bit indices", csr_entries(a));
    if (values) {
        TRY(csr_check_scalar(log, a, format.scalar));
        scalar_convert(csr_entries(a), scalar_of(a->is_complex, false), a->value, format.scalar, values);
    }
    export_indices(a->start, (int64_t)a->rows + 1, format, starts);
    export_indices(a->column, csr_entries(a), format, columns);
done:
    return status;
}
