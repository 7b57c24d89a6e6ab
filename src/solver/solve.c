#include "solver/solve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "inverse/statistics.h"
#include "solver/auto.h"

#include <stdio.h>

static bool is_hermitian(const struct preconditioner *preconditioner)
{
    return preconditioner->is_factor || method_is_diagonal(preconditioner->options.method);
}

/* CG where M is Hermitian, and A is too, with a diagonal of one sign; else BiCGSTAB. */
static clspai_status choose_solver(const struct solve *solve, enum solver *out)
{
    bool allows_cg = is_hermitian(solve->preconditioner);
    clspai_status status = CLSPAI_OK;

    if (allows_cg && !(solve->built && solve->built->is_factor)) /* else building it has judged A */
        status = statistics_definiteness(solve->system.given.a, &allows_cg);
    *out = allows_cg ? SOLVER_CG : SOLVER_BICGSTAB;
    return status;
}

clspai_status solve_attempt(struct solve *solve, const struct options *rung, int patience)
{
    struct options options = *rung;
    enum solver solver = (enum solver)rung->solver;
    struct watch watch = solve->watch;
    struct attempt attempt = {0};
    clspai_status status;

    options.method = METHOD_AUTO; /* M is there, so the flags for building it contradict nothing */
    TRY(options_resolve(solve->system.device->log, &options));
    if (solver == SOLVER_AUTO)
        TRY(choose_solver(solve, &solver));
    watch.attempt++;
    watch.patience = patience;
    TRY(attempt_run(&solve->system, solve->preconditioner, solver, &options, watch, &attempt));
    solve->watch.attempt = watch.attempt;
    solve->rtol = options.rtol;
    solve->last = attempt;
    solve->last.x = NULL;
    if (!solve->best.x || attempt.residual < solve->best.residual) {
        buffer_release(solve->best.x);
        solve->best = attempt;
        solve->best_number = watch.attempt;
    } else {
        buffer_release(attempt.x);
    }
done:
    return status;
}

/* Puts `fresh` in the place of *solve, and carries it out. */
static clspai_status run_once(const struct equations *equations, bool packs, const struct solve *fresh,
                              struct solve *solve)
{
    const struct options *options = &solve->options;
    struct device *device = equations->b->device;
    double began = device_clock(device);
    clspai_status status;

    solve_free(solve);
    *solve = *fresh;
    TRY(system_create(equations, packs, &solve->system));
    if (!solve->preconditioner && (!options_given(options, OPTION_METHOD) || options->method == METHOD_AUTO)) {
        TRY(solve_automatically(solve));
    } else {
        if (!solve->preconditioner) {
            TRY(preconditioner_build(equations->a, equations->host, options, NULL, &solve->built));
            solve->preconditioner = solve->built;
        }
        TRY(solve_attempt(solve, options, 0));
    }
    TRY(device_finish(device));
    solve->setup_seconds = solve->built ? solve->built->setup_seconds : 0;
    solve->solve_seconds = device_clock(device) - began - solve->setup_seconds;
done:
    return status;
}

/* Where memory runs out, the packed copies may have taken it. */
static clspai_status run_in_room(const struct equations *equations, bool *packs, const struct solve *fresh,
                                 struct solve *solve)
{
    clspai_status status = run_once(equations, *packs, fresh, solve);

    if (status != CLSPAI_ERROR_MEMORY || !*packs)
        return status;
    *packs = false;
    return run_once(equations, false, fresh, solve);
}

clspai_status solve_run(const struct equations *equations, struct preconditioner *preconditioner,
                        const struct options *options, struct watch watch, struct solve *out)
{
    struct device *device = equations->b->device;
    struct solve fresh = {.options = *options, .watch = watch, .preconditioner = preconditioner};
    struct solve solve = {0};
    bool packs = pack_is_worthwhile(equations->a);
    int repeats = options->repeat;
    double *setups = NULL, *solves = NULL;
    clspai_status status;

    TRY(allocate(device->log, &setups, repeats));
    TRY(allocate(device->log, &solves, repeats));
    TRY_NARROWING(device, run_in_room(equations, &packs, &fresh, &solve));
    if (solve.last.outcome == OUTCOME_STOPPED)
        repeats = 0;
    fresh.watch.handler = NULL;
    for (int k = 0; k < repeats; k++) {
        TRY(run_once(equations, packs, &fresh, &solve));
        setups[k] = solve.setup_seconds;
        solves[k] = solve.solve_seconds;
    }
    if (repeats > 0) {
        solve.setup_seconds = clock_median(setups, repeats);
        solve.solve_seconds = clock_median(solves, repeats);
    }
    *out = solve;
    solve = (struct solve){0};
done:
    solve_free(&solve);
    free(setups);
    free(solves);
    return status;
}

void solve_warn(const struct solve *solve)
{
    if (solve->built)
        preconditioner_warn(solve->built);
    if (solve->best.solver == SOLVER_CG && !is_hermitian(solve->preconditioner) &&
        !solve->preconditioner->is_given_hermitian)
        log_notice(solve->system.device->log,
                   "CG needs a Hermitian M, and this M need not be; use --method fsai, or --solver bicgstab");
}

static const char *solver_word(const struct attempt *attempt)
{
    return options_word(&(struct options){.solver = attempt->solver}, OPTION_SOLVER);
}

/* The flags that repeat what auto chose. */
static void describe_choice(const struct solve *solve, clspai_report *report)
{
    const struct attempt *best = &solve->best;
    char settings[SETTINGS_SIZE], restart[32] = "", flags[SETTINGS_SIZE + 64];

    options_format(&solve->preconditioner->options, settings);
    if (best->solver == SOLVER_GMRES)
        snprintf(restart, sizeof restart, " --restart %d", best->restart);
    snprintf(flags, sizeof flags, "%s --solver %s%s", settings, solver_word(best), restart);
    report_text(report, flags, "flags");
}

void solve_describe(const struct solve *solve, clspai_report *report)
{
    const struct attempt *best = &solve->best, *last = &solve->last;
    bool is_single = best->applied_single || scalar_is_single(solve->preconditioner->m.scalar);

    preconditioner_describe(solve->preconditioner, solve->system.given.a, report);
    report_text(report, solver_word(best), "solver");
    if (solve->built && solve->built->is_chosen)
        describe_choice(solve, report);
    report_text(report, is_single ? "single" : "double", "apply_precision");
    report_boolean(report, last->outcome == OUTCOME_CONVERGED, "converged");
    report_text(report, outcome_word(last->outcome), "outcome");
    report_integer(report, last->iterations, "iterations");
    report_integer(report, last->restarts, "restarts");
    report_real(report, best->residual, "relative_residual");
    report_real(report, solve->rtol, "rtol");
    report_integer(report, solve->watch.attempt, "attempts");
    report_integer(report, solve->best_number, "best_attempt");
    report_text(report, outcome_word(best->outcome), "best_outcome");
    report_real(report, solve->setup_seconds, "seconds.setup");
    report_real(report, solve->solve_seconds, "seconds.solve");
}

void solve_free(struct solve *solve)
{
    buffer_release(solve->best.x);
    preconditioner_destroy(solve->built);
    system_free(&solve->system);
    *solve = (struct solve){0};
}
