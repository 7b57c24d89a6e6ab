#include "reference/fit.h"

#include "base/memory.h"

#include <float.h>

clspai_status fit_row(struct worker *worker, const struct problem *problem, const struct row *pattern, struct fit *out)
{
    if (problem->options.method == METHOD_FSAI)
        return fsai_fit(worker, problem, pattern, out);
    return (problem->options.method == METHOD_ISAI ? isai_fit : spai_fit)(worker, problem, pattern, out);
}

clspai_status judge_values(struct worker *worker, const struct problem *problem, const struct row *row,
                           struct verdict *verdict)
{
    struct fit fit = {0};
    clspai_status status;

    if (problem->options.method == METHOD_ISAI)
        return isai_judge(worker, problem, row, verdict);
    TRY(fit_row(worker, problem, row, &fit));
    (fit.is_hermitian ? fsai_compare : spai_compare)(&fit, &problem->limits, row, verdict);
done:
    fit_free(&fit);
    return status;
}

clspai_status fit_allocate(struct log *log, struct fit *fit)
{
    clspai_status status;

    TRY(allocate(log, &fit->y, fit->local.unknowns));
    TRY(allocate(log, &fit->unknowns, fit->local.unknowns));
    TRY(allocate(log, &fit->equations, fit->local.equations));
done:
    return status;
}

void fit_free(struct fit *fit)
{
    local_free(&fit->local);
    free(fit->y);
    free(fit->unknowns);
    free(fit->equations);
    *fit = (struct fit){0};
}

void fit_measure(struct fit *fit, const struct limits *limits)
{
    /* An fsai row has no residual to speak of; its own size in the norm of the errors, which is 1, takes that place. */
    fit->residual = fit->is_hermitian ? 1 : local_residual(&fit->local, fit->y, fit->equations);
    fit->rounding = limits->per_growth * local_growth(&fit->local, fit->y, fit->equations) +
                    limits->per_condition * fit->condition * fit->residual;
    fit->uncertainty = fit->rounding * (fit->is_hermitian ? sqrt(fit->condition) : fit->condition);
}

void fit_store(const struct fit *fit, struct row *row)
{
    for (int32_t k = 0; k < row->length; k++)
        row->value[k] = fit->local.scale[k] > 0 ? fit->y[k] / fit->local.scale[k] : 0;
}

double complex *fit_unknowns(const struct fit *fit, const struct row *row)
{
    for (int32_t k = 0; k < row->length; k++)
        fit->unknowns[k] = row->value[k] * fit->local.scale[k];
    return fit->unknowns;
}

double fit_norm(const struct fit *fit, const double complex *unknowns)
{
    double complex energy = 0;

    local_multiply(&fit->local, unknowns, fit->equations);
    if (!fit->is_hermitian)
        return norm_of(fit->equations, fit->local.equations);
    for (int32_t k = 0; k < fit->local.unknowns; k++)
        energy += conj(unknowns[k]) * fit->equations[k];
    return sqrt(cabs(energy));
}

double fit_error(const struct fit *fit, const double complex *difference)
{
    /* Without the second term a huge vector in the null space could cancel to nothing. */
    return fit_norm(fit, difference) + DBL_EPSILON / 2 * norm_of(difference, fit->local.unknowns);
}

const char *fit_failure(const struct fit *fit)
{
    return fit->is_hermitian ? "has no fsai reference, since A is not Hermitian definite there"
                             : "has no finite reference";
}

double fit_error_ratio(const struct fit *fit, const struct limits *limits, const struct row *row)
{
    double complex *difference = fit_unknowns(fit, row);

    for (int32_t k = 0; k < row->length; k++)
        difference[k] -= fit->y[k];
    return isfinite(fit->rounding) ? fit_error(fit, difference) / (limits->floor + fit->rounding) : INFINITY;
}
