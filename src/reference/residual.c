/* The Frobenius norm of the residual, row by row, with no product stored; on a graph with hubs, by its cycles. */
#include "base/memory.h"
#include "reference/cycles.h"
#include "reference/factor_residual.h"
#include "reference/problem.h"
#include "reference/reference.h"

struct product {
    const struct csr *left;
    struct long_rows right;
    double *row_norm;
};

/* One row of L X - I. */
static clspai_status measure_row(struct worker *worker, void *data, int32_t i)
{
    const struct product *product = data;
    const struct csr *left = product->left, *x = product->right.a;
    const int32_t first = left->start[i], *rows = left->column + first;
    int32_t apart = long_rows_find(&product->right, rows, csr_row_length(left, i));
    struct sum *sum = &worker->first;
    double rest = 0;

    sum_clear(sum);
    sum->value[sum_touch(sum, i)] = -1;
    for (int32_t k = 0; k < csr_row_length(left, i); k++)
        if (k != apart)
            sum_add_row(sum, csr_value(left, (size_t)first + k), x, rows[k]);
    if (apart >= 0) {
        double complex weight = csr_value(left, (size_t)first + apart);
        int32_t *entry = worker->second.column, count;

        sum_clear(&worker->second);
        rest = cabs(weight) * long_rows_split(&product->right, rows[apart], sum, entry, &count);
        for (int32_t k = 0; k < count; k++)
            sum->value[sum_find(sum, x->column[entry[k]])] += weight * csr_value(x, (size_t)entry[k]);
    }
    product->row_norm[i] = hypot(norm_of(sum->value, sum->count), rest);
    return CLSPAI_OK;
}

static clspai_status residual_by_rows(struct log *log, const struct csr *l, const struct csr *x, bool is_factor,
                                      double identity, double *out)
{
    struct product product = {.left = l};
    clspai_status status;

    TRY(allocate(log, &product.row_norm, x->rows));
    if (is_factor) {
        TRY(factor_residual(log, x, l, identity, product.row_norm));
    } else {
        TRY(long_rows_create(log, x, &product.right));
        TRY(workers_run(log, x->rows, x->rows, measure_row, &product));
    }
    *out = norm_of_parts(product.row_norm, (size_t)x->rows);
done:
    free(product.row_norm);
    long_rows_free(&product.right);
    return status;
}

clspai_status reference_residual(struct log *log, const struct csr *a, const struct csr *m,
                                 const struct options *options, double *out)
{
    bool is_factor = options->method == METHOD_FSAI;
    struct csr a_transposed = {0}, m_transposed = {0};
    double identity, norm;
    clspai_status status;

    TRY(require_square(log, a, m, "M"));
    identity = is_factor && reference_is_negative(a) ? -1 : 1;
    if (!is_factor && options->side == SIDE_RIGHT) {
        TRY(csr_transpose(log, a, &a_transposed));
        TRY(csr_transpose(log, m, &m_transposed));
        a = &a_transposed;
        m = &m_transposed;
    }
    TRY(residual_by_cycles(log, m, a, is_factor, identity, &norm));
    if (isnan(norm))
        TRY(residual_by_rows(log, m, a, is_factor, identity, &norm));
    *out = norm;
done:
    csr_free(&a_transposed);
    csr_free(&m_transposed);
    return status;
}
