/* Grote and Huckle's algorithm, SIAM J. Sci. Comput. 18 (1997). */
#include "base/memory.h"
#include "reference/adaptive.h"
#include "reference/choice.h"

static void offer_candidate(const struct problem *problem, const struct row *row, int32_t j, struct sum *candidates)
{
    if (problem->norm[j] > 0 && csr_row_length(problem->x, j) <= CANDIDATE_LENGTH && row_find(row, j) < 0)
        sum_touch(candidates, j);
}

/* Leaves r = m X - e_i in worker->first. Leaves in worker->second the rows j outside the pattern that meet an entry of
 * r above `noise`, each with its gain |r x_j^H| / ||x_j||. False if it passed over an entry of r or part of a column.
 */
static bool find_candidates(struct worker *worker, const struct problem *problem, const struct row *row, double noise)
{
    const struct csr *x = problem->x, *columns = &problem->columns;
    struct sum *r = &worker->first, *candidates = &worker->second;
    bool saw_all = true;

    sum_residual(r, row, x);
    sum_clear(candidates);
    if (r->count > MAX(CROWDED_RESIDUAL, 4 * (int64_t)row->length * ((csr_entries(x) - 1) / x->rows + 1)))
        noise += norm_of(r->value, r->count) / sqrt(CROWDED_RESIDUAL);
    for (int32_t k = 0; k < r->count; k++) {
        int32_t first = columns->start[r->column[k]], length = csr_row_length(columns, r->column[k]);
        bool is_dense = length > CANDIDATE_BOUND;
        int32_t seen = cabs(r->value[k]) <= noise ? 0 : is_dense ? CANDIDATE_SAMPLE : length;

        saw_all &= seen == length;
        if (is_dense && seen > 0)
            offer_candidate(problem, row, r->column[k], candidates);
        for (int32_t p = 0; p < seen; p++)
            offer_candidate(problem, row, columns->column[first + p * (length / seen)], candidates);
    }
    for (int32_t k = 0; k < candidates->count; k++) {
        int32_t j = candidates->column[k];

        candidates->value[k] = cabs(sum_dot_row(r, x, j)) / problem->norm[j];
    }
    return saw_all;
}

/* The residual that is left after the best step along one candidate. */
static double rho(double residual, double complex gain)
{
    return sqrt(fmax(0, (residual - creal(gain)) * (residual + creal(gain))));
}

/* Whether two residuals are within tolerance. Their squares are what is computed, and what carries the error. */
static bool is_near(const struct problem *problem, const struct fit *fit, double first, double second)
{
    return fabs(first * first - second * second) <= problem->limits.floor + fit->rounding;
}

/* Adds the best candidates at or below the mean rho, and at least one. */
static clspai_status add_best(struct worker *worker, const struct problem *problem, const struct fit *fit,
                              struct row *row, bool *is_doubtful)
{
    const struct sum *candidates = &worker->second;
    int32_t most = MIN(problem->options.step, problem->options.max_entries - row->length), count = 1;
    struct shortlist best = {0};
    double mean = 0;
    clspai_status status;

    TRY(shortlist_create(&worker->log, most + 1, candidates->count, &best));
    for (int32_t k = 0; k < candidates->count; k++) {
        double score = rho(fit->residual, candidates->value[k]);

        mean += score / candidates->count;
        shortlist_offer(&best, -score, candidates->column[k]);
    }
    shortlist_close(&best);
    while (count < MIN(most, best.count) && -best.item[count].weight <= mean)
        count++;
    for (int32_t k = 1; k < MIN(most, best.count); k++)
        *is_doubtful |= is_near(problem, fit, best.item[k].weight, mean);
    *is_doubtful |= count < best.count && is_near(problem, fit, best.item[count - 1].weight, best.item[count].weight);
    TRY(row_reserve(&worker->log, row, row->length + count));
    for (int32_t k = 0; k < count; k++)
        row_insert(row, best.item[k].index);
done:
    free(best.item);
    return status;
}

clspai_status adaptive_spai_grow(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                                 bool *is_doubtful)
{
    const struct options *options = &problem->options;
    struct fit fit = {0};
    clspai_status status;

    TRY(row_create(&worker->log, i, 1, out));
    row_insert(out, i);
    while (out->length < options->max_entries) {
        fit_free(&fit);
        TRY(spai_fit(worker, problem, out, &fit));
        *is_doubtful |= fit.is_deficient || is_near(problem, &fit, fit.residual, options->eps);
        if (fit.residual <= options->eps)
            break;
        fit_store(&fit, out);
        /* Whether an entry of r at rounding level counts as a nonzero changes the candidates, and so their mean. */
        *is_doubtful |= !find_candidates(worker, problem, out, 0) ||
                        sum_smallest(&worker->first) <= problem->limits.floor + fit.rounding;
        if (worker->second.count == 0)
            break;
        TRY(add_best(worker, problem, &fit, out, is_doubtful));
    }
done:
    fit_free(&fit);
    return status;
}

/* A gain g lowers the residual by g^2 / (2 ||r||), which shows only once g is above sqrt(roundoff) ||r||. */
static bool can_improve(struct worker *worker, const struct problem *problem, const struct row *row, double residual,
                        double tolerance)
{
    const struct sum *candidates = &worker->second;

    find_candidates(worker, problem, row, tolerance);
    for (int32_t k = 0; k < candidates->count; k++)
        if (creal(candidates->value[k]) > tolerance + 8 * sqrt(problem->limits.roundoff) * residual)
            return true;
    return false;
}

/* The residual of the diagonal entry alone: the sine of the angle between row i of X and e_i. */
static double first_residual(const struct problem *problem, int32_t i)
{
    return problem->norm[i] > 0 ? rho(1, cabs(csr_at(problem->x, i, i)) / problem->norm[i]) : 1;
}

clspai_status adaptive_spai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                                  struct verdict *verdict)
{
    const struct limits *limits = &problem->limits;
    double eps = problem->options.eps, residual, tolerance;
    struct fit fit = {0};
    clspai_status status;

    TRY(spai_fit(worker, problem, row, &fit));
    spai_compare(&fit, limits, row, verdict);
    residual = local_residual(&fit.local, fit_unknowns(&fit, row), fit.equations);
    tolerance = limits->floor + fit.rounding + limits->roundoff * norm_of(fit.unknowns, row->length);
    verdict->is_unconverged = residual > eps;
    if (verdict->ratio > 1)
        goto done;
    if (row->length > 1 && first_residual(problem, row->index) < eps - 8 * sqrt(limits->roundoff))
        verdict_fail(verdict, "grew although its diagonal alone meets --eps");
    if (residual > eps + tolerance && row->length < problem->options.max_entries &&
        can_improve(worker, problem, row, residual, tolerance))
        verdict_fail(verdict, "stopped short of --eps with room to grow and a candidate that lowers its residual");
done:
    fit_free(&fit);
    return status;
}
