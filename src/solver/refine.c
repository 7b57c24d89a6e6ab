#include "solver/refine.h"

#include "base/scalar.h"
#include "solver/condition.h"
#include "solver/vectors.h"

#include <math.h>

/* What a correction is for. */
enum step { STEP_RESIDUAL, STEP_ERROR, STEP_ROWS, STEP_NONE };

enum { MOST_STEPS = 8, MOST_STRIKES = 2, SCALED_SLACK = 100 };

/* The estimate of ||A^-1|| rests on one random vector. It is 100 times too small with a chance below 1%. So
 * the bound has this factor, and refinement aims that much below xtol again. */
static const double safety = 10;

/* The way of one x through the refinement. */
struct course {
    const struct rhs *rhs;
    struct attempt *attempt;
    struct inspection now;
    double x_norm;
    double error;       /* the bound on ||x - x*|| */
    double last_change; /* ||d|| / ||x|| of the latest correction for the error */
    bool is_open;       /* its outcome is for the refinement to settle */
    bool is_engaged;    /* the scaled residual was too large, and must now meet rtol */

    enum step step;
    struct correction correction; /* whose r it owns */
    const struct buffer *weights;
    double wanted; /* the reduction that the correction was to reach */
    int steps[STEP_NONE], strikes[STEP_NONE];
    double large_rows; /* before the latest step for the rows */
};

struct refinement {
    struct corrector *corrector;
    const struct system *system;
    const struct condition *condition;
    struct goal goal;
    double epsilon;
    bool has_probed;
};

struct goal goal_of(const struct options *options, bool is_singular)
{
    bool names_residual = options_given(options, OPTION_RTOL) || options_given(options, OPTION_ATOL);
    bool names_error = options_given(options, OPTION_XTOL);
    bool is_default = !names_residual && !names_error && !is_singular;

    return (struct goal){options->rtol,
                         options->atol,
                         options->xtol,
                         .checks_error = names_error || is_default,
                         .is_default = is_default,
                         .needs_residual = names_residual || !(names_error || is_default)};
}

static double ratio(double part, double whole)
{
    return part == 0 ? 0 : part / whole;
}

static clspai_status inspect(const struct refinement *refinement, struct course *course)
{
    struct null_space *null = &refinement->corrector->setup->null;
    struct attempt *attempt = course->attempt;
    clspai_status status;

    TRY(vectors_inspect(refinement->system, course->rhs, attempt->x, refinement->goal.xtol / 10, &course->now));
    /* A or the vectors may have been given to few digits. A x then has a part along them too, which goes as b's did. */
    if (null->is_named && null->is_left_too) {
        TRY(null_space_project(refinement->system, null, &course->now.r));
        TRY(system_norms(refinement->system, refinement->system->row_scale, course->now.r, &course->now.residual));
    }
    course->x_norm = course->rhs->guess_norm;
    if (attempt->x != course->rhs->guess)
        TRY(vectors_norm(refinement->system, NULL, attempt->x, &course->x_norm));
    attempt->residual = ratio(course->now.residual.plain, course->rhs->b_norm);
    attempt->scaled_residual = ratio(course->now.residual.scaled, course->rhs->scaled_norm);
    course->error = fmin(course->error, course->now.relative_bound * course->x_norm);
    course->error = fmin(course->error, course->now.absolute_bound * sqrt(refinement->system->rows));
done:
    return status;
}

static bool meets_plain(const struct course *course)
{
    return course->attempt->residual <= course->rhs->tolerance;
}

static bool meets_scaled(const struct goal *goal, const struct course *course)
{
    return course->attempt->scaled_residual <= (course->is_engaged ? 1 : SCALED_SLACK) * goal->rtol ||
           course->attempt->residual * course->rhs->b_norm <= goal->atol;
}

/* Whether x in this precision could hardly have a smaller residual. */
static bool is_at_rounding(const struct refinement *refinement, double residual, double size)
{
    return residual <= 16 * refinement->epsilon * size;
}

static bool may_take(const struct course *course, enum step step)
{
    return course->steps[step] < MOST_STEPS && course->strikes[step] < MOST_STRIKES;
}

/* The error that x has however well it is refined, and the bound on what it has now. */
static double estimate(const struct refinement *refinement, const struct course *course)
{
    return fmax(ratio(course->error, course->x_norm), course->error > 0 ? refinement->epsilon / 2 : 0);
}

static void propose(struct course *course, enum step step, const struct buffer *weights, double reduction)
{
    course->step = step;
    course->weights = weights;
    course->wanted = course->correction.reduction = reduction;
}

