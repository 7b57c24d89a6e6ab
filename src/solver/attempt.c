#include "solver/attempt.h"

#include "base/scalar.h"
#include "solver/cycle.h"

#include <float.h>
#include <math.h>

enum {
    FEWEST_QUEUED = 4, /* steps between two looks at the device */
    MOST_QUEUED = HISTORY / 2,
    MOST_STRIKES = 3 /* cycles in a row that gain nothing */
};

/* The way of one right-hand side through the attempt. */
struct course {
    const struct rhs *rhs;
    struct attempt attempt;
    struct buffer *r;   /* the true residual of attempt.x, between cycles */
    struct norms norms; /* of r */
    double tolerance;
    int cycles, strikes;
    double estimate;  /* the relative residual after the latest iteration */
    double milestone; /* that when it last halved, and the iteration */
    int milestone_iteration;
    bool has_ended;
};

struct run {
    const struct system *system;
    struct linop *m;
    enum solver solver;
    const struct options *options;
    struct watch watch;
    int most_steps; /* of a cycle */
    int iterations; /* that the columns have taken in step */
    int widest;     /* the most columns that a cycle may take */
    int count;
    struct course courses[MOST_COLUMNS];
};

const char *outcome_word(enum outcome outcome)
{
    static const char *const words[] = {"converged",  "iteration limit", "breakdown", "divergence", "stagnation",
                                        "not finite", "stalled",         "stopped",   "inaccurate", "inconsistent"};

    return words[outcome];
}

static void end(struct course *course, enum outcome outcome)
{
    if (!course->has_ended)
        course->attempt.outcome = outcome;
    course->has_ended = true;
}

/* Hears of a column's relative residual after an iteration. */
static void observe(const struct run *run, struct course *course, double residual)
{
    int iteration = course->attempt.iterations;

    course->estimate = residual;
    if (iteration == 0 || residual <= course->milestone / 2) {
        course->milestone = residual;
        course->milestone_iteration = iteration;
    } else if (run->watch.patience > 0 && iteration - course->milestone_iteration >= run->watch.patience) {
        end(course, OUTCOME_STALLED);
    }
}

/* Tells the caller's handler of the worst column. */
static void announce(struct run *run)
{
    struct watch *watch = &run->watch;
    double worst = 0;

    for (int c = 0; c < run->count && !isnan(worst); c++)
        if (!(run->courses[c].estimate <= worst))
            worst = run->courses[c].estimate;
    if (!watch->handler || !watch->handler(watch->data, watch->attempt, run->iterations, worst))
        return;
    watch->handler = NULL;
    for (int c = 0; c < run->count; c++) {
        run->courses[c].attempt.outcome = OUTCOME_STOPPED;
        run->courses[c].has_ended = true;
    }
}

/* Steps queued past the halt do nothing, but still cost their launches: so half of those that the rate so far
 * predicts. This depends on no clock, so that a run repeats. */
static int steps_to_queue(int steps, double least, double target)
{
    double remaining = least < 1 ? steps * (log(target) / log(least) - 1) : steps;

    return (int)fmax(FEWEST_QUEUED, fmin(fmin(remaining / 2, steps), MOST_QUEUED));
}

/* The columns of one cycle. */
struct block {
    struct cycle cycle;
    int count;
    struct course *courses[MOST_COLUMNS];
    struct start starts[MOST_COLUMNS];
    struct progress progress[MOST_COLUMNS];
    double least[MOST_COLUMNS]; /* of the norms in `progress` so far */
};

static int longest_cycle(const struct run *run, const struct block *block)
{
    int most = run->most_steps;

    for (int c = 0; c < block->count; c++) {
        const struct course *course = block->courses[c];

        most = MIN(most, run->options->max_iters - course->attempt.iterations);
        /* GMRES would repeat a cycle that gained nothing, so it tries a shorter one. */
        if (run->solver == SOLVER_GMRES)
            most = MIN(most, MAX(run->most_steps >> course->strikes, 1));
    }
    return most;
}

/* Takes in the residuals of one step, from the columns that have come so far. */
static void hear_step(struct run *run, struct block *block, int step)
{
    bool is_taken = false;

    for (int c = 0; c < block->count; c++) {
        struct course *course = block->courses[c];
        double norm = block->progress[c].norms[step % HISTORY];

        if (block->progress[c].steps < step)
            continue;
        is_taken = true;
        block->least[c] = fmin(block->least[c], norm);
        course->attempt.iterations++;
        observe(run, course, norm * (ldexp(1, block->starts[c].exponent) / course->rhs->b_norm));
    }
    if (is_taken) {
        run->iterations++;
        announce(run);
    }
}

