/* m X(J,J) = e_i(J), by LU; the spai row where that system is too ill conditioned. */
#include "base/memory.h"
#include "reference/cxsparse.h"
#include "reference/fit.h"

/* Two estimates of a condition may differ by this factor. */
static const double estimate_spread = 100;

/* Scales every equation to a largest entry of 1, and returns what it divided the target by. */
static double equilibrate_equations(struct local *square, double complex *largest)
{
    int32_t entries = square->start[square->unknowns];

    for (int32_t e = 0; e < square->equations; e++)
        largest[e] = 0;
    for (int32_t p = 0; p < entries; p++)
        largest[square->equation[p]] = fmax(creal(largest[square->equation[p]]), cabs(square->value[p]));
    for (int32_t p = 0; p < entries; p++)
        if (largest[square->equation[p]] != 0)
            square->value[p] /= creal(largest[square->equation[p]]);
    return square->target < 0 || largest[square->target] == 0 ? 1 : creal(largest[square->target]);
}

/* The square system's solution and its condition, which is infinite if it is singular. */
static clspai_status square_fit(struct worker *worker, const struct problem *problem, const struct row *pattern,
                                struct fit *out)
{
    struct local square = {0};
    double complex *work = NULL;
    double target_scale, error, most_stretch = 1;
    clspai_status status;

    TRY(local_of_rows(worker, problem, pattern, &out->local));
    TRY(fit_allocate(&worker->log, out));
    TRY(local_of_square(worker, problem, pattern, &square));
    TRY(allocate(&worker->log, &work, square.equations));
    local_normalize(&square);
    target_scale = equilibrate_equations(&square, work);
    TRY(cxsparse_solve(&worker->log, &square, problem->is_complex, FACTOR_LU, out->y, &out->condition));
    error = problem->limits.per_condition * out->condition * norm_of(out->y, pattern->length) / target_scale;
    for (int32_t k = 0; isfinite(out->condition) && k < pattern->length; k++) {
        double stretch = out->local.scale[k] / square.scale[k];

        out->y[k] = out->y[k] / target_scale * stretch;
        most_stretch = MAX(most_stretch, stretch);
    }
    fit_measure(out, &problem->limits);
    /* A row of X that lies mostly outside J magnifies the error that the square system leaves in its unknown. */
    out->uncertainty += error * most_stretch;
    if (!isfinite(out->residual))
        out->condition = INFINITY;
    out->may_fall_back = out->condition > problem->limits.isai_condition / estimate_spread;
done:
    free(work);
    local_free(&square);
    return status;
}

clspai_status isai_fit(struct worker *worker, const struct problem *problem, const struct row *pattern, struct fit *out)
{
    clspai_status status;

    TRY(square_fit(worker, problem, pattern, out));
    if (out->condition > problem->limits.isai_condition) {
        fit_free(out);
        TRY(spai_fit(worker, problem, pattern, out));
        out->may_fall_back = true;
    }
done:
    return status;
}

/* The normwise backward error in the row-scaled square system, over rounding level. A huge null vector of a singular
 * system has a tiny backward error, so there the equations must also hold roughly. */
static clspai_status backward_ratio(struct worker *worker, const struct problem *problem, const struct row *row,
                                    bool is_singular, double *out)
{
    struct fit square = {0};
    const double complex *y;
    double allowed;
    clspai_status status;

    TRY(local_of_square(worker, problem, row, &square.local));
    TRY(fit_allocate(&worker->log, &square));
    local_normalize(&square.local);
    y = fit_unknowns(&square, row);
    allowed = problem->limits.per_condition * (1 + sqrt(row->length) * norm_of(y, row->length));
    *out = local_residual(&square.local, y, square.equations) /
           (is_singular ? MIN(allowed, 1 / estimate_spread) : allowed);
done:
    fit_free(&square);
    return status;
}

clspai_status isai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                         struct verdict *verdict)
{
    const struct limits *limits = &problem->limits;
    struct fit fit = {0}, spai = {0};
    struct verdict as_spai = {0};
    double ratio;
    clspai_status status;

    TRY(square_fit(worker, problem, row, &fit));
    TRY(backward_ratio(worker, problem, row, fit.condition > limits->isai_condition * estimate_spread, &ratio));
    if (fit.condition <= limits->isai_condition)
        ratio = fmin(ratio, fit_error_ratio(&fit, limits, row));
    if (fit.may_fall_back) {
        TRY(spai_fit(worker, problem, row, &spai));
        spai_compare(&spai, limits, row, &as_spai);
        ratio = fmin(ratio, as_spai.ratio);
        verdict->is_deficient = as_spai.is_deficient;
    }
    verdict_add(verdict, ratio,
                fit.may_fall_back ? "is ill conditioned and is neither the isai nor the spai row"
                                  : "differs from the reference");
done:
    fit_free(&fit);
    fit_free(&spai);
    return status;
}
