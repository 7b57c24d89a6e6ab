/* The check: a verdict on each row of a sample, and their summary. */
#include "base/memory.h"
#include "reference/diagonal.h"
#include "reference/pattern.h"
#include "reference/reference.h"
#include "reference/sample.h"

#include <stdio.h>

struct checking {
    struct problem problem;
    const struct csr *w;
    int32_t *rows;
    struct verdict *verdicts;
};

/* The pattern and the values of a row that no filter has touched. */
static clspai_status judge_fitted(struct worker *worker, const struct problem *problem, const struct row *row,
                                  struct verdict *verdict)
{
    if (problem->options.method == METHOD_FSAI && (row->length == 0 || row->column[row->length - 1] != row->index))
        verdict_fail(verdict, "does not end at its diagonal, as a row of a lower triangular factor does");
    else if (!pattern_is_own(&problem->options))
        pattern_judge(worker, problem, row, verdict);
    return verdict->ratio > 1 ? CLSPAI_OK : judge_values(worker, problem, row, verdict);
}

static clspai_status check_row(struct worker *worker, void *data, int32_t item)
{
    const struct checking *checking = data;
    const struct problem *problem = &checking->problem;
    struct verdict *verdict = &checking->verdicts[item];
    struct row row = {0};
    clspai_status status;

    TRY(row_extract(&worker->log, checking->w, checking->rows[item], &row));
    if (!isfinite(norm_of(row.value, row.length)))
        verdict_fail(verdict, "is not finite");
    else if (method_is_diagonal(problem->options.method))
        diagonal_judge(problem, &row, verdict);
    else
        TRY(judge_fitted(worker, problem, &row, verdict));
done:
    row_free(&row);
    return status;
}

static struct reference_result summarize(const struct checking *checking, int32_t count)
{
    const struct verdict *verdicts = checking->verdicts, *worst = verdicts;
    struct reference_result result = {.rows = count};
    char size[64] = "";

    for (int32_t k = 0; k < count; k++) {
        result.failed += verdicts[k].ratio > 1;
        result.unconverged += verdicts[k].is_unconverged;
        result.undecided += verdicts[k].is_undecided;
        worst = verdicts[k].ratio > worst->ratio ? &verdicts[k] : worst;
    }
    result.passed = result.failed == 0;
    result.worst = worst->ratio;
    result.worst_row = checking->rows[worst - verdicts];
    if (isfinite(worst->ratio))
        snprintf(size, sizeof size, ", by %.3g times the tolerance", worst->ratio);
    if (!result.passed)
        snprintf(result.reason, sizeof result.reason, "%s %d %s%s",
                 checking->problem.options.side == SIDE_RIGHT ? "column" : "row", result.worst_row + 1, worst->reason,
                 size);
    return result;
}

/* G serves A and -A alike, so a wrong sign shows in no row and spoils them all. */
static void fail_sign(bool is_negative, struct reference_result *result)
{
    *result = (struct reference_result){.rows = result->rows, .failed = result->rows, .worst = INFINITY};
    snprintf(result->reason, sizeof result->reason, "the factor is marked as that of %s, but A has a %s diagonal",
             is_negative ? "-A" : "A", is_negative ? "positive" : "negative");
}

clspai_status reference_check(struct log *log, const struct csr *a, const struct reference_subject *subject,
                              const struct options *options, int64_t rows, struct reference_result *out)
{
    int32_t count = rows > 0 && rows < a->rows ? (int32_t)rows : a->rows;
    struct checking checking = {0};
    struct csr w = {0};
    clspai_status status;

    TRY(require_square(log, a, subject->m, "M"));
    TRY(problem_create(log, a, options, &checking.problem));
    TRY(problem_unfold(log, &checking.problem, subject->m, &w, &checking.w));
    TRY(allocate(log, &checking.rows, count));
    TRY(allocate(log, &checking.verdicts, count));
    TRY(sample_rows(log, checking.problem.x, checking.w, count, checking.rows));
    TRY(workers_run(log, a->rows, count, check_row, &checking));
    *out = summarize(&checking, count);
    if (out->passed && options->method == METHOD_FSAI && subject->is_negative != reference_is_negative(a))
        fail_sign(subject->is_negative, out);
done:
    free(checking.rows);
    free(checking.verdicts);
    problem_free(&checking.problem);
    csr_free(&w);
    return status;
}
