/* The check: a verdict on each row of a sample, and their summary. */
#include "base/memory.h"
#include "reference/adaptive.h"
#include "reference/diagonal.h"
#include "reference/filter.h"
#include "reference/pattern.h"
#include "reference/reference.h"
#include "reference/sample.h"

#include <stdio.h>

struct checking {
    struct problem problem;
    const struct csr *w, *unfiltered;
    int32_t *rows;
    struct verdict *verdicts;
};

/* What is wrong with a row whatever the entries of A are, or NULL. */
static const char *shape_fault(const struct options *options, const struct row *row)
{
    if (!isfinite(norm_of(row->value, row->length)))
        return "is not finite";
    if (options->method == METHOD_FSAI && (row->length == 0 || row->column[row->length - 1] != row->index))
        return "does not end at its diagonal, as a row of a lower triangular factor does";
    if (options->adaptive && row_find(row, row->index) < 0)
        return "lacks its diagonal";
    if (row->length > options->max_entries && !pattern_is_own(options))
        return "is longer than --max-entries";
    return NULL;
}

/* The pattern and the values of a row that no filter has touched. */
static clspai_status judge_unfiltered(struct worker *worker, const struct problem *problem, const struct row *row,
                                      struct verdict *verdict)
{
    const struct options *options = &problem->options;

    if (options->adaptive && options->method == METHOD_FSAI)
        return adaptive_fsai_judge(worker, problem, row, verdict);
    if (options->adaptive)
        return adaptive_spai_judge(worker, problem, row, verdict);
    if (!pattern_is_own(options))
        pattern_judge(worker, problem, row, verdict);
    return verdict->ratio > 1 ? CLSPAI_OK : judge_values(worker, problem, row, verdict);
}

/* The row before the filter, and then what the filter made of it. */
static clspai_status judge_both(struct worker *worker, const struct checking *checking, const struct row *row,
                                struct verdict *verdict)
{
    const struct problem *problem = &checking->problem;
    struct row unfiltered = {0};
    const char *fault;
    clspai_status status;

    TRY(row_extract(&worker->log, checking->unfiltered, row->index, &unfiltered));
    if ((fault = shape_fault(&problem->options, &unfiltered)))
        verdict_fail(verdict, fault);
    else
        TRY(judge_unfiltered(worker, problem, &unfiltered, verdict));
    if (verdict->ratio <= 1)
        TRY(filter_judge_known(worker, problem, &unfiltered, row, verdict));
done:
    row_free(&unfiltered);
    return status;
}

static clspai_status check_row(struct worker *worker, void *data, int32_t item)
{
    const struct checking *checking = data;
    const struct problem *problem = &checking->problem;
    struct verdict *verdict = &checking->verdicts[item];
    struct row row = {0};
    const char *fault;
    clspai_status status;

    TRY(row_extract(&worker->log, checking->w, checking->rows[item], &row));
    if ((fault = shape_fault(&problem->options, &row)))
        verdict_fail(verdict, fault);
    else if (method_is_diagonal(problem->options.method))
        diagonal_judge(problem, &row, verdict);
    else if (problem->options.filter == 0)
        TRY(judge_unfiltered(worker, problem, &row, verdict));
    else if (checking->unfiltered)
        TRY(judge_both(worker, checking, &row, verdict));
    else
        TRY(filter_judge_alone(worker, problem, &row, verdict));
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
        result.deficient += verdicts[k].is_deficient;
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

/* A fault that no checked row shows and that spoils M as a whole, or NULL. */
static const char *common_fault(const struct problem *problem, const struct reference_subject *subject)
{
    if (!isfinite(norm_of_entries(subject->m, 0, csr_entries(subject->m))))
        return "M has a value that is not finite, in a row outside the sample";
    if (!problem->transform.is_sound)
        return "the scaled matrix is not A with its rows permuted and its rows and columns scaled";
    if (problem->options.method == METHOD_FSAI && subject->is_negative != (problem->sign < 0))
        return subject->is_negative ? "the factor is marked as that of -A, but A has a positive diagonal"
                                    : "the factor is marked as that of A, but A has a negative diagonal";
    return NULL;
}

clspai_status reference_check(struct log *log, const struct csr *a, const struct reference_subject *subject,
                              const struct options *options, int64_t rows, struct reference_result *out)
{
    int32_t count = rows > 0 && rows < a->rows ? (int32_t)rows : a->rows;
    struct checking checking = {0};
    struct csr w = {0}, unfiltered = {0};
    const char *fault;
    clspai_status status;

    TRY(require_square(log, a, subject->m, "M"));
    TRY(problem_create(log, a, options, subject->scaling, &checking.problem));
    TRY(transform_apply(log, &checking.problem.transform, M_TO_W, subject->m, &w, &checking.w));
    if (subject->unfiltered)
        TRY(transform_apply(log, &checking.problem.transform, M_TO_W, subject->unfiltered, &unfiltered,
                            &checking.unfiltered));
    else if (options->filter > 0 && pattern_is_own(&checking.problem.options))
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "a filtered M does not show the pattern that it was fitted on; give that with --pattern or --power");
    TRY(allocate(log, &checking.rows, count));
    TRY(allocate(log, &checking.verdicts, count));
    TRY(sample_rows(log, checking.problem.x, checking.w, count, checking.rows));
    TRY(workers_run(log, a->rows, count, check_row, &checking));
    *out = summarize(&checking, count);
    if (!out->passed && checking.problem.transform.scaling.row_of && !subject->scaling)
        log_notice(log, "M does not record its matching, so it may have been built on another that ties with this one");
    if (out->passed && (fault = common_fault(&checking.problem, subject))) {
        *out = (struct reference_result){.rows = count, .failed = count, .worst = INFINITY};
        snprintf(out->reason, sizeof out->reason, "%s", fault);
    }
done:
    free(checking.rows);
    free(checking.verdicts);
    problem_free(&checking.problem);
    csr_free(&w);
    csr_free(&unfiltered);
    return status;
}
