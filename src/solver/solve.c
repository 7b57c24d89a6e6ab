#include "solver/solve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/auto.h"

#include <inttypes.h>
#include <stdio.h>

/* CG where M is Hermitian, and A is too, with a diagonal of one sign; else BiCGSTAB. */
static clspai_status choose_solver(struct setup *setup, enum solver *out)
{
    clspai_status status = setup->m->is_hermitian ? setup_judge(setup) : CLSPAI_OK;

    *out = setup->m->is_hermitian && setup->statistics.seems_definite ? SOLVER_CG : SOLVER_BICGSTAB;
    return status;
}

/* A miss is worse than any success. Between two of a kind, the residual decides. */
static bool is_worse(const struct attempt *one, const struct attempt *other)
{
    bool misses = one->outcome != OUTCOME_CONVERGED;

    return misses != (other->outcome != OUTCOME_CONVERGED) ? misses : !(one->residual <= other->residual);
}

/* Takes over the attempt's x. */
static void record(struct column *column, const struct attempt *attempt, int number)
{
    column->attempts = number;
    column->last = *attempt;
    column->last.x = NULL;
    if (!column->best.x || attempt->residual < column->best.residual) {
        buffer_release(column->best.x);
        column->best = *attempt;
        column->best_number = number;
    } else {
        buffer_release(attempt->x);
    }
}

clspai_status solve_attempt(struct solve *solve, struct preconditioner *m, const struct options *given, int patience)
{
    struct setup *setup = solve->setup;
    struct options options = *given;
    enum solver solver = (enum solver)given->solver;
    struct watch watch = solve->watch;
    struct column *open[MOST_COLUMNS];
    struct rhs rhs[MOST_COLUMNS];
    struct attempt attempts[MOST_COLUMNS];
    int count = 0, iterations = 0;
    clspai_status status;

    for (struct column *column = solve->columns; column < solve->columns + solve->count; column++)
        if (!column->attempts || column->last.outcome != OUTCOME_CONVERGED) {
            open[count] = column;
            rhs[count++] = column->rhs;
        }
    options.method = METHOD_AUTO; /* M is there, so the flags for building it contradict nothing */
    TRY(options_resolve(setup->device->log, &options));
    TRY(setup_make_operator(setup, m, &options));
    if (solver == SOLVER_AUTO)
        TRY(choose_solver(setup, &solver));
    setup_shed(setup);
    watch.attempt++;
    watch.patience = patience;
    TRY(attempt_run(&setup->system, setup->m, solver, &options, watch, count, rhs, attempts));
    solve->watch.attempt = watch.attempt;
    solve->rtol = options.rtol;
    for (int c = 0; c < count; c++) {
        record(open[c], &attempts[c], watch.attempt);
        if (c == 0 || is_worse(&open[c]->last, &solve->last))
            solve->last = open[c]->last;
        iterations = MAX(iterations, attempts[c].iterations);
    }
    solve->last.iterations = iterations;
    solve->last_is_best = watch.attempt == 1 || solve->last.residual < solve->least_residual;
    if (solve->last_is_best)
        solve->least_residual = solve->last.residual;
done:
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
            solve->last.iterations == 0 || !setup_is_stale(setup))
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
    double began = device_clock(setup->device);
    clspai_status status;

    solve->watch.attempt = 0;
    solve->has_built = false;
    TRY(setup_prepare(setup, solve->scalar));
    for (struct column *column = solve->columns; column < solve->columns + solve->count; column++) {
        buffer_release(column->best.x);
        *column = (struct column){.rhs = column->rhs};
        TRY(system_measure(&setup->system, &column->rhs));
    }
    TRY(setup_is_automatic(setup) ? solve_automatically(solve) : solve_as_named(solve));
    TRY(device_finish(setup->device));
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

void solve_warn(const struct solve *solve)
{
    const struct preconditioner *m = setup_preconditioner(solve->setup);

    if (solve->has_built)
        preconditioner_warn(m);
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

/* The worst column, with the most iterations, restarts and attempts of any. */
static struct column worst_of(const struct column *columns, int64_t count)
{
    struct column worst = columns[0];
    int iterations = 0, restarts = 0, attempts = 0;

    for (const struct column *column = columns; column < columns + count; column++) {
        if (is_worse(&column->best, &worst.best))
            worst = *column;
        iterations = MAX(iterations, column->last.iterations);
        restarts = MAX(restarts, column->last.restarts);
        attempts = MAX(attempts, column->attempts);
    }
    worst.last.iterations = iterations;
    worst.last.restarts = restarts;
    if (worst.best_number == worst.attempts)
        worst.best_number = attempts;
    worst.attempts = attempts;
    return worst;
}

static void describe_column(const struct column *column, const char *prefix, clspai_report *report)
{
    report_boolean(report, column->last.outcome == OUTCOME_CONVERGED, "%sconverged", prefix);
    report_text(report, outcome_word(column->last.outcome), "%soutcome", prefix);
    report_integer(report, column->last.iterations, "%siterations", prefix);
    report_real(report, column->best.residual, "%srelative_residual", prefix);
}

void solve_describe(const struct solve *solve, const struct column *columns, int64_t count, clspai_report *report)
{
    const struct setup *setup = solve->setup;
    const struct preconditioner *m = setup_preconditioner(setup);
    struct column worst = worst_of(columns, count);
    bool is_single = worst.best.applied_single || scalar_is_single(m->scalar);

    preconditioner_describe(m, &setup->a, report);
    report_text(report, solver_word(&worst.best), "solver");
    if (setup->built && m->is_chosen)
        describe_choice(m, &worst.best, report);
    report_text(report, is_single ? "single" : "double", "apply_precision");
    describe_column(&worst, "", report);
    report_integer(report, worst.last.restarts, "restarts");
    report_real(report, solve->rtol, "rtol");
    report_integer(report, worst.attempts, "attempts");
    report_integer(report, worst.best_number, "best_attempt");
    report_text(report, outcome_word(worst.best.outcome), "best_outcome");
    report_real(report, solve->setup_seconds, "seconds.setup");
    report_real(report, solve->solve_seconds, "seconds.solve");
    for (int64_t c = 0; c < count; c++) {
        char prefix[32];

        snprintf(prefix, sizeof prefix, "columns.%" PRId64 ".", c);
        describe_column(&columns[c], prefix, report);
    }
}

void column_release(struct column *column)
{
    buffer_release(column->rhs.b);
    buffer_release(column->rhs.guess);
    buffer_release(column->best.x);
    column->rhs.b = column->rhs.guess = column->best.x = NULL;
}