/* Queues steps until every column has halted or ended, or the cycle is full. */
static clspai_status iterate(struct run *run, struct block *block)
{
    struct cycle *cycle = &block->cycle;
    int most = longest_cycle(run, block), steps = 0, count = MIN(FEWEST_QUEUED, most);
    clspai_status status;

    do {
        for (int k = 1; k <= count; k++)
            TRY(cycle->krylov->step(cycle, steps + k));
        TRY(cycle_read(cycle, block->progress));
        for (int k = 1; k <= count; k++)
            hear_step(run, block, steps + k);
        steps += count;
        count = 0;
        for (int c = 0; c < block->count; c++)
            if (block->progress[c].halt == RUNNING && !block->courses[c]->has_ended)
                count = MAX(count, MIN(steps_to_queue(steps, block->least[c], block->starts[c].target), most - steps));
    } while (count > 0);
done:
    return status;
}

/* Sets course->r, for that x. */
static clspai_status take_residual(const struct run *run, struct course *course, const struct buffer *x,
                                   struct norms *norms)
{
    clspai_status status;

    if (!course->r)
        TRY(buffer_create(run->system->device, run->system->vector_bytes, &course->r));
    TRY(system_residual(run->system, course->rhs->b, x, course->r, norms));
done:
    return status;
}

static void drop_residual(struct course *course)
{
    buffer_release(course->r);
    course->r = NULL;
}

static double relative_residual(const struct course *course)
{
    return course->norms.plain > 0 ? course->norms.plain / course->rhs->b_norm : 0;
}

/* Takes the candidate for x if its true residual is smaller. `halt` is how its cycle ended. */
static clspai_status judge_cycle(const struct run *run, struct course *course, struct buffer *candidate, enum halt halt)
{
    static const enum outcome causes[] = {[RUNNING] = OUTCOME_STAGNATION,
                                          [REACHED] = OUTCOME_STAGNATION,
                                          [BROKE_DOWN] = OUTCOME_BREAKDOWN,
                                          [DIVERGED] = OUTCOME_DIVERGENCE,
                                          [NOT_FINITE] = OUTCOME_NOT_FINITE};
    double before = course->norms.plain;
    struct norms after;
    clspai_status status;

    TRY(take_residual(run, course, candidate, &after));
    if (after.plain < before) {
        buffer_release(course->attempt.x);
        course->attempt.x = buffer_retain(candidate);
        course->norms = after;
    } else {
        TRY(take_residual(run, course, course->attempt.x, &course->norms));
    }
    /* A cycle that claims to have arrived must show more for it than one that was cut off. */
    course->strikes = after.plain < (halt == REACHED ? 0.9 : 0.9999) * before ? 0 : course->strikes + 1;
    if (course->strikes == MOST_STRIKES)
        end(course, isfinite(after.plain) ? causes[halt] : OUTCOME_NOT_FINITE);
done:
    return status;
}

/* The norm that a cycle aims for. It leaves a margin once a recurrence may have drifted, and in single precision, where
 * the true residual has errors of its own. */
static double aim(const struct run *run, const struct course *course)
{
    double wanted = course->tolerance * course->rhs->b_norm;
    bool is_single = scalar_is_single(run->system->given.scalar);
    bool is_wary = is_single || (course->attempt.restarts > 0 && course->norms.plain < 4 * wanted);

    return fmax(ldexp(wanted, -is_wary - course->strikes),
                course->norms.plain * (is_single ? FLT_EPSILON : DBL_EPSILON));
}

static clspai_status start_cycle(struct run *run, struct block *block)
{
    clspai_status status;

    TRY(cycle_create(run->system, run->m, run->solver, run->most_steps, block->count, &block->cycle));
    TRY(cycle_start(&block->cycle, block->starts));
done:
    if (status != CLSPAI_OK)
        cycle_free(&block->cycle);
    return status;
}

