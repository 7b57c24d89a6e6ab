/* The whole reference M. */
#include "base/memory.h"
#include "reference/diagonal.h"
#include "reference/pattern.h"
#include "reference/reference.h"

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
    clspai_status status;

    if (method_is_diagonal(problem->options.method))
        return diagonal_row(&worker->log, problem, i, row);
    TRY(pattern_row(worker, problem, i, row));
    TRY(fit_row(worker, problem, row, &fit));
    if (isinf(fit.condition))
        FAIL(&worker->log, CLSPAI_ERROR_UNSUITABLE, "row %d has no reference%s", i + 1,
             fit.is_hermitian ? ", since A is not Hermitian definite there" : " that is finite");
    fit_store(&fit, row);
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
    clspai_status status;

    TRY(problem_create(log, a, options, &building.problem));
    if (!options->adaptive && pattern_is_own(options))
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "there is no M to take the pattern from");
    TRY(allocate(log, &building.rows, a->rows));
    TRY(workers_run(log, a->rows, a->rows, build_row, &building));
    TRY(assemble(log, building.rows, a->rows, a->is_complex, &m));
    TRY(problem_fold(log, &building.problem, &m));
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
