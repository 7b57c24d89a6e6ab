#include "solver/column.h"

#include "base/report.h"
#include "base/scalar.h"
#include "solver/vectors.h"

#include <math.h>

/* Takes from b its part along the null space of a Hermitian A. */
static clspai_status reconcile(struct column *column, struct setup *setup)
{
    const struct system *system = &setup->system;
    double whole = column->rhs.b_norm, part;
    double epsilon = scalar_is_single(system->given.scalar) ? FLT_EPSILON : DBL_EPSILON;
    struct buffer *removed = NULL;
    clspai_status status;

    TRY(null_space_reconcile(system, &setup->null, &column->rhs.b));
    TRY(vectors_combine(system, (struct combination){column->b, -1, .d = column->rhs.b}, &removed));
    TRY(vectors_norm(system, NULL, removed, &part));
    TRY(system_measure(system, &column->rhs));
    if (column->rhs.b_norm <= 4 * epsilon * whole) {
        TRY(buffer_zero(column->rhs.b, 0, system->vector_bytes));
        column->rhs.b_norm = column->rhs.scaled_norm = 0;
    }
    column->inconsistency = fmin(part / whole, 1);
    column->unmet = setup->null.is_named ? 0 : column->inconsistency;
    column->rhs.original.a = NULL;
done:
    buffer_release(removed);
    return status;
}

clspai_status column_begin(struct column *column, struct setup *setup, const struct goal *goal)
{
    struct rhs *rhs = &column->rhs;
    double allowed;
    clspai_status status;

    buffer_release(column->best.x);
    buffer_release(rhs->b);
    buffer_release(rhs->r);
    details_free(&rhs->details);
    *column = (struct column){column->b, .rhs = {buffer_retain(column->b), rhs->guess, .original = rhs->original}};
    TRY(setup->null.is_left_too ? system_measure(&setup->system, rhs)
                                : system_measure_guess(&setup->system, goal->checks_error, rhs));
    allowed = fmax(goal->rtol, goal->atol / rhs->b_norm);
    if (setup->null.is_left_too && rhs->b_norm > 0)
        TRY(reconcile(column, setup));
    column->is_inconsistent = column->unmet > allowed;
    rhs->tolerance = fmax(goal->rtol, goal->atol / rhs->b_norm);
    /* Only a guess that needs no iteration gets to the check. */
    if (!rhs_is_met(rhs))
        details_free(&rhs->details);
    /* What was removed is still in the residual, at a right angle to the rest. */
    if (column->unmet > 0 && !column->is_inconsistent)
        rhs->tolerance = allowed * sqrt(1 - pow(column->unmet / allowed, 2));
done:
    return status;
}

bool column_is_settled(const struct column *column)
{
    return column->attempts > 0 &&
           (column->last.outcome == OUTCOME_CONVERGED || column->last.outcome == OUTCOME_INCONSISTENT);
}

static int rank_of(enum outcome outcome)
{
    return outcome == OUTCOME_CONVERGED      ? 0
           : outcome == OUTCOME_INCONSISTENT ? 1
           : outcome == OUTCOME_INACCURATE   ? 2
                                             : 3;
}

bool attempt_is_better(const struct attempt *one, const struct attempt *other)
{
    if (rank_of(one->outcome) != rank_of(other->outcome))
        return rank_of(one->outcome) < rank_of(other->outcome);
    if (one->outcome != OUTCOME_INACCURATE)
        return one->residual < other->residual;
    if (one->has_error && other->has_error && fmin(one->error, 1) != fmin(other->error, 1))
        return one->error < other->error;
    return one->scaled_residual < other->scaled_residual;
}

void column_record(struct column *column, const struct attempt *attempt, int number)
{
    struct attempt made = *attempt;

    if (column->is_inconsistent && rank_of(made.outcome) <= rank_of(OUTCOME_INACCURATE))
        made.outcome = OUTCOME_INCONSISTENT;
    if (column->unmet > 0)
        made.residual = hypot(column->unmet, made.residual * sqrt(1 - pow(column->unmet, 2)));
    column->attempts = number;
    column->total_iterations += made.iterations;
    column->last = made;
    column->last.x = NULL;
    if (!column->best.x || attempt_is_better(&made, &column->best)) {
        buffer_release(column->best.x);
        column->best = made;
        column->best_number = number;
    } else {
        buffer_release(made.x);
    }
}

static void set_outcome(struct column *column, enum outcome outcome)
{
    column->best.outcome = column->last.outcome = outcome;
}

void column_judge_anew(struct column *column, const struct goal *goal, double residual)
{
    struct attempt *best = &column->best;
    double allowed = column->unmet > 0 ? fmax(goal->rtol, column->rhs.tolerance) : column->rhs.tolerance;

    /* Where the user has allowed b to lose a part, the host's residual still holds that. */
    if (column->inconsistency > column->unmet + allowed / 10)
        residual = best->residual;
    best->residual = residual;
    best->error = fmax(best->error, FLT_EPSILON / 2);
    if (best->outcome != OUTCOME_CONVERGED)
        return;
    if (best->has_error && best->error > goal->xtol && residual > 0)
        set_outcome(column, OUTCOME_INACCURATE);
    else if (residual > allowed && (goal->needs_residual || !best->has_error))
        set_outcome(column, OUTCOME_STAGNATION);
}

void column_fail(struct column *column)
{
    set_outcome(column, OUTCOME_NOT_FINITE);
    column->best.residual = column->best.scaled_residual = 1;
    column->best.has_error = false;
}

void column_describe(const struct column *column, const char *prefix, clspai_report *report)
{
    const struct attempt *best = &column->best, *last = &column->last;
    bool is_inaccurate = best->outcome == OUTCOME_INACCURATE && last->outcome != OUTCOME_STOPPED;

    report_boolean(report, last->outcome == OUTCOME_CONVERGED, "%sconverged", prefix);
    report_text(report, outcome_word(is_inaccurate ? best->outcome : last->outcome), "%soutcome", prefix);
    report_integer(report, last->iterations, "%siterations", prefix);
    report_real(report, best->residual, "%srelative_residual", prefix);
    report_real(report, best->scaled_residual, "%sscaled_residual", prefix);
    if (best->has_error)
        report_real(report, best->error, "%serror_estimate", prefix);
}

void column_release(struct column *column)
{
    struct buffer **buffers[] = {&column->b, &column->rhs.b, &column->rhs.guess, &column->rhs.r, &column->best.x};

    for (int k = 0; k < COUNT(buffers); k++) {
        buffer_release(*buffers[k]);
        *buffers[k] = NULL;
    }
    details_free(&column->rhs.details);
}
