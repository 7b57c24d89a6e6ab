#include "sparse/scaling.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <float.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

/* A sweep halves the logarithm of each row's and column's distance from 1. */
enum { ROWS_PER_TASK = 4096, MOST_SWEEPS = 30 };
static const double NEAR_ONE = 1.1;

struct sweep {
    const struct csr *a;
    struct scaling scaling;
    double *row_largest;
    _Atomic double *column_largest;
};

struct application {
    const struct csr *a;
    const struct scaling *scaling;
    struct csr b;
};

/* Symmetric in the two scales, and out of range only if the result is. */
static inline double scaled(double row_scale, double value, double column_scale)
{
    double scale = row_scale * column_scale;
    int exponents[3];

    if (isnormal(scale))
        return scale * value;
    value = frexp(row_scale, &exponents[0]) * frexp(column_scale, &exponents[1]) * frexp(value, &exponents[2]);
    return ldexp(value, exponents[0] + exponents[1] + exponents[2]);
}

static int64_t measure_rows(void *data, int64_t first, int64_t last)
{
    const struct sweep *sweep = data;
    const struct csr *a = sweep->a;

    for (int64_t i = first; i < last; i++) {
        double largest = 0;

        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            int32_t j = a->column[p];
            double magnitude = csr_magnitude(a, p), seen = sweep->column_largest[j];
            double size = scaled(sweep->scaling.row_scale[i], magnitude, sweep->scaling.column_scale[j]);

            size = magnitude > 0 ? MAX(DBL_MIN, MIN(size, DBL_MAX)) : 0;
            largest = MAX(largest, size);
            while (size > seen && !atomic_compare_exchange_weak(&sweep->column_largest[j], &seen, size))
                continue;
        }
        sweep->row_largest[i] = largest;
    }
    return -1;
}

static void measure(struct sweep *sweep)
{
    for (int32_t j = 0; j < sweep->a->cols; j++)
        atomic_init(&sweep->column_largest[j], 0);
    parallel_ranges(sweep->a->rows, ROWS_PER_TASK, measure_rows, sweep);
}

/* Returns whether the row or column was already balanced. */
static bool rescale(double *scale, double largest)
{
    if (largest == 0)
        return true;
    *scale = MAX(1 / LARGEST_SCALE, MIN(*scale / sqrt(largest), LARGEST_SCALE));
    return largest <= NEAR_ONE && largest >= 1 / NEAR_ONE;
}

static void equilibrate_general(struct sweep *sweep)
{
    bool is_balanced = false;

    for (int sweeps = 0; sweeps < MOST_SWEEPS && !is_balanced; sweeps++) {
        measure(sweep);
        is_balanced = true;
        for (int32_t i = 0; i < sweep->a->rows; i++)
            is_balanced &= rescale(&sweep->scaling.row_scale[i], sweep->row_largest[i]);
        for (int32_t j = 0; j < sweep->a->cols; j++)
            is_balanced &= rescale(&sweep->scaling.column_scale[j], sweep->column_largest[j]);
    }
}

/* Only the rows with a zero diagonal are iterated on. */
static void equilibrate_symmetric(struct sweep *sweep)
{
    const struct csr *a = sweep->a;
    double *scale = sweep->scaling.row_scale, *column_scale = sweep->scaling.column_scale;
    bool is_balanced = true;

    for (int32_t i = 0; i < a->rows; i++) {
        double diagonal = fmin(cabs(csr_at(a, i, i)), DBL_MAX);

        is_balanced &= diagonal > 0;
        column_scale[i] = scale[i] = diagonal > 0 ? 1 / sqrt(diagonal) : 1;
    }
    for (int sweeps = 0; sweeps < MOST_SWEEPS && !is_balanced; sweeps++) {
        measure(sweep);
        is_balanced = true;
        for (int32_t i = 0; i < a->rows; i++)
            if (csr_at(a, i, i) == 0) {
                is_balanced &= rescale(&scale[i], fmax(sweep->row_largest[i], sweep->column_largest[i]));
                column_scale[i] = scale[i];
            }
    }
}

