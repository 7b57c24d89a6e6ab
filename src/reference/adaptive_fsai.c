/* Adaptive FSAI. With g_i = 1, a row minimizes psi = g X g^H on its pattern; the gradient of Kaporin's condition number
 * in a new entry j is (g X)_j. */
#include "base/memory.h"
#include "reference/adaptive.h"
#include "reference/choice.h"

#include <string.h>

/* The fraction by which psi falls from one fit to another. A fitted row has g X g^H = 1, so psi is 1 / g_i^2. */
static double fall(const struct fit *before, const struct fit *after)
{
    double ratio = creal(before->y[before->local.target]) / creal(after->y[after->local.target]);

    return 1 - ratio * ratio;
}

static bool meets_bounded_row(const struct problem *problem, const struct row *row)
{
    for (int32_t k = 0; k < row->length; k++)
        if (csr_row_length(problem->x, row->column[k]) > CANDIDATE_BOUND)
            return true;
    return false;
}

/* The `wanted` largest entries of the gradient on the diagonally scaled X. */
static clspai_status steepest(struct worker *worker, const struct problem *problem, const struct row *row,
                              int64_t wanted, struct shortlist *out)
{
    struct sum *gradient = &worker->first;
    clspai_status status;

    sum_residual(gradient, row, problem->x);
    TRY(shortlist_create(&worker->log, wanted, gradient->count, out));
    for (int32_t k = 0; k < gradient->count; k++) {
        int32_t j = gradient->column[k];

        if (j < row->index && row_find(row, j) < 0)
            shortlist_offer(out, magnitude(gradient->value[k]) / problem->root_diagonal[j], j);
    }
    shortlist_close(out);
done:
    return status;
}

/* Adds the steepest candidates that are not zero. `noise` bounds the rounding in the gradient. */
static clspai_status add_steepest(struct worker *worker, const struct problem *problem, double noise, struct row *row,
                                  bool *is_doubtful)
{
    int32_t most = MIN(problem->options.step, problem->options.max_entries - row->length);
    struct shortlist best = {0};
    clspai_status status;

    *is_doubtful |= meets_bounded_row(problem, row);
    TRY(steepest(worker, problem, row, most + 1, &best));
    *is_doubtful |= most < best.count && best.item[most - 1].weight - best.item[most].weight <= noise;
    TRY(row_reserve(&worker->log, row, row->length + best.count));
    for (int32_t k = 0; k < MIN(most, best.count); k++) {
        *is_doubtful |= best.item[k].weight <= noise;
        if (best.item[k].weight > 0)
            row_insert(row, best.item[k].index);
    }
done:
    free(best.item);
    return status;
}

clspai_status adaptive_fsai_grow(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                                 bool *is_doubtful)
{
    struct fit before = {0}, after = {0};
    clspai_status status;

    TRY(row_create(&worker->log, i, 1, out));
    row_insert(out, i);
    TRY(fsai_fit(worker, problem, out, &after));
    while (out->length < problem->options.max_entries && isfinite(after.condition)) {
        fit_free(&before);
        before = after;
        after = (struct fit){0};
        fit_store(&before, out);
        TRY(add_steepest(worker, problem, before.rounding, out, is_doubtful));
        if (out->length == before.local.unknowns)
            break;
        TRY(fsai_fit(worker, problem, out, &after));
        *is_doubtful |= fabs(fall(&before, &after) - problem->options.eps) <= after.rounding;
        if (fall(&before, &after) < problem->options.eps)
            break;
    }
done:
    fit_free(&before);
    fit_free(&after);
    return status;
}

/* Whether psi falls by less than eps when entry `left_out` joins the rest of the row. */
static clspai_status gains_little(struct worker *worker, const struct problem *problem, const struct row *row,
                                  const struct fit *whole, int32_t left_out, bool *out)
{
    struct row rest = {0};
    struct fit fit = {0};
    clspai_status status;

    TRY(row_create(&worker->log, row->index, row->length, &rest));
    for (int32_t k = 0; k < row->length; k++)
        if (k != left_out)
            row_insert(&rest, row->column[k]);
    TRY(fsai_fit(worker, problem, &rest, &fit));
    *out = fall(&fit, whole) < problem->options.eps + whole->rounding;
done:
    row_free(&rest);
    fit_free(&fit);
    return status;
}

/* What holds of a row that has stopped, in whatever order it grew: it is full, or it has no gradient left, or its last
 * step gained less than eps, and then so does each entry of that step alone. */
static clspai_status may_have_stopped(struct worker *worker, const struct problem *problem, const struct row *row,
                                      const struct fit *fit, bool *out)
{
    struct shortlist best = {0}, smallest = {0};
    clspai_status status = CLSPAI_OK;

    *out = row->length == problem->options.max_entries || meets_bounded_row(problem, row);
    if (*out)
        goto done;
    TRY(steepest(worker, problem, row, 1, &best));
    *out = best.count == 0 || best.item[0].weight <= problem->limits.floor + 2 * fit->rounding;
    TRY(shortlist_create(&worker->log, row->length, row->length, &smallest));
    for (int32_t k = 0; k < row->length - 1; k++)
        shortlist_offer(&smallest, -magnitude(fit->y[k]), k);
    shortlist_close(&smallest);
    for (int32_t k = 0; k < smallest.count && !*out; k++)
        TRY(gains_little(worker, problem, row, fit, smallest.item[k].index, out));
done:
    free(best.item);
    free(smallest.item);
    return status;
}

clspai_status adaptive_fsai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                                  struct verdict *verdict)
{
    struct fit fit = {0};
    struct row twin = {0};
    bool is_doubtful = false, has_stopped = false;
    clspai_status status;

    TRY(fsai_fit(worker, problem, row, &fit));
    fsai_compare(&fit, &problem->limits, row, verdict);
    if (verdict->ratio > 1)
        goto done;
    TRY(adaptive_fsai_grow(worker, problem, row->index, &twin, &is_doubtful));
    if (twin.length == row->length && memcmp(twin.column, row->column, (size_t)row->length * sizeof *row->column) == 0)
        goto done;
    if (is_doubtful)
        TRY(may_have_stopped(worker, problem, row, &fit, &has_stopped));
    verdict->is_undecided = has_stopped;
    if (!has_stopped)
        verdict_fail(verdict, is_doubtful ? "stopped growing while its steps still gained more than --eps"
                                          : "has not the pattern that the Kaporin gradient grows");
done:
    fit_free(&fit);
    row_free(&twin);
    return status;
}
