#include "support/reference_build.h"

#include "base/memory.h"
#include "reference/diagonal.h"
#include "reference/filter.h"
#include "reference/pattern.h"

static clspai_status diagonal_row(struct log *log, const struct problem *problem, int32_t i, struct row *out)
{
    clspai_status status;

    TRY(row_create(log, i, 1, out));
    row_insert(out, i);
    out->value[0] = 1 / diagonal_divisor(problem, i);
done:
    return status;
}

/* Filters a row that has the pattern of `fit`. */
static void filter_apply(const struct problem *problem, const struct fit *fit, struct row *row)
{
    double complex *y = fit_unknowns(fit, row);
    int32_t kept = 0;
    double factor;

    for (int32_t k = 0; k < row->length; k++) {
        if (row->column[k] != row->index && cabs(y[k]) < problem->options.filter) {
            y[k] = 0;
            continue;
        }
        row->column[kept] = row->column[k];
        row->value[kept++] = row->value[k];
    }
    row->length = kept;
    factor = filter_rescaling(fit, y);
    for (int32_t k = 0; k < kept; k++)
        row->value[k] *= factor;
}

struct building {
    struct problem problem;
    struct row *rows;
};

static clspai_status build_row(struct worker *worker, void *data, int32_t i)
{
    const struct building *building = data;
    const struct problem *problem = &building->problem;
    struct row *row = &building->rows[i];
    struct fit fit = {0};
    bool is_doubtful = false;
    clspai_status status;

    if (method_is_diagonal(problem->options.method))
        return diagonal_row(&worker->log, problem, i, row);
    TRY(unfiltered_row(worker, problem, i, row, &fit, &is_doubtful));
    if (isinf(fit.condition))
        FAIL(&worker->log, CLSPAI_ERROR_UNSUITABLE, "row %d %s", i + 1, fit_failure(&fit));
    if (problem->options.filter > 0)
        filter_apply(problem, &fit, row);
done:
    fit_free(&fit);
    return status;
}

static clspai_status assemble(struct log *log, const struct row *rows, int32_t n, bool is_complex, struct csr *out)
{
    int64_t entries = 0;
    clspai_status status;

    for (int32_t i = 0; i < n; i++)
        entries += rows[i].length;
    if (entries > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "M would have %lld entries; the limit is 2^31 - 1", (long long)entries);
    TRY(csr_create(log, n, n, (int32_t)entries, is_complex, out));
    for (int32_t i = 0, p = 0; i < n; i++) {
        for (int32_t k = 0; k < rows[i].length; k++, p++) {
            out->column[p] = rows[i].column[k];
            csr_set_value(out, (size_t)p, rows[i].value[k]);
        }
        out->start[i + 1] = p;
    }
done:
    return status;
}

clspai_status reference_build(struct log *log, const struct csr *a, const struct options *options, struct csr *out)
{
    struct building building = {0};
    struct csr m = {0};
    const struct csr *result;
    clspai_status status;

    TRY(problem_create(log, a, options, NULL, &building.problem));
    if (pattern_is_own(&building.problem.options))
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "there is no M to take the pattern from");
    TRY(allocate(log, &building.rows, a->rows));
    TRY(workers_run(log, a->rows, a->rows, build_row, &building));
    TRY(assemble(log, building.rows, a->rows, a->is_complex, &m));
    TRY(transform_apply(log, &building.problem.transform, W_TO_M, &m, &m, &result));
    *out = m;
    m = (struct csr){0};
done:
    for (int32_t i = 0; building.rows && i < a->rows; i++)
        row_free(&building.rows[i]);
    free(building.rows);
    problem_free(&building.problem);
    csr_free(&m);
    return status;
}