static clspai_status run_cycle(struct run *run, struct block *block)
{
    struct buffer *x[MOST_COLUMNS], *candidates[MOST_COLUMNS] = {0};
    clspai_status status;

    for (int c = 0; c < block->count; c++) {
        struct course *course = block->courses[c];
        int exponent = ilogb(course->norms.plain);

        course->attempt.restarts = course->cycles;
        block->starts[c] = (struct start){course->r, exponent, ldexp(aim(run, course), -exponent), course->cycles};
        block->least[c] = 1;
        x[c] = course->attempt.x;
    }
    status = start_cycle(run, block);
    /* The next try takes fewer columns, where the device has no room for them all. */
    if (status == CLSPAI_ERROR_MEMORY && block->count > 1) {
        run->widest = 1 << ilogb(block->count - 1);
        return CLSPAI_OK;
    }
    TRY(status);
    TRY(iterate(run, block));
    for (int c = 0; c < block->count; c++) {
        block->courses[c]->cycles++;
        drop_residual(block->courses[c]);
        TRY(buffer_create(run->system->device, run->system->vector_bytes, &candidates[c]));
    }
    TRY(cycle_correct(&block->cycle, block->progress, x, candidates));
    cycle_free(&block->cycle);
    for (int c = 0; c < block->count; c++)
        TRY(judge_cycle(run, block->courses[c], candidates[c], block->progress[c].halt));
done:
    cycle_free(&block->cycle);
    for (int c = 0; c < MOST_COLUMNS; c++)
        buffer_release(candidates[c]);
    return status;
}

static clspai_status take_guess(const struct run *run, struct course *course)
{
    const struct rhs *rhs = course->rhs;
    clspai_status status = CLSPAI_OK;

    if (rhs->b_norm > 0 && rhs->guess_norm > 0) {
        course->r = buffer_retain(rhs->r);
        course->norms = rhs->r_norms;
        if (!rhs->r)
            TRY(take_residual(run, course, rhs->guess, &course->norms));
        if (isfinite(course->norms.plain)) {
            course->attempt.x = buffer_retain(rhs->guess);
            goto done;
        }
        drop_residual(course);
    }
    course->r = buffer_retain(rhs->b);
    course->norms = (struct norms){rhs->b_norm, rhs->scaled_norm};
    if (rhs->guess_norm == 0) {
        course->attempt.x = buffer_retain(rhs->guess);
    } else {
        TRY(buffer_create(run->system->device, run->system->vector_bytes, &course->attempt.x));
        TRY(buffer_zero(course->attempt.x, 0, run->system->vector_bytes));
    }
done:
    return status;
}

/* Lists the columns that need another cycle. Returns whether there are any. */
static bool gather_open(struct run *run, struct block *block)
{
    block->count = 0;
    for (int c = 0; c < run->count; c++) {
        struct course *course = &run->courses[c];

        if (course->attempt.iterations >= run->options->max_iters)
            end(course, OUTCOME_LIMIT);
        if (relative_residual(course) > course->tolerance && !course->has_ended && block->count < run->widest)
            block->courses[block->count++] = course;
    }
    return block->count > 0;
}

clspai_status attempt_run(const struct system *system, struct linop *m, enum solver solver,
                          const struct options *options, struct watch watch, int count, const struct rhs *rhs,
                          struct attempt *out)
{
    struct run run = {system, m, solver, options, watch, .widest = cycle_widest(system), .count = count};
    struct block block = {0};
    clspai_status status = CLSPAI_OK;

    run.most_steps = solver == SOLVER_GMRES ? gmres_restart(system, options) : options->max_iters;
    for (int c = 0; c < count; c++) {
        struct course *course = &run.courses[c];

        course->rhs = &rhs[c];
        course->tolerance = fmax(options->rtol, rhs[c].tolerance);
        course->attempt = (struct attempt){solver, options->restart, .applied_single = m->is_rounded};
        TRY(take_guess(&run, course));
        observe(&run, course, relative_residual(course));
    }
    announce(&run);
    while (gather_open(&run, &block))
        TRY(run_cycle(&run, &block));
    for (int c = 0; c < count; c++) {
        out[c] = run.courses[c].attempt;
        out[c].residual = relative_residual(&run.courses[c]);
        out[c].scaled_residual = run.courses[c].norms.scaled > 0 ? run.courses[c].norms.scaled / rhs[c].scaled_norm : 0;
        if (out[c].residual <= run.courses[c].tolerance)
            out[c].outcome = OUTCOME_CONVERGED;
        run.courses[c].attempt.x = NULL;
    }
done:
    for (int c = 0; c < count; c++) {
        buffer_release(run.courses[c].attempt.x);
        buffer_release(run.courses[c].r);
    }
    return status;
}
