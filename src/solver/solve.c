#include "solver/solve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/auto.h"
#include "solver/vectors.h"

#include <inttypes.h>
#include <stdio.h>

/* CG where M is Hermitian, and A is too, with a diagonal of one sign; else BiCGSTAB. */
static clspai_status choose_solver(struct setup *setup, enum solver *out)
{
    clspai_status status = setup->m->is_hermitian ? setup_judge(setup) : CLSPAI_OK;

    *out = setup->m->is_hermitian && setup->statistics.seems_definite ? SOLVER_CG : SOLVER_BICGSTAB;
    return status;
}

static clspai_status require_hermitian(struct setup *setup)
{
    clspai_status status;

    TRY(setup_judge(setup));
    if (!setup->statistics.is_hermitian)
        FAIL(setup->device->log, CLSPAI_ERROR_UNSUITABLE,
             "CG needs a Hermitian matrix, but A is not %s: row %d differs from its column; leave out --solver cg",
             scalar_is_complex(setup->a.scalar) ? "Hermitian" : "symmetric", setup->statistics.unlike_row + 1);
done:
    return status;
}

/* Where an attempt starts. A large system goes on from what an earlier attempt has gained. The
 * caller releases the guess. */
static clspai_status starting_point(const struct solve *solve, const struct column *column, enum solver solver,
                                    struct rhs *rhs)
{
    const struct system *system = &solve->setup->system;
    const struct prospects *prospects = &solve->setup->prospects;
    bool has_head_start = prospects->is_known && column->best.residual < 0.1;
    bool goes_on = column->attempts > 0 && (column->best.outcome == OUTCOME_INACCURATE || has_head_start);
    clspai_status status = CLSPAI_OK;

    *rhs = column->rhs;
    rhs->guess = buffer_retain(goes_on ? column->best.x : rhs->guess);
    if (solves_held_first(solve->setup, solver) && (goes_on || !rhs_is_met(rhs)))
        TRY(vectors_solve_held(system, NULL, rhs->b, &rhs->guess));
    if (rhs->guess != column->rhs.guess) {
        rhs->r = NULL;
        TRY(vectors_norm(system, NULL, rhs->guess, &rhs->guess_norm));
    }
done:
    return status;
}

static void record(struct solve *solve, int count, struct column *const *open, struct attempt *attempts)
{
    int iterations = 0;

    solve->watch.attempt++;
    for (int c = 0; c < count; c++) {
        iterations = MAX(iterations, attempts[c].iterations);
        column_record(open[c], &attempts[c], solve->watch.attempt);
        attempts[c].x = NULL;
        if (c == 0 || attempt_is_better(&solve->last, &open[c]->last))
            solve->last = open[c]->last;
    }
    solve->last.iterations = iterations;
    solve->iterations += iterations;
    solve->last_is_best = solve->watch.attempt == 1 || attempt_is_better(&solve->last, &solve->best);
    if (solve->last_is_best)
        solve->best = solve->last;
}

clspai_status solve_attempt(struct solve *solve, struct preconditioner *m, const struct options *given, int patience)
{
    struct setup *setup = solve->setup;
    struct options options = *given;
    struct corrector corrector = {setup, (enum solver)given->solver, &options, solve->watch,
                                  .earlier_iterations = solve->iterations};
    struct column *open[MOST_COLUMNS];
    struct rhs rhs[MOST_COLUMNS] = {0};
    struct attempt attempts[MOST_COLUMNS] = {0};
    int count = 0;
    clspai_status status;

    options.method = METHOD_AUTO; /* M is there, so the flags for building it contradict nothing */
    TRY(options_resolve(setup->device->log, &options));
    options.rtol = 0; /* each column has its own */
    if (m == setup->built)
        options.max_iters = MIN(options.max_iters, setup_allowance(setup));
    TRY(setup_make_operator(setup, m, &options));
    if (corrector.solver == SOLVER_AUTO)
        TRY(choose_solver(setup, &corrector.solver));
    setup_shed(setup);
    for (struct column *column = solve->columns; column < solve->columns + solve->count; column++)
        if (!column_is_settled(column)) {
            open[count] = column;
            TRY(starting_point(solve, column, corrector.solver, &rhs[count++]));
        }
    corrector.watch.attempt++;
    corrector.watch.patience = patience;
    TRY(attempt_run(&setup->system, setup->m, corrector.solver, &options, corrector.watch, count, rhs, attempts));
    TRY(refine(&corrector, &solve->goal, count, rhs, attempts));
    record(solve, count, open, attempts);
done:
    for (int c = 0; c < count; c++) {
        buffer_release(rhs[c].guess);
        buffer_release(attempts[c].x);
    }
    return status;
}

