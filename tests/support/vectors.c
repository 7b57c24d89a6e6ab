#include "support/vectors.h"

#include "base/scalar.h"
#include "support/test.h"

#include <math.h>
#include <stdlib.h>

static double complex random_value(bool is_complex, uint64_t *seed)
{
    double real = 2 * random_unit(seed) - 1;

    return is_complex ? real + (2 * random_unit(seed) - 1) * I : real;
}

static struct csr with_room(int32_t rows, int32_t entries, bool is_complex)
{
    struct log log = {0};
    struct csr a;

    assert_ok(&log, csr_create(&log, rows, rows, entries, is_complex, &a));
    return a;
}

static void append(struct csr *a, int32_t i, int32_t j, double complex value)
{
    a->column[a->start[i + 1]] = j;
    csr_set_value(a, (size_t)a->start[i + 1]++, value);
}

struct csr random_rows(int32_t rows, int (*length)(int32_t i), bool is_complex, uint64_t seed)
{
    int32_t entries = 0;
    struct csr a;

    for (int32_t i = 0; i < rows; i++)
        entries += MIN(length(i), rows);
    a = with_room(rows, entries, is_complex);
    for (int32_t i = 0; i < rows; i++) {
        int64_t count = MIN(length(i), rows);

        a.start[i + 1] = a.start[i];
        for (int64_t k = 0; k < count; k++) {
            int32_t first = (int32_t)(k * rows / count), last = (int32_t)((k + 1) * rows / count);

            append(&a, i, first + random_below(&seed, last - first), random_value(is_complex, &seed));
        }
    }
    return a;
}

static double complex coupling(int32_t i, int32_t j, double skew, bool is_complex, uint64_t seed)
{
    uint64_t own = seed + ((uint64_t)MIN(i, j) << 32 | (uint64_t)MAX(i, j));
    double complex value = -1 + random_value(is_complex, &own) / 2;

    return j < i ? (1 + skew) * value : (1 - skew) * conj(value);
}

struct csr random_band(int32_t rows, int reach, double skew, double dominance, bool is_complex, uint64_t seed)
{
    const int offsets[] = {-reach, -1, 0, 1, reach};
    struct csr a = with_room(rows, COUNT(offsets) * rows, is_complex);

    for (int32_t i = 0; i < rows; i++) {
        double sum = 0;

        a.start[i + 1] = a.start[i];
        for (int k = 0; k < COUNT(offsets); k++)
            sum += offsets[k] ? cabs(coupling(i + reach, i + reach + offsets[k], skew, is_complex, seed)) : 0;
        for (int k = 0; k < COUNT(offsets); k++)
            if (i + offsets[k] >= 0 && i + offsets[k] < rows)
                append(&a, i, i + offsets[k],
                       offsets[k] ? coupling(i + reach, i + reach + offsets[k], skew, is_complex, seed)
                                  : dominance * sum);
    }
    return a;
}

struct csr dense_rows(int32_t rows, const double *entries)
{
    struct csr a = with_room(rows, rows * rows, false);

    for (int32_t i = 0; i < rows; i++) {
        a.start[i + 1] = a.start[i];
        for (int32_t j = 0; j < rows; j++)
            if (entries[i * rows + j] != 0)
                append(&a, i, j, entries[i * rows + j]);
    }
    return a;
}

static double complex *zero_vector(int32_t length)
{
    double complex *x = calloc((size_t)length, sizeof *x);

    assert_non_null(x);
    return x;
}

double complex *random_vector(int32_t length, bool is_complex, uint64_t seed)
{
    double complex *x = zero_vector(length);

    for (int32_t i = 0; i < length; i++)
        x[i] = random_value(is_complex, &seed);
    return x;
}

double complex *host_product(const struct csr *a, clspai_operation operation, const double complex *x)
{
    double complex *y = zero_vector(operation == CLSPAI_PLAIN ? a->rows : a->cols);

    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            double complex value = csr_value(a, (size_t)p);

            if (operation == CLSPAI_PLAIN)
                y[i] += value * x[a->column[p]];
            else
                y[a->column[p]] += (operation == CLSPAI_ADJOINT ? conj(value) : value) * x[i];
        }
    return y;
}

double complex *vector_download(struct buffer *buffer, clspai_scalar scalar, int32_t length)
{
    double complex *x = zero_vector(length);

    assert_ok(buffer->device->log, buffer_read_values(buffer, scalar, (size_t)length, CLSPAI_COMPLEX_DOUBLE, x));
    return x;
}

struct buffer *vector_upload(struct device *device, clspai_scalar scalar, int32_t length, const double complex *values)
{
    struct buffer *buffer;

    assert_ok(device->log,
              buffer_upload_values(device, scalar, (size_t)length, CLSPAI_COMPLEX_DOUBLE, values, &buffer));
    return buffer;
}

double vector_error(int32_t length, const double complex *actual, const double complex *expected)
{
    double error = 0, size = 0;

    for (int32_t i = 0; i < length; i++) {
        error = hypot(error, cabs(actual[i] - expected[i]));
        size = hypot(size, cabs(expected[i]));
    }
    return error == 0 ? 0 : error / size;
}

struct linop *matrix_operator(struct device *device, const struct csr *a, clspai_scalar stored, enum packing packing,
                              clspai_scalar vectors)
{
    struct device_csr uploaded;
    struct linop *linop;

    assert_ok(device->log, device_csr_upload(device, a, stored, &uploaded));
    assert_ok(device->log, spmv_create(&uploaded, packing, vectors, false, &linop));
    device_csr_free(&uploaded);
    return linop;
}
