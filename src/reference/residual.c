/* The Frobenius norm of the residual, row by row, with no product stored. */
#include "base/memory.h"
#include "reference/long_rows.h"
#include "reference/problem.h"
#include "reference/reference.h"

#include <math.h>

struct product {
    const struct csr *left;
    struct long_rows middle;
    struct csr right; /* G^H for fsai; else empty */
    double identity;  /* what the diagonal should be */
    double *row_norm;
};

/* One row of L X - I. */
static clspai_status two_factors(struct worker *worker, void *data, int32_t i)
{
    const struct product *product = data;
    const struct csr *left = product->left, *x = product->middle.a;
    const int32_t first = left->start[i], *rows = left->column + first;
    int32_t apart = long_rows_find(&product->middle, rows, length_of_row(left, i));
    struct sum *sum = &worker->first;
    double rest = 0;

    sum_clear(sum);
    sum->value[sum_touch(sum, i)] = -1;
    for (int32_t k = 0; k < length_of_row(left, i); k++)
        if (k != apart)
            sum_add_row(sum, csr_value(left, (size_t)first + k), x, rows[k]);
    if (apart >= 0) {
        double complex weight = csr_value(left, (size_t)first + apart);
        int32_t *entry = worker->second.column, count;

        sum_clear(&worker->second);
        rest = cabs(weight) * long_rows_split(&product->middle, rows[apart], sum, entry, &count);
        for (int32_t k = 0; k < count; k++)
            sum->value[sum_find(sum, x->column[entry[k]])] += weight * csr_value(x, (size_t)entry[k]);
    }
    product->row_norm[i] = hypot(norm_of(sum->value, sum->count), rest);
    return CLSPAI_OK;
}

/* One row of G A G^H - I. */
static clspai_status three_factors(struct worker *worker, void *data, int32_t i)
{
    const struct product *product = data;
    const struct csr *g = product->left;
    struct sum *half = &worker->first, *whole = &worker->second;

    sum_clear(half);
    sum_clear(whole);
    for (int32_t p = g->start[i]; p < g->start[i + 1]; p++)
        sum_add_row(half, csr_value(g, (size_t)p), product->middle.a, g->column[p]);
    whole->value[sum_touch(whole, i)] = -product->identity;
    for (int32_t k = 0; k < half->count; k++)
        sum_add_row(whole, half->value[k], &product->right, half->column[k]);
    product->row_norm[i] = norm_of(whole->value, whole->count);
    return CLSPAI_OK;
}

static clspai_status adjoint(struct log *log, const struct csr *g, struct csr *out)
{
    clspai_status status;

    TRY(csr_transpose(log, g, out));
    for (int32_t p = 0; out->is_complex && p < csr_entries(out); p++)
        csr_set_value(out, (size_t)p, conj(csr_value(out, (size_t)p)));
done:
    return status;
}

clspai_status reference_residual(struct log *log, const struct csr *a, const struct csr *m,
                                 const struct options *options, double *out)
{
    struct product product = {.left = m, .middle.a = a, .identity = reference_is_negative(a) ? -1 : 1};
    struct csr a_transposed = {0}, m_transposed = {0};
    clspai_status status;

    TRY(require_square(log, a, m, "M"));
    TRY(allocate(log, &product.row_norm, a->rows));
    if (options->method == METHOD_FSAI) {
        TRY(adjoint(log, m, &product.right));
        TRY(workers_run(log, a->rows, a->rows, three_factors, &product));
    } else {
        if (options->side == SIDE_RIGHT) {
            TRY(csr_transpose(log, a, &a_transposed));
            TRY(csr_transpose(log, m, &m_transposed));
            product.left = &m_transposed;
        }
        TRY(long_rows_create(log, options->side == SIDE_RIGHT ? &a_transposed : a, &product.middle));
        TRY(workers_run(log, a->rows, a->rows, two_factors, &product));
    }
    *out = norm_of_parts(product.row_norm, (size_t)a->rows);
done:
    free(product.row_norm);
    csr_free(&product.right);
    long_rows_free(&product.middle);
    csr_free(&a_transposed);
    csr_free(&m_transposed);
    return status;
}