/* The factor by which a residual must still fall; at least 1 if none must, or if rounding lets none. */
static double shortfall(const struct refinement *refinement, const struct course *course)
{
    const struct goal *goal = &refinement->goal;
    const struct inspection *now = &course->now;
    double factor = 1;

    if (!meets_plain(course) &&
        (goal->needs_residual || !is_at_rounding(refinement, now->residual.plain, now->sizes.plain)))
        factor = course->rhs->tolerance / course->attempt->residual;
    if (!meets_scaled(goal, course) &&
        (goal->needs_residual || !is_at_rounding(refinement, now->residual.scaled, now->sizes.scaled)))
        factor = fmin(factor, goal->rtol / course->attempt->scaled_residual);
    return factor;
}

static void plan_for_residual(const struct refinement *refinement, struct course *course)
{
    const struct system *system = refinement->system;

    course->is_engaged |= !meets_scaled(&refinement->goal, course);
    if (shortfall(refinement, course) < 1 && may_take(course, STEP_RESIDUAL))
        propose(course, STEP_RESIDUAL, course->is_engaged ? system->row_scale : condition_weights(system),
                shortfall(refinement, course) / 2);
}

static clspai_status plan_for_error(struct refinement *refinement, struct course *course)
{
    const struct buffer *weights = condition_weights(refinement->system);
    double xtol = fmax(refinement->goal.xtol, refinement->epsilon), aim = fmax(xtol / safety, refinement->epsilon);
    double residual, bound;
    clspai_status status = CLSPAI_OK;

    if (course->now.residual.plain == 0)
        course->error = 0;
    if (estimate(refinement, course) <= (refinement->condition->inverse_norm > 0 ? aim : xtol) ||
        refinement->condition->is_singular)
        goto done;
    /* An M that is far from reaching the scaled residual will not reach the probe's. */
    if (refinement->condition->inverse_norm == 0 && shortfall(refinement, course) < 1.0 / SCALED_SLACK)
        goto done;
    if (refinement->condition->inverse_norm == 0 && !refinement->has_probed) {
        int before = refinement->corrector->iterations;

        refinement->has_probed = true;
        TRY(condition_estimate(refinement->corrector));
        course->attempt->iterations += refinement->corrector->iterations - before;
    }
    /* The cautious residual is at hand, and no smaller than the plain one. */
    residual = weights ? course->now.residual.scaled : course->now.residual.plain;
    if (!(safety * refinement->condition->inverse_norm * residual <= aim * course->x_norm))
        TRY(vectors_norm(refinement->system, weights, course->now.r, &residual));
    bound = safety * refinement->condition->inverse_norm * residual;
    if (refinement->condition->inverse_norm > 0) {
        course->error = fmin(course->error, bound);
        if (estimate(refinement, course) > aim && may_take(course, STEP_ERROR))
            propose(course, STEP_ERROR, weights, fmax(aim * course->x_norm / bound / 2, sqrt(refinement->epsilon)));
    } else if (!refinement->condition->is_singular && course->last_change > xtol && may_take(course, STEP_ERROR)) {
        /* x cannot be vouched for, but it may still get better. */
        propose(course, STEP_ERROR, weights, 1e-4);
    }
done:
    return status;
}

/* Tails that fade to nothing always have such rows, so this goes on only while they get fewer. */
static void plan_for_rows(const struct refinement *refinement, struct course *course)
{
    if (course->now.large_rows > 0 && course->now.large_rows < course->large_rows && may_take(course, STEP_ROWS)) {
        course->large_rows = 0.9 * course->now.large_rows;
        propose(course, STEP_ROWS, condition_weights(refinement->system),
                fmax(refinement->goal.rtol, 0.01 / course->now.excess));
    }
}

/* Chooses the next step, and forms its right-hand side. */
static clspai_status plan(struct refinement *refinement, struct course *course)
{
    const struct system *system = refinement->system;
    const struct goal *goal = &refinement->goal;
    struct buffer **r = &course->correction.r;
    clspai_status status = CLSPAI_OK;

    course->step = STEP_NONE;
    if (refinement->corrector->is_stopped)
        goto done;
    plan_for_residual(refinement, course);
    if (course->step == STEP_NONE && goal->checks_error)
        TRY(plan_for_error(refinement, course));
    if (course->step == STEP_NONE && goal->is_default && estimate(refinement, course) <= goal->xtol)
        plan_for_rows(refinement, course);
    if (course->step == STEP_NONE)
        goto done;
    TRY(vectors_combine(system, (struct combination){.alpha = 1, .d = course->now.r}, r));
    /* The rounding errors of larger fields would hide the residual of a small one. */
    if (course->step == STEP_ROWS)
        TRY_WALK(system, "keep_within", BUFFER(course->now.size), BUFFER(system->row_scale), REAL(0),
                 REAL(1e3 * course->now.level), BUFFER(*r));
    TRY(null_space_reconcile(system, &refinement->corrector->setup->null, r));
done:
    return status;
}