/* With the method that the options name. What the old values chose for M may not suit those of a refresh, so a miss
 * gets another attempt with a new M. */
static clspai_status solve_as_named(struct solve *solve)
{
    struct setup *setup = solve->setup;
    clspai_status status;

    if (setup_preconditioner(setup)) {
        TRY(solve_attempt(solve, setup_preconditioner(setup), &solve->options, 0));
        if (solve->last.outcome == OUTCOME_CONVERGED || solve->last.outcome == OUTCOME_STOPPED ||
            solve->last.outcome == OUTCOME_INCONSISTENT || solve->last.iterations == 0 || !setup_is_stale(setup))
            goto done;
    }
    TRY(setup_build(setup));
    solve->has_built = true;
    TRY(solve_attempt(solve, setup->built, &solve->options, 0));
done:
    return status;
}

static clspai_status run_once(struct solve *solve)
{
    struct setup *setup = solve->setup;
    struct options resolved = solve->options;
    double began = device_clock(setup->device);
    clspai_status status;

    solve->watch.attempt = 0;
    solve->iterations = 0;
    solve->has_built = false;
    TRY(setup_prepare(setup, solve->scalar));
    resolved.method = METHOD_AUTO;
    TRY(options_resolve(setup->device->log, &resolved));
    solve->goal = goal_of(&resolved, setup->null.count > 0);
    if (solve->options.solver == SOLVER_CG)
        TRY(require_hermitian(setup));
    for (int c = 0; c < solve->count; c++)
        TRY(column_begin(&solve->columns[c], setup, &solve->goal));
    TRY(setup_is_automatic(setup) ? solve_automatically(solve) : solve_as_named(solve));
    TRY(device_finish(setup->device));
    setup_note_pace(setup, solve->last.iterations);
    solve->setup_seconds = solve->has_built ? setup->built->setup_seconds : 0;
    solve->solve_seconds = device_clock(setup->device) - began - solve->setup_seconds;
done:
    return status;
}

/* Begins anew where the device has narrowed its work-groups, or where the packed copies may have taken its memory. */
static clspai_status run_to_fit(struct solve *solve)
{
    struct setup *setup = solve->setup;

    for (;; setup_forget(setup)) {
        int group = setup->device->group;
        clspai_status status = run_once(solve);

        if (status == CLSPAI_ERROR_MEMORY && setup->packs)
            setup->packs = false;
        else if (status == CLSPAI_OK || setup->device->group == group)
            return status;
    }
}

static clspai_status repeat(struct solve *solve)
{
    struct log *log = solve->setup->device->log;
    int repeats = solve->options.repeat;
    struct watch watch = solve->watch;
    double *setups = NULL, *solves = NULL;
    clspai_status status;

    solve->watch.handler = NULL;
    TRY(allocate(log, &setups, repeats));
    TRY(allocate(log, &solves, repeats));
    for (int k = 0; k < repeats; k++) {
        setup_forget(solve->setup);
        TRY(run_once(solve));
        setups[k] = solve->setup_seconds;
        solves[k] = solve->solve_seconds;
    }
    solve->setup_seconds = clock_median(setups, repeats);
    solve->solve_seconds = clock_median(solves, repeats);
done:
    solve->watch = watch;
    free(setups);
    free(solves);
    return status;
}

static int stop_at_once(void *data, int attempt, int iteration, double residual)
{
    (void)data, (void)attempt, (void)iteration, (void)residual;
    return true;
}

clspai_status solve_run(struct solve *solve, struct column *columns, int count)
{
    struct solve before = *solve;
    clspai_status status;

    solve->columns = columns;
    solve->count = count;
    TRY(run_to_fit(solve));
    if (solve->last.outcome == OUTCOME_STOPPED)
        solve->watch.handler = stop_at_once;
    else if (solve->options.repeat > 0)
        TRY(repeat(solve));
    solve->has_built |= before.has_built;
    solve->setup_seconds += before.setup_seconds;
    solve->solve_seconds += before.solve_seconds;
done:
    return status;
}

static bool is_singular(const struct setup *setup)
{
    return setup->null.count > 0 || setup->condition.is_singular || setup->system.has_empty_row;
}

/* Once for each A, unless the user has said so. */
static void warn_of_singularity(struct setup *setup)
{
    struct log *log = setup->device->log;

    if (!is_singular(setup) || setup->condition.is_told)
        return;
    setup->condition.is_told = true;
    if (setup->condition.is_singular)
        log_notice(
            log,
            "A is singular to working precision, so any solution is one of many, and only its residual can be checked");
    else if (setup->null.count > 0 && !setup->null.is_named)
        log_notice(log, "the rows of A sum to zero, so A is singular; x is the solution whose mean is zero");
    else if (setup->null.count == 0)
        log_notice(log, "A has an empty row, so it is singular, and any solution is one of many");
}

