#include "solver/solve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/auto.h"
#include "solver/build.h"

#include <stdio.h>

clspai_status solve_judge(struct solve *solve)
{
    if (solve->subject.statistics)
        return CLSPAI_OK;
    solve->subject.statistics = &solve->statistics;
    return statistics_judge(solve->subject.a, &solve->statistics);
}

/* CG where M is Hermitian, and A is too, with a diagonal of one sign; else BiCGSTAB. */
static clspai_status choose_solver(struct solve *solve, const struct linop *m, enum solver *out)
{
    clspai_status status = m->is_hermitian ? solve_judge(solve) : CLSPAI_OK;

    *out = m->is_hermitian && solve->statistics.seems_definite ? SOLVER_CG : SOLVER_BICGSTAB;
    return status;
}

/* The methods do not depend on the size of M. But the identity must take that of the inverse, or squares could leave
 * the range. */
static clspai_status make_m(const struct solve *solve, const struct options *options, struct linop **out)
{
    const struct device_csr *a = solve->subject.a;
    struct preconditioner *m = solve->preconditioner;
    enum packing packing = options->apply_precision == APPLY_AUTO ? PACK_IN_SINGLE : PACK_EXACTLY;
    struct application use = {CLSPAI_PLAIN, solve->system.packs ? packing : PACK_NOTHING, solve->system.given.scalar};
    double norm = 1;
    clspai_status status;

    if (m->options.method == METHOD_NONE)
        TRY(system_norm(a->value, a->scalar, a->entries, &norm));
    TRY(m->kind->make_operator(m, use, out));
    (*out)->factor *= isnormal(norm) ? ldexp(1, -ilogb(norm)) : 1;
done:
    return status;
}

clspai_status solve_attempt(struct solve *solve, const struct options *given, int patience)
{
    struct options options = *given;
    enum solver solver = (enum solver)given->solver;
    struct watch watch = solve->watch;
    struct attempt attempt = {0};
    struct linop *m = NULL;
    clspai_status status;

    options.method = METHOD_AUTO; /* M is there, so the flags for building it contradict nothing */
    TRY(options_resolve(solve->system.device->log, &options));
    TRY(make_m(solve, &options, &m));
    if (solver == SOLVER_AUTO)
        TRY(choose_solver(solve, m, &solver));
    watch.attempt++;
    watch.patience = patience;
    TRY(attempt_run(&solve->system, m, solver, &options, watch, &attempt));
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
    operator_destroy(m);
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
            if (options->method == METHOD_FSAI)
                TRY(solve_judge(solve));
            TRY(preconditioner_build(&solve->subject, options, &solve->built));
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
static clspai_status run_in_memory(const struct equations *equations, bool *packs, const struct solve *fresh,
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
    struct solve fresh = {.subject = {.a = equations->a, .host = equations->host},
                          .options = *options,
                          .watch = watch,
                          .preconditioner = preconditioner};
    struct solve solve = {0};
    bool packs = pack_is_worthwhile(equations->a);
    int repeats = options->repeat;
    double *setups = NULL, *solves = NULL;
    clspai_status status;

    TRY(allocate(device->log, &setups, repeats));
    TRY(allocate(device->log, &solves, repeats));
    TRY_NARROWING(device, run_in_memory(equations, &packs, &fresh, &solve));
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
    if (solve->best.solver == SOLVER_CG && !solve->preconditioner->is_hermitian)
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
    bool is_single = best->applied_single || scalar_is_single(solve->preconditioner->scalar);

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
    statistics_free(&solve->statistics);
    system_free(&solve->system);
    *solve = (struct solve){0};
}
