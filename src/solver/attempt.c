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

struct run {
    const struct system *system;
    const struct options *options;
    struct watch watch;
    struct cycle cycle;
    struct attempt attempt;
    double norm; /* of the true residual of attempt.x, which cycle.r holds between cycles */
    int strikes;
    double milestone; /* the relative residual when it last halved, and the iteration */
    int milestone_iteration;
    bool has_ended;
};

const char *outcome_word(enum outcome outcome)
{
    static const char *const words[] = {"converged",  "iteration limit", "breakdown", "divergence",
                                        "stagnation", "not finite",      "stalled",   "stopped"};

    return words[outcome];
}

static void end(struct run *run, enum outcome outcome)
{
    if (!run->has_ended)
        run->attempt.outcome = outcome;
    run->has_ended = true;
}

/* Hears of the relative residual after an iteration. */
static void observe(struct run *run, double residual)
{
    const struct watch *watch = &run->watch;
    int iteration = run->attempt.iterations;

    if (watch->handler && !run->has_ended && watch->handler(watch->data, watch->attempt, iteration, residual))
        end(run, OUTCOME_STOPPED);
    if (iteration == 0 || residual <= run->milestone / 2) {
        run->milestone = residual;
        run->milestone_iteration = iteration;
    } else if (watch->patience > 0 && iteration - run->milestone_iteration >= watch->patience) {
        end(run, OUTCOME_STALLED);
    }
}

/* Steps queued past the halt do nothing, but still cost their launches: so half of those that the rate so far
 * predicts. This depends on no clock, so that a run repeats. */
static int steps_to_queue(int steps, double least, double target)
{
    double remaining = least < 1 ? steps * (log(target) / log(least) - 1) : steps;

    return (int)fmax(FEWEST_QUEUED, fmin(fmin(remaining / 2, steps), MOST_QUEUED));
}

/* Queues steps until the device halts, the cycle is full or the attempt ends. `unit` makes a norm relative to b. */
static clspai_status iterate(struct run *run, double target, double unit, struct progress *progress)
{
    struct cycle *cycle = &run->cycle;
    /* GMRES would repeat a cycle that gained nothing, so it tries a shorter one. */
    int length = cycle->krylov->finish ? MAX(cycle->most_steps >> run->strikes, 1) : cycle->most_steps;
    int most = MIN(length, run->options->max_iters - run->attempt.iterations), steps = 0;
    double least = 1;
    clspai_status status;

    do {
        int count = MIN(steps_to_queue(steps, least, target), most - steps);

        for (int k = 1; k <= count; k++)
            TRY(cycle->krylov->step(cycle, steps + k));
        TRY(cycle_read(cycle, progress));
        while (steps < progress->steps) {
            double norm = progress->norms[++steps % HISTORY];

            least = fmin(least, norm);
            run->attempt.iterations++;
            observe(run, norm * unit);
        }
    } while (progress->halt == RUNNING && steps < most && !run->has_ended);
done:
    return status;
}

/* Takes x + 2^exponent d for x if its true residual is smaller, which is `*norm` either way. */
static clspai_status try_correction(struct run *run, struct buffer **d, int exponent, double *norm)
{
    struct buffer *candidate = *d;
    clspai_status status;

    TRY(system_correct(run->system, run->attempt.x, exponent, candidate));
    TRY(system_residual(run->system, candidate, run->cycle.r, norm));
    if (*norm < run->norm) {
        *d = run->attempt.x;
        run->attempt.x = candidate;
        run->norm = *norm;
    } else {
        TRY(system_residual(run->system, run->attempt.x, run->cycle.r, &run->norm));
    }
done:
    return status;
}

/* The norm that a cycle aims for. It leaves a margin once a recurrence may have drifted, and in single precision, where
 * the true residual has errors of its own. */
static double aim(const struct run *run)
{
    bool is_single = scalar_is_single(run->system->given.scalar);
    bool is_wary = is_single || (run->attempt.restarts > 0 && run->norm < 4 * run->options->rtol * run->system->b_norm);

    return fmax(ldexp(run->options->rtol * run->system->b_norm, -is_wary - run->strikes),
                run->norm * (is_single ? FLT_EPSILON : DBL_EPSILON));
}

static clspai_status run_cycle(struct run *run)
{
    static const enum outcome causes[] = {[RUNNING] = OUTCOME_STAGNATION,
                                          [REACHED] = OUTCOME_STAGNATION,
                                          [BROKE_DOWN] = OUTCOME_BREAKDOWN,
                                          [DIVERGED] = OUTCOME_DIVERGENCE,
                                          [NOT_FINITE] = OUTCOME_NOT_FINITE};
    struct cycle *cycle = &run->cycle;
    int exponent = ilogb(run->norm);
    double before = run->norm, target = ldexp(aim(run), -exponent), after;
    struct progress progress;
    clspai_status status;

    TRY(cycle_start(cycle, exponent, target, run->attempt.restarts));
    TRY(iterate(run, target, ldexp(1, exponent) / run->system->b_norm, &progress));
    if (cycle->krylov->finish)
        TRY(cycle->krylov->finish(cycle, progress.steps));
    TRY(try_correction(run, &cycle->d[cycle->krylov->finish ? 0 : progress.best], exponent, &after));
    /* A cycle that claims to have arrived must show more for it than one that was cut off. */
    run->strikes = after < (progress.halt == REACHED ? 0.9 : 0.9999) * before ? 0 : run->strikes + 1;
    if (run->strikes == MOST_STRIKES)
        end(run, isfinite(after) ? causes[progress.halt] : OUTCOME_NOT_FINITE);
done:
    return status;
}

static clspai_status take_guess(struct run *run)
{
    const struct system *system = run->system;
    clspai_status status;

    TRY(buffer_create(system->device, system->vector_bytes, &run->attempt.x));
    if (system->b_norm > 0 && system->guess_norm > 0) {
        TRY(buffer_copy(system->given.guess, 0, run->attempt.x, 0, system->vector_bytes));
        TRY(system_residual(system, run->attempt.x, run->cycle.r, &run->norm));
        if (isfinite(run->norm))
            goto done;
    }
    TRY(buffer_zero(run->attempt.x, 0, system->vector_bytes));
    TRY(buffer_copy(system->given.b, 0, run->cycle.r, 0, system->vector_bytes));
    run->norm = system->b_norm;
done:
    return status;
}

static double relative_residual(const struct run *run)
{
    return run->norm > 0 ? run->norm / run->system->b_norm : 0;
}

clspai_status attempt_run(const struct system *system, struct linop *m, enum solver solver,
                          const struct options *options, struct watch watch, struct attempt *out)
{
    struct run run = {.system = system,
                      .options = options,
                      .watch = watch,
                      .attempt = {.solver = solver, .restart = options->restart, .applied_single = m->is_rounded}};
    struct attempt *attempt = &run.attempt;
    clspai_status status;

    TRY(cycle_create(system, m, options, solver, &run.cycle));
    TRY(take_guess(&run));
    observe(&run, relative_residual(&run));
    for (int cycles = 0; relative_residual(&run) > options->rtol; cycles++) {
        if (attempt->iterations >= options->max_iters)
            end(&run, OUTCOME_LIMIT);
        if (run.has_ended)
            break;
        attempt->restarts = cycles;
        TRY(run_cycle(&run));
    }
    attempt->residual = relative_residual(&run);
    if (attempt->residual <= options->rtol)
        attempt->outcome = OUTCOME_CONVERGED;
    *out = *attempt;
    attempt->x = NULL;
done:
    buffer_release(attempt->x);
    cycle_free(&run.cycle);
    return status;
}
