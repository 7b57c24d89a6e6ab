#include "reference/filter.h"

#include "reference/adaptive.h"
#include "reference/pattern.h"

clspai_status unfiltered_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *row,
                             struct fit *fit, bool *is_doubtful)
{
    clspai_status status;

    if (!problem->options.adaptive)
        TRY(pattern_row(worker, problem, i, row, is_doubtful));
    else if (problem->options.method == METHOD_FSAI)
        TRY(adaptive_fsai_grow(worker, problem, i, row, is_doubtful));
    else
        TRY(adaptive_spai_grow(worker, problem, i, row, is_doubtful));
    TRY(fit_row(worker, problem, row, fit));
    fit_store(fit, row);
done:
    return status;
}

/* Compares a row with `source`, which has the pattern of the fit, filtered. `uncertainty` bounds the error in an
 * unknown of the source: an entry that close to t may go either way, and without it the errors of the others no longer
 * cancel. */
static void compare(const struct problem *problem, const struct fit *fit, const struct row *source, double uncertainty,
                    const struct row *row, struct verdict *verdict)
{
    const struct limits *limits = &problem->limits;
    double t = problem->options.filter, slack = uncertainty + limits->per_growth * t, factor;
    bool errors_cancel = row->length == source->length && problem->options.method != METHOD_ISAI;
    double tolerance = limits->floor + fit->rounding + (errors_cancel ? 0 : uncertainty);
    double complex *y = fit_unknowns(fit, source);
    int32_t kept = 0;

    for (int32_t k = 0; k < source->length; k++) {
        double size = source->column[k] == row->index ? INFINITY : cabs(y[k]);
        bool is_kept = row_find(row, source->column[k]) >= 0;

        if (is_kept && size < t - slack)
            verdict_fail(verdict, "keeps an entry that --filter drops");
        if (!is_kept && size >= t + slack)
            verdict_fail(verdict, "lacks an entry that --filter keeps");
        kept += is_kept;
        y[k] = is_kept ? y[k] : 0;
    }
    if (kept < row->length)
        verdict_fail(verdict, "has an entry outside the pattern");
    factor = filter_rescaling(fit, y);
    for (int32_t k = 0; k < source->length; k++) {
        int32_t place = row_find(row, source->column[k]);

        y[k] = place < 0 ? 0 : y[k] * factor - row->value[place] * fit->local.scale[k];
    }
    verdict_add(verdict, fit_error(fit, y) / tolerance, "differs from the filtered reference");
}

clspai_status filter_judge_known(struct worker *worker, const struct problem *problem, const struct row *unfiltered,
                                 const struct row *row, struct verdict *verdict)
{
    struct fit fit = {0};
    clspai_status status;

    TRY(fit_row(worker, problem, unfiltered, &fit));
    compare(problem, &fit, unfiltered, 0, row, verdict);
done:
    fit_free(&fit);
    return status;
}

/* What holds of a filtered row whatever it was made from. Rescaling shrinks an fsai row, so its entries tell nothing.
 */
static bool may_be_filtered(const struct problem *problem, const struct row *row)
{
    double least = problem->options.filter * (1 - problem->limits.per_growth);

    for (int32_t k = 0; problem->options.method != METHOD_FSAI && k < row->length; k++)
        if (row->column[k] != row->index && cabs(row->value[k]) * problem->norm[row->column[k]] < least)
            return false;
    return row->length <= problem->options.max_entries;
}

clspai_status filter_judge_alone(struct worker *worker, const struct problem *problem, const struct row *row,
                                 struct verdict *verdict)
{
    struct row source = {0};
    struct fit fit = {0};
    bool is_doubtful = false;
    clspai_status status;

    TRY(unfiltered_row(worker, problem, row->index, &source, &fit, &is_doubtful));
    if (isinf(fit.condition)) {
        verdict_fail(verdict, fit_failure(&fit));
        goto done;
    }
    compare(problem, &fit, &source, fit.uncertainty, row, verdict);
    if (verdict->ratio > 1 && (is_doubtful || fit.is_deficient || fit.may_fall_back) && may_be_filtered(problem, row))
        *verdict = (struct verdict){.is_undecided = true};
    verdict->is_deficient = fit.is_deficient;
    verdict->is_unconverged = !fit.is_hermitian && problem->options.adaptive && fit.residual > problem->options.eps;
done:
    row_free(&source);
    fit_free(&fit);
    return status;
}