clspai_status scaling_equilibrate(struct log *log, const struct csr *a, bool symmetric, struct scaling *out)
{
    struct sweep sweep = {.a = a};
    clspai_status status;

    if (symmetric && a->rows != a->cols)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "symmetric scaling needs a square matrix, not %d x %d", a->rows, a->cols);
    TRY(allocate(log, &sweep.scaling.row_scale, a->rows));
    TRY(allocate(log, &sweep.scaling.column_scale, a->cols));
    TRY(allocate(log, &sweep.row_largest, a->rows));
    TRY(allocate(log, &sweep.column_largest, a->cols));
    for (int32_t i = 0; i < a->rows; i++)
        sweep.scaling.row_scale[i] = 1;
    for (int32_t j = 0; j < a->cols; j++)
        sweep.scaling.column_scale[j] = 1;
    if (symmetric)
        equilibrate_symmetric(&sweep);
    else
        equilibrate_general(&sweep);
    *out = sweep.scaling;
    sweep.scaling = (struct scaling){0};
done:
    scaling_free(&sweep.scaling);
    free(sweep.row_largest);
    free((void *)sweep.column_largest);
    return status;
}

/* Returns the first row that overflows. */
static int64_t scale_rows(void *data, int64_t first, int64_t last)
{
    const struct application *application = data;
    const struct csr *a = application->a, *b = &application->b;
    const struct scaling *scaling = application->scaling;
    size_t parts = csr_parts(a);

    for (int64_t i = first; i < last; i++)
        for (int32_t q = b->start[i], p = a->start[source_row(scaling, i)]; q < b->start[i + 1]; q++, p++) {
            b->column[q] = a->column[p];
            for (size_t part = 0; part < parts; part++) {
                double value = a->value[p * parts + part];

                value = scaled(scaling->row_scale[i], value, scaling->column_scale[a->column[p]]);
                if (!isfinite(value))
                    return i;
                b->value[q * parts + part] = value;
            }
        }
    return -1;
}

clspai_status scaling_apply(struct log *log, const struct csr *a, const struct scaling *scaling, struct csr *b)
{
    struct application application = {a, scaling, {.rows = a->rows, .cols = a->cols, .is_complex = a->is_complex}};
    int64_t fault;
    clspai_status status;

    TRY(allocate(log, &application.b.start, (size_t)a->rows + 1));
    for (int32_t i = 0; i < a->rows; i++)
        application.b.start[i + 1] = csr_row_length(a, source_row(scaling, i));
    TRY(csr_allocate_rows(log, &application.b));
    if ((fault = parallel_ranges(a->rows, ROWS_PER_TASK, scale_rows, &application)) >= 0)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "row %d overflows when it is scaled; try another --scale",
             source_row(scaling, fault) + 1);
    *b = application.b;
    application.b = (struct csr){0};
done:
    csr_free(&application.b);
    return status;
}

clspai_status scaling_copy(struct log *log, const struct scaling *from, int32_t rows, struct scaling *to)
{
    clspai_status status;

    TRY(allocate(log, &to->row_of, rows));
    TRY(allocate(log, &to->row_scale, rows));
    TRY(allocate(log, &to->column_scale, rows));
    for (int32_t i = 0; i < rows; i++)
        to->row_of[i] = source_row(from, i);
    memcpy(to->row_scale, from->row_scale, (size_t)rows * sizeof *to->row_scale);
    memcpy(to->column_scale, from->column_scale, (size_t)rows * sizeof *to->column_scale);
done:
    return status;
}

void scaling_free(struct scaling *scaling)
{
    free(scaling->row_of);
    free(scaling->row_scale);
    free(scaling->column_scale);
    *scaling = (struct scaling){0};
}