void solve_warn(const struct solve *solve)
{
    const struct preconditioner *m = setup_preconditioner(solve->setup);

    if (solve->has_built)
        preconditioner_warn(m);
    warn_of_singularity(solve->setup);
    if (solve->last.solver == SOLVER_CG && solve->options.solver == SOLVER_CG && !m->is_hermitian)
        log_notice(m->device->log,
                   "CG needs a Hermitian M, and this M need not be; use --method fsai, or --solver bicgstab");
}

static const char *solver_word(const struct attempt *attempt)
{
    return options_word(&(struct options){.solver = attempt->solver}, OPTION_SOLVER);
}

/* The flags that repeat what auto chose. */
static void describe_choice(const struct preconditioner *m, const struct attempt *best, clspai_report *report)
{
    char settings[SETTINGS_SIZE], restart[32] = "", flags[SETTINGS_SIZE + 64];

    options_format(&m->options, settings);
    if (best->solver == SOLVER_GMRES)
        snprintf(restart, sizeof restart, " --restart %d", best->restart);
    snprintf(flags, sizeof flags, "%s --solver %s%s", settings, solver_word(best), restart);
    report_text(report, flags, "flags");
}

/* The worst column, with the largest counts and errors of any. */
static struct column worst_of(const struct column *columns, int64_t count)
{
    struct column worst = columns[0];
    int iterations = 0, refinements = 0, restarts = 0, attempts = 0;
    int64_t total = 0;
    double error = 0, scaled = 0, inconsistency = 0;

    for (const struct column *column = columns; column < columns + count; column++) {
        if (attempt_is_better(&worst.best, &column->best))
            worst = *column;
        iterations = MAX(iterations, column->last.iterations);
        refinements = MAX(refinements, column->last.refinements);
        restarts = MAX(restarts, column->last.restarts);
        attempts = MAX(attempts, column->attempts);
        total = MAX(total, column->total_iterations);
        error = fmax(error, column->best.error);
        scaled = fmax(scaled, column->best.scaled_residual);
        inconsistency = fmax(inconsistency, column->inconsistency);
    }
    worst.last.iterations = iterations;
    worst.last.refinements = refinements;
    worst.last.restarts = restarts;
    worst.best.error = error;
    worst.best.scaled_residual = scaled;
    worst.inconsistency = inconsistency;
    if (worst.best_number == worst.attempts)
        worst.best_number = attempts;
    worst.attempts = attempts;
    worst.total_iterations = total;
    return worst;
}

void solve_describe(const struct solve *solve, const struct column *columns, int64_t count, clspai_report *report)
{
    const struct setup *setup = solve->setup;
    const struct preconditioner *m = setup_preconditioner(setup);
    struct column worst = worst_of(columns, count);
    bool is_single = worst.best.applied_single || scalar_is_single(m->scalar);

    preconditioner_describe(m, &setup->a, report);
    report_text(report, scalar_is_single(solve->scalar) ? "single" : "double", "precision");
    report_text(report, solver_word(&worst.best), "solver");
    if (setup->built && m->is_chosen)
        describe_choice(m, &worst.best, report);
    report_text(report, is_single ? "single" : "double", "apply_precision");
    column_describe(&worst, "", report);
    report_integer(report, worst.total_iterations, "total_iterations");
    report_integer(report, worst.last.restarts, "restarts");
    report_integer(report, worst.last.refinements, "refinement_iterations");
    report_real(report, solve->goal.rtol, "rtol");
    if (solve->goal.checks_error)
        report_real(report, solve->goal.xtol, "xtol");
    if (worst.best.outcome != OUTCOME_CONVERGED)
        report_boolean(report, worst.best.is_at_rounding, "at_rounding");
    report_boolean(report, is_singular(setup), "singular");
    if (setup->null.count > 0)
        report_integer(report, setup->null.count, "null_vectors");
    if (setup->null.is_left_too)
        report_real(report, worst.inconsistency, "inconsistency");
    report_integer(report, worst.attempts, "attempts");
    report_integer(report, worst.best_number, "best_attempt");
    report_text(report, outcome_word(worst.best.outcome), "best_outcome");
    report_real(report, solve->setup_seconds, "seconds.setup");
    report_real(report, solve->solve_seconds, "seconds.solve");
    for (int64_t c = 0; c < count; c++) {
        char prefix[32];

        snprintf(prefix, sizeof prefix, "columns.%" PRId64 ".", c);
        column_describe(&columns[c], prefix, report);
    }
}
