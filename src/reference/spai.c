/* m = argmin || m X(J,:) - e_i ||, by QR. */
#include "base/memory.h"
#include "reference/cxsparse.h"
#include "reference/fit.h"
#include "reference/rank.h"

/* Solves for the listed unknowns, with the others zero. */
static clspai_status solve_listed(struct log *log, const struct problem *problem, const int32_t *list, int32_t count,
                                  struct fit *fit)
{
    struct local part = {0};
    clspai_status status;

    TRY(local_select(log, &fit->local, list, count, &part));
    TRY(cxsparse_solve(log, &part, problem->is_complex, FACTOR_QR, fit->unknowns, &fit->condition));
    for (int32_t k = 0; k < fit->local.unknowns; k++)
        fit->y[k] = 0;
    for (int32_t k = 0; k < count; k++)
        fit->y[list[k]] = fit->unknowns[k];
done:
    local_free(&part);
    return status;
}

clspai_status spai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern, struct fit *out)
{
    const struct limits *limits = &problem->limits;
    struct log *log = &worker->log;
    int32_t *list = NULL, count = 0;
    clspai_status status;

    TRY(local_of_rows(worker, problem, pattern, &out->local));
    TRY(fit_allocate(log, out));
    TRY(allocate(log, &list, pattern->length));
    for (int32_t k = 0; k < pattern->length; k++)
        if (out->local.scale[k] > 0)
            list[count++] = k;
    TRY(solve_listed(log, problem, list, count, out));
    out->is_deficient = out->condition > limits->rank;
    if (out->condition > 1 / limits->dependent) {
        TRY(independent_columns(log, &out->local, problem->is_complex, limits->dependent, list, &count));
        TRY(solve_listed(log, problem, list, count, out));
    }
    /* Past the limit the residual decides, so the tolerance grows no further. */
    if (isfinite(out->condition))
        out->condition = MIN(out->condition, limits->rank);
    fit_measure(out, limits);
done:
    free(list);
    return status;
}

/* How much worse a row's residual is than the reference's, over what rounding explains. An error d adds ||d X|| to the
 * residual at a right angle. A row that keeps nearly dependent rows has large entries, whose rounding counts too, but
 * only up to the tolerance at the rank limit: size must not buy a pass. */
static double residual_ratio(const struct fit *fit, const struct limits *limits, const struct row *row)
{
    const double complex *y = fit_unknowns(fit, row);
    double own_rounding = MIN(limits->roundoff * local_growth(&fit->local, y, fit->equations),
                              limits->per_condition * limits->rank * fit->residual);
    double allowed = hypot(fit->residual, limits->floor) - fit->residual + fit->rounding + own_rounding;
    double excess = local_residual(&fit->local, y, fit->equations) - fit->residual;

    return excess <= 0 ? 0 : excess / allowed;
}

void spai_compare(const struct fit *fit, const struct limits *limits, const struct row *row, struct verdict *verdict)
{
    double ratio = fit_error_ratio(fit, limits, row);

    verdict->is_deficient = fit->is_deficient;
    if (isinf(fit->condition))
        verdict_fail(verdict, fit_failure(fit));
    else if (fit->is_deficient)
        verdict_add(verdict, fmin(ratio, residual_ratio(fit, limits, row)),
                    "is rank deficient and has a larger residual than the reference");
    else
        verdict_add(verdict, ratio, "differs from the reference");
}