/* x + d, before it is rounded, has the residual r - A d, which can lie far below that of any x in this precision. */
static clspai_status bound_by_rest(const struct refinement *refinement, const struct course *course, double change,
                                   double *out)
{
    const struct system *system = refinement->system;
    const struct buffer *weights = condition_weights(system);
    struct inspection rest = {0};
    double *inverse_norm = &refinement->corrector->setup->condition.inverse_norm;
    double left, posed, size, rounded;
    clspai_status status;

    TRY(vectors_inspect(system, &(struct rhs){.b = course->correction.r}, course->correction.d, 0, &rest));
    TRY(vectors_norm(system, weights, rest.r, &left));
    TRY(vectors_norm(system, weights, course->correction.r, &posed));
    /* Where the random vector was weak in the direction of the error, d shows it. */
    *inverse_norm = fmax(*inverse_norm, ratio(change, posed + left));
    /* r was rounded, and so may be the A of the device. */
    rounded = posed;
    if (course->rhs->original.a)
        TRY(vectors_norm(system, weights, rest.size, &rounded));
    TRY(vectors_norm(system, weights, course->now.size, &size));
    *out = safety * *inverse_norm * (left + refinement->epsilon / 2 * (rounded + refinement->epsilon * size));
done:
    inspection_free(&rest);
    return status;
}

/* Adds the correction to x, whether or not the residual of x falls; unless the solve for it got nowhere. */
static clspai_status take_step(struct refinement *refinement, struct course *course)
{
    const struct system *system = refinement->system;
    struct correction *correction = &course->correction;
    struct attempt *attempt = course->attempt;
    struct buffer *x = NULL;
    double change, norm, bound = INFINITY, error = course->error, factor = shortfall(refinement, course);
    bool has_arrived = correction->reduction <= course->wanted, gains;
    clspai_status status;

    attempt->iterations += correction->iterations;
    course->steps[course->step]++;
    TRY(null_space_project(system, &refinement->corrector->setup->null, &correction->d));
    TRY(vectors_combine(system, (struct combination){attempt->x, 1, .d = correction->d}, &x));
    TRY(vectors_norm(system, NULL, correction->d, &change));
    TRY(vectors_norm(system, NULL, x, &norm));
    if (!(has_arrived || correction->reduction <= 0.1) || !isfinite(norm)) {
        course->strikes[course->step] = MOST_STRIKES;
        goto done;
    }
    if (course->step != STEP_ROWS && refinement->condition->inverse_norm > 0)
        TRY(bound_by_rest(refinement, course, change, &bound));
    course->error = fmin(error + change, bound);
    buffer_release(attempt->x);
    attempt->x = buffer_retain(x);
    TRY(inspect(refinement, course));
    if (course->step == STEP_RESIDUAL)
        gains = shortfall(refinement, course) > 1.1 * factor;
    else
        gains = isfinite(error) ? course->error < error / 2 : ratio(change, norm) < course->last_change / 2;
    if (course->step == STEP_ERROR)
        course->last_change = ratio(change, norm);
    if (course->step != STEP_ROWS)
        course->strikes[course->step] += !gains;
done:
    buffer_release(x);
    buffer_release(correction->d);
    correction->d = NULL;
    return status;
}

/* Takes the planned steps that have the weights of `first` in step, and plans their next. */
static clspai_status take_steps(struct refinement *refinement, struct course *first, const struct course *end)
{
    struct corrector *corrector = refinement->corrector;
    struct manner manner = {first->weights, corrector->watch.patience, true};
    struct course *taken[MOST_COLUMNS];
    struct correction corrections[MOST_COLUMNS];
    int count = 0;
    clspai_status status;

    corrector->residual = 0;
    for (struct course *course = first; course < end; course++)
        if (course->step != STEP_NONE && course->weights == manner.weights) {
            corrector->residual = fmax(corrector->residual, course->attempt->residual);
            taken[count] = course;
            corrections[count++] = course->correction;
        }
    status = corrector_run(corrector, manner, count, corrections);
    for (int c = 0; c < count; c++)
        taken[c]->correction = corrections[c];
    TRY(status);
    for (int c = 0; c < count; c++) {
        TRY(take_step(refinement, taken[c]));
        corrector->residual = taken[c]->attempt->residual;
        TRY(plan(refinement, taken[c]));
    }
done:
    return status;
}

