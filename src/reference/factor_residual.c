/* A dense row of A or column of G makes G A G^H dense, but only by a term of low rank. So a row of the product is kept
 * as a sparse part plus a combination of a few dense vectors, whose norm comes from their Gram matrix. */
#include "reference/factor_residual.h"

#include "base/memory.h"
#include "reference/workers.h"

enum { DENSE_LENGTH = 1024, MOST_DENSE = 16 };

struct product {
    const struct csr *a, *g;
    struct csr adjoint; /* of G */
    double identity, *row_norm;

    /* Dense vector k is row `row` of G^H, or that row of A times G^H. */
    int count;
    struct {
        const struct csr *of;
        int32_t row;
        double complex *value;
    } dense[MOST_DENSE];
    double complex gram[MOST_DENSE][MOST_DENSE];
};

static void add_to_dense(double complex *vector, double complex weight, const struct csr *a, int32_t row)
{
    for (int32_t p = a->start[row]; p < a->start[row + 1]; p++)
        vector[a->column[p]] += weight * csr_value(a, (size_t)p);
}

static clspai_status keep_dense(struct log *log, struct product *product, const struct csr *of, int32_t row)
{
    const struct csr *a = product->a;
    int k = product->count;
    double complex *vector;
    clspai_status status = CLSPAI_OK;

    if (csr_row_length(of, row) <= DENSE_LENGTH || k == MOST_DENSE)
        goto done;
    TRY(allocate(log, &vector, a->rows));
    product->dense[k].of = of;
    product->dense[k].row = row;
    product->dense[product->count++].value = vector;
    if (of == a)
        for (int32_t p = a->start[row]; p < a->start[row + 1]; p++)
            add_to_dense(vector, csr_value(a, (size_t)p), &product->adjoint, a->column[p]);
    else
        add_to_dense(vector, 1, of, row);
    for (int other = 0; other <= k; other++) {
        for (int32_t j = 0; j < a->rows; j++)
            product->gram[k][other] += vector[j] * conj(product->dense[other].value[j]);
        product->gram[other][k] = conj(product->gram[k][other]);
    }
done:
    return status;
}

/* sum += weight of(row,:), unless that row has a dense vector: then its coefficient takes the weight. */
static void add_row(const struct product *product, struct sum *sum, double complex *coefficient, double complex weight,
                    const struct csr *of, int32_t row)
{
    for (int k = 0; k < product->count; k++)
        if (product->dense[k].row == row && product->dense[k].of == of) {
            coefficient[k] += weight;
            return;
        }
    sum_add_row(sum, weight, of, row);
}

/* Adds the dense vectors to the sum where it has entries, and returns their norm in all other columns. */
static double merge_dense(const struct product *product, const double complex *coefficient, struct sum *sum)
{
    double squares = 0;

    for (int k = 0; k < product->count; k++)
        for (int other = 0; other < product->count; other++)
            squares += creal(coefficient[k] * product->gram[k][other] * conj(coefficient[other]));
    for (int32_t place = 0; product->count > 0 && place < sum->count; place++) {
        double complex entry = 0;

        for (int k = 0; k < product->count; k++)
            entry += coefficient[k] * product->dense[k].value[sum->column[place]];
        sum->value[place] += entry;
        squares -= creal(entry * conj(entry));
    }
    return squares < 0 || sum->count == product->a->rows ? 0 : sqrt(squares);
}

static clspai_status measure_row(struct worker *worker, void *data, int32_t i)
{
    const struct product *product = data;
    const struct csr *g = product->g;
    struct sum *half = &worker->first, *whole = &worker->second;
    double complex coefficient[MOST_DENSE] = {0};
    double rest;

    sum_clear(half);
    sum_clear(whole);
    for (int32_t p = g->start[i]; p < g->start[i + 1]; p++)
        add_row(product, half, coefficient, csr_value(g, (size_t)p), product->a, g->column[p]);
    whole->value[sum_touch(whole, i)] = -product->identity;
    for (int32_t k = 0; k < half->count; k++)
        add_row(product, whole, coefficient, half->value[k], &product->adjoint, half->column[k]);
    rest = merge_dense(product, coefficient, whole);
    product->row_norm[i] = hypot(norm_of(whole->value, whole->count), rest);
    return CLSPAI_OK;
}

clspai_status factor_residual(struct log *log, const struct csr *a, const struct csr *g, double identity,
                              double *row_norm)
{
    struct product product = {.a = a, .g = g, .identity = identity, .row_norm = row_norm};
    struct csr *adjoint = &product.adjoint;
    clspai_status status;

    TRY(adjoint_of(log, g, adjoint));
    /* A row of A that only a few rows of G use costs little, and walking it is exact. */
    for (int32_t j = 0; j < a->rows; j++)
        if (csr_row_length(adjoint, j) > DENSE_LENGTH) {
            TRY(keep_dense(log, &product, adjoint, j));
            TRY(keep_dense(log, &product, a, j));
        }
    TRY(workers_run(log, a->rows, a->rows, measure_row, &product));
done:
    for (int k = 0; k < product.count; k++)
        free(product.dense[k].value);
    csr_free(adjoint);
    return status;
}
