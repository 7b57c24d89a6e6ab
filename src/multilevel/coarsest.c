#include "multilevel/coarsest.h"

#include "base/memory.h"
#include "base/scalar.h"

/* Rows are laid out as in struct csr, so that the inverse is one. */
struct dense {
    struct csr m;
    size_t order;
    double *row_scale, *column_scale;
    size_t *pivot_row;
    double noise; /* a scaled pivot up to this is zero */
};

static double complex at(const struct dense *dense, size_t i, size_t j)
{
    return csr_value(&dense->m, i * dense->order + j);
}

static void put(struct dense *dense, size_t i, size_t j, double complex value)
{
    csr_set_value(&dense->m, i * dense->order + j, value);
}

static double size_at(const struct dense *dense, size_t i, size_t j)
{
    return csr_magnitude(&dense->m, i * dense->order + j);
}

static double inverse_or_one(double size)
{
    return size >= DBL_MIN ? 1 / size : 1;
}

/* A matrix that counts as definite may keep the columns of its held rows, which the solver deals with. */
static void decouple_held_rows(struct dense *dense)
{
    for (size_t i = 0; i < dense->order; i++)
        for (size_t j = 0; j < dense->order; j++)
            if (at(dense, j, i) == 0)
                put(dense, i, j, 0);
}

/* A definite matrix gets a unit diagonal. Any other gets a 1 in each row, and then in each column. */
static void equilibrate(struct dense *dense, const double *noise, bool is_definite)
{
    size_t n = dense->order;

    for (size_t i = 0; i < n; i++) {
        double largest = size_at(dense, i, i);

        for (size_t j = 0; j < n && !is_definite; j++)
            largest = fmax(largest, size_at(dense, i, j));
        dense->row_scale[i] = is_definite ? sqrt(inverse_or_one(largest)) : inverse_or_one(largest);
        dense->noise += noise[i] * inverse_or_one(largest) + DBL_EPSILON;
    }
    for (size_t j = 0; j < n; j++) {
        double largest = 0;

        for (size_t i = 0; i < n && !is_definite; i++)
            largest = fmax(largest, dense->row_scale[i] * size_at(dense, i, j));
        dense->column_scale[j] = is_definite ? dense->row_scale[j] : inverse_or_one(largest);
        for (size_t i = 0; i < n; i++)
            put(dense, i, j, at(dense, i, j) * dense->row_scale[i] * dense->column_scale[j]);
    }
}

/* In a semidefinite matrix the diagonal bounds the square of every entry in its column, so it always serves. */
static size_t choose_pivot(const struct dense *dense, size_t k, bool is_definite)
{
    size_t best = k;

    for (size_t i = k + 1; i < dense->order; i++)
        best = size_at(dense, i, k) > size_at(dense, best, k) ? i : best;
    return is_definite && pow(size_at(dense, best, k), 2) <= 10 * (size_at(dense, k, k) + dense->noise) ? k : best;
}

static void swap(struct dense *dense, size_t one, size_t other, size_t stride)
{
    for (size_t k = 0; k < dense->order && one != other; k++) {
        double complex kept = csr_value(&dense->m, one + k * stride);

        csr_set_value(&dense->m, one + k * stride, csr_value(&dense->m, other + k * stride));
        csr_set_value(&dense->m, other + k * stride, kept);
    }
}

static void subtract_row(double *restrict row, const double *restrict pivot_row, double complex factor, size_t order,
                         bool is_complex)
{
    double re = creal(factor), im = cimag(factor);

    for (size_t j = 0; j < order && !is_complex; j++)
        row[j] -= re * pivot_row[j];
    for (size_t j = 0; j < 2 * order && is_complex; j += 2) {
        row[j] -= re * pivot_row[j] - im * pivot_row[j + 1];
        row[j + 1] -= re * pivot_row[j + 1] + im * pivot_row[j];
    }
}

/* Gauss-Jordan, in place. */
static void invert(struct dense *dense, int sign)
{
    size_t n = dense->order, stride = n * csr_parts(&dense->m);

    for (size_t k = 0; k < n; k++) {
        dense->pivot_row[k] = choose_pivot(dense, k, sign != 0);
        swap(dense, k * n, dense->pivot_row[k] * n, 1);
        double complex inverse = size_at(dense, k, k) > dense->noise ? 1 / at(dense, k, k) : sign < 0 ? -1 : 1;

        put(dense, k, k, 1);
        for (size_t j = 0; j < n; j++)
            put(dense, k, j, at(dense, k, j) * inverse);
        for (size_t i = 0; i < n; i++) {
            double complex factor = at(dense, i, k);

            if (i == k || factor == 0)
                continue;
            put(dense, i, k, 0);
            subtract_row(dense->m.value + i * stride, dense->m.value + k * stride, factor, n, dense->m.is_complex);
        }
    }
    for (size_t k = n; k-- > 0;)
        swap(dense, k, dense->pivot_row[k], n);
}

static void unscale(struct dense *dense, bool is_hermitian)
{
    for (size_t i = 0; i < dense->order; i++)
        for (size_t j = 0; j <= i; j++) {
            double complex lower = at(dense, i, j) * dense->column_scale[i] * dense->row_scale[j];
            double complex upper = at(dense, j, i) * dense->column_scale[j] * dense->row_scale[i];

            put(dense, i, j, is_hermitian ? lower / 2 + conj(upper) / 2 : lower);
            put(dense, j, i, is_hermitian ? conj(at(dense, i, j)) : upper);
        }
}

clspai_status coarsest_invert(const struct device_csr *a, struct buffer *noise, int sign, struct device_csr *out)
{
    struct device *device = a->start->device;
    struct dense dense = {.order = (size_t)a->rows};
    struct csr sparse = {0};
    double *noises = NULL;
    clspai_status status;

    TRY(device_csr_download(a, &sparse));
    TRY(csr_fill_in(device->log, &sparse, &dense.m));
    TRY(allocate(device->log, &noises, 3 * dense.order));
    TRY(allocate(device->log, &dense.pivot_row, dense.order));
    dense.row_scale = noises + dense.order;
    dense.column_scale = noises + 2 * dense.order;
    TRY(buffer_read_values(noise, scalar_of(false, scalar_is_single(a->scalar)), dense.order, CLSPAI_DOUBLE, noises));
    if (sign != 0)
        decouple_held_rows(&dense);
    equilibrate(&dense, noises, sign != 0);
    invert(&dense, sign);
    unscale(&dense, sign != 0);
    TRY(device_csr_upload(device, &dense.m, a->scalar, out));
done:
    csr_free(&sparse);
    csr_free(&dense.m);
    free(dense.pivot_row);
    free(noises);
    return status;
}