static void settle(const struct refinement *refinement, const struct course *course)
{
    const struct goal *goal = &refinement->goal;
    struct attempt *attempt = course->attempt;
    bool checks_error = goal->checks_error && !(refinement->condition->is_singular && goal->is_default);
    bool has_residuals = meets_plain(course) && meets_scaled(goal, course);
    bool is_right = checks_error ? estimate(refinement, course) <= goal->xtol : has_residuals;

    attempt->has_error = checks_error;
    if (checks_error)
        attempt->error = isfinite(course->error) ? estimate(refinement, course) : 1;
    if (is_right && (has_residuals || !goal->needs_residual))
        attempt->outcome = OUTCOME_CONVERGED;
    else if (refinement->corrector->is_stopped)
        attempt->outcome = OUTCOME_STOPPED;
    else if (attempt->outcome == OUTCOME_CONVERGED && meets_scaled(goal, course) && (is_right || !checks_error))
        attempt->outcome = OUTCOME_STAGNATION;
    else if (attempt->outcome == OUTCOME_CONVERGED || (checks_error && isfinite(course->error) && !is_right))
        attempt->outcome = OUTCOME_INACCURATE;
}

/* Takes up an attempt that has more to do. One that missed its residual has, if only rounding kept it from it. */
static clspai_status begin(struct refinement *refinement, struct course *course)
{
    const struct goal *goal = &refinement->goal;
    struct null_space *null = &refinement->corrector->setup->null;
    struct attempt *attempt = course->attempt;
    bool has_converged = attempt->outcome == OUTCOME_CONVERGED;
    clspai_status status = CLSPAI_OK;

    /* x is 0, and exact. */
    if (course->rhs->b_norm == 0) {
        attempt->has_error = goal->checks_error;
        goto done;
    }
    if (null->count == 0 && has_converged && !goal->checks_error && meets_scaled(goal, course))
        goto done;
    TRY(null_space_project(refinement->system, null, &attempt->x));
    TRY(inspect(refinement, course));
    attempt->is_at_rounding = !has_converged && attempt->outcome != OUTCOME_STOPPED &&
                              is_at_rounding(refinement, course->now.residual.plain, course->now.sizes.plain);
    if (has_converged || meets_plain(course) || (attempt->is_at_rounding && !goal->needs_residual)) {
        refinement->corrector->residual = attempt->residual;
        course->is_open = true;
        TRY(plan(refinement, course));
    }
done:
    return status;
}

clspai_status refine(struct corrector *corrector, const struct goal *goal, int count, const struct rhs *rhs,
                     struct attempt *attempts)
{
    const struct system *system = &corrector->setup->system;
    struct refinement refinement = {corrector, system, &corrector->setup->condition, *goal,
                                    .epsilon = scalar_is_single(system->given.scalar) ? FLT_EPSILON : DBL_EPSILON};
    struct course courses[MOST_COLUMNS] = {0}, *end = courses + count;
    clspai_status status = CLSPAI_OK;

    for (int c = 0; c < count; c++) {
        corrector->iterations = MAX(corrector->iterations, attempts[c].iterations);
        corrector->is_stopped |= attempts[c].outcome == OUTCOME_STOPPED;
    }
    for (int c = 0; c < count; c++) {
        attempts[c].refinements = -attempts[c].iterations;
        courses[c] =
            (struct course){&rhs[c],           &attempts[c],          .error = INFINITY, .last_change = INFINITY,
                            .step = STEP_NONE, .large_rows = INFINITY};
        TRY(begin(&refinement, &courses[c]));
    }
    for (struct course *course = courses; course < end; course++)
        while (course->step != STEP_NONE)
            TRY(take_steps(&refinement, course, end));
    for (struct course *course = courses; course < end; course++) {
        course->attempt->refinements += course->attempt->iterations;
        if (course->is_open)
            settle(&refinement, course);
    }
done:
    for (struct course *course = courses; course < end; course++) {
        inspection_free(&course->now);
        buffer_release(course->correction.r);
        buffer_release(course->correction.d);
    }
    return status;
}
