#include "solver/auto.h"

#include "base/scalar.h"
#include "inverse/auto.h"
#include "inverse/statistics.h"
#include "solver/effort.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum krylov_choice {
    SHORT_RECURRENCE, /* CG where A and M allow it, else BiCGSTAB */
    GMRES,
    LONG_GMRES /* with as few restarts as can be afforded, for eigenvalues that surround the origin */
};

/* A step that stalls is abandoned for a stronger one, and gets its full run only after all the others. */
enum patience { PATIENT, BRIEF, MODERATE };

struct step {
    struct rung rung;
    enum krylov_choice krylov;
    enum patience patience;
};

#define FSAI_RUNG(eps, entries) METHOD_FSAI, eps, entries, SCALE_NONE, SIDE_LEFT
#define SPAI_RUNG(eps, entries) METHOD_SPAI, eps, entries, SCALE_MATCH, SIDE_RIGHT

static const struct step steps[] = {
    {{.method = METHOD_AUTO}, SHORT_RECURRENCE, BRIEF}, /* see first_method */
    {{FSAI_RUNG(1e-3, 16)}, SHORT_RECURRENCE, MODERATE},
    {{FSAI_RUNG(1e-4, 64)}, SHORT_RECURRENCE, PATIENT},
    {{FSAI_RUNG(1e-5, 192)}, SHORT_RECURRENCE, PATIENT},
    {{SPAI_RUNG(0.4, 26)}, SHORT_RECURRENCE, MODERATE},
    {{SPAI_RUNG(0.4, 26)}, GMRES, MODERATE},
    {{SPAI_RUNG(0.2, 64)}, SHORT_RECURRENCE, PATIENT},
    {{SPAI_RUNG(0.2, 64)}, LONG_GMRES, PATIENT},
    {{.method = METHOD_JACOBI}, SHORT_RECURRENCE, PATIENT},
    {{.method = METHOD_JACOBI}, LONG_GMRES, PATIENT},
    {{SPAI_RUNG(0.1, 128)}, SHORT_RECURRENCE, PATIENT},
    {{SPAI_RUNG(0.1, 128)}, LONG_GMRES, PATIENT},
    {{.method = METHOD_NONE}, LONG_GMRES, PATIENT},
};

/* What tells attempts apart. Patterns of one method grow from each other, so equal sizes mean equal patterns. */
struct trial {
    int method, entries, solver, restart;
};

struct ladder {
    struct solve *solve;
    struct options defaults; /* the user's options, resolved */
    bool seems_definite;
    enum scale scale; /* the best that A has allowed spai */
    double effort_left;

    struct preconditioner *latest; /* owned, unless it is solve->built */
    char asked[SETTINGS_SIZE];     /* the settings that `latest` was built for */

    struct trial completed[2 * COUNT(steps)];
    int completed_count;
    bool has_stalled[COUNT(steps)];
    bool has_ended;
};

/* An easy system of n rows takes Jacobi about 2 cbrt(n) iterations, as a mesh in space does, and a static M saves about
 * a fifth of that time. With r entries a row, its set-up costs r such iterations for fsai, and 2 r for isai. */
static enum method first_method(const struct ladder *ladder)
{
    const struct device_csr *a = ladder->solve->system.given.a;
    double saving = 0.4 * cbrt(a->rows), cost = (ladder->seems_definite ? 1.0 : 2.0) * a->entries / a->rows;

    return cost >= saving ? METHOD_JACOBI : ladder->seems_definite ? METHOD_FSAI : METHOD_ISAI;
}

/* A residual may not fall before the iteration has crossed the mesh, which in the plane takes sqrt(n) steps. */
static int iterations_of(const struct ladder *ladder, enum patience patience)
{
    double least = patience == BRIEF ? 100 : fmax(100, ladder->defaults.max_iters / 4.0);

    return patience == PATIENT ? 0 : (int)fmax(least, sqrt(ladder->solve->system.rows));
}

/* The options of a step, not yet resolved. False where A or the user rules it out. */
static bool plan(const struct ladder *ladder, const struct step *step, struct options *out)
{
    const struct options *user = &ladder->solve->options;
    struct rung rung = step->rung;

    if (rung.method == METHOD_AUTO)
        rung.method = first_method(ladder);
    if (rung.method == METHOD_SPAI)
        rung.scale = ladder->scale;
    if (!rung_options(&rung, user, out) || (rung.method == METHOD_FSAI && !ladder->seems_definite))
        return false;
    if (user->solver == SOLVER_AUTO) {
        bool allows_cg = ladder->seems_definite && rung.method != METHOD_SPAI && rung.method != METHOD_ISAI;

        out->solver = step->krylov != SHORT_RECURRENCE ? SOLVER_GMRES : allows_cg ? SOLVER_CG : SOLVER_BICGSTAB;
    }
    if (step->krylov == LONG_GMRES && !options_given(user, OPTION_RESTART))
        OPTIONS_GIVE(out, OPTION_RESTART, restart,
                     effort_longest_restart(&ladder->solve->system, &ladder->defaults, ladder->effort_left / 3));
    return true;
}

/* Even if every row grows to its limit, and every iteration is needed. */
static bool can_afford(const struct ladder *ladder, const struct options *options, bool is_built)
{
    const struct system *system = &ladder->solve->system;
    double entries = options->adaptive ? (double)system->rows * MIN(options->max_entries, system->rows) : system->rows;
    double building = is_built ? 0 : effort_to_build(system, options, entries);

    if (is_built)
        entries = ladder->latest->m.entries;
    return building + options->max_iters * effort_to_iterate(system, options, entries) <= ladder->effort_left;
}

static void drop_latest(struct ladder *ladder)
{
    if (ladder->latest != ladder->solve->built)
        preconditioner_destroy(ladder->latest);
    ladder->latest = NULL;
}

static clspai_status build(struct ladder *ladder, const struct options *options)
{
    const struct system *system = &ladder->solve->system;
    struct options asked = *options;
    clspai_status status;

    drop_latest(ladder);
    status = rung_build(system->given.a, system->given.host, options, &ladder->solve->options, &ladder->latest);
    if (status == CLSPAI_ERROR_UNSUITABLE && options->method == METHOD_FSAI)
        ladder->seems_definite = false;
    if (status != CLSPAI_OK)
        return status;
    asked.scale = ladder->latest->options.scale;
    options_format(&asked, ladder->asked);
    if (options->method == METHOD_SPAI)
        ladder->scale = (enum scale)asked.scale;
    ladder->effort_left -= effort_to_build(system, options, ladder->latest->m.entries);
    return CLSPAI_OK;
}

static bool was_completed(const struct ladder *ladder, const struct trial *trial)
{
    for (int k = 0; k < ladder->completed_count; k++)
        if (memcmp(&ladder->completed[k], trial, sizeof *trial) == 0)
            return true;
    return false;
}

/* No M takes a residual below the level of rounding. */
static bool is_final(const struct ladder *ladder, const struct attempt *attempt)
{
    double roundoff = scalar_is_single(ladder->solve->system.given.scalar) ? FLT_EPSILON : DBL_EPSILON;

    return attempt->outcome == OUTCOME_CONVERGED || attempt->outcome == OUTCOME_STOPPED ||
           attempt->residual <= 4 * roundoff || ladder->defaults.max_iters == 0;
}

static clspai_status try_latest(struct ladder *ladder, const struct options *options, int patience, bool *has_stalled)
{
    struct solve *solve = ladder->solve;
    struct trial trial = {options->method, ladder->latest->m.entries, options->solver,
                          options->solver == SOLVER_GMRES ? options->restart : 0};
    clspai_status status = CLSPAI_OK;

    if (was_completed(ladder, &trial))
        goto done;
    solve->preconditioner = ladder->latest;
    TRY(solve_attempt(solve, options, patience));
    if (solve->best_number == solve->watch.attempt && solve->built != ladder->latest) {
        preconditioner_destroy(solve->built);
        solve->built = ladder->latest;
    }
    *has_stalled = solve->last.outcome == OUTCOME_STALLED;
    if (!*has_stalled)
        ladder->completed[ladder->completed_count++] = trial;
    ladder->effort_left -= solve->last.iterations * effort_to_iterate(&solve->system, options, trial.entries);
    ladder->has_ended = is_final(ladder, &solve->last);
done:
    return status;
}

/* A step that is resumed was affordable, in full, when it was begun. */
static clspai_status take_step(struct ladder *ladder, int k, bool resumes)
{
    char settings[SETTINGS_SIZE];
    struct options options;
    bool is_built;
    clspai_status status = CLSPAI_OK;

    if (!plan(ladder, &steps[k], &options))
        goto done;
    TRY(options_resolve(ladder->solve->system.device->log, &options));
    options_format(&options, settings);
    is_built = ladder->latest && strcmp(settings, ladder->asked) == 0;
    if (ladder->solve->built && !resumes && !can_afford(ladder, &options, is_built))
        goto done;
    if (!is_built)
        TRY(build(ladder, &options));
    TRY(try_latest(ladder, &options, resumes ? 0 : iterations_of(ladder, steps[k].patience), &ladder->has_stalled[k]));
done:
    return status;
}

clspai_status solve_automatically(struct solve *solve)
{
    struct ladder ladder = {.solve = solve, .defaults = solve->options, .scale = SCALE_MATCH};
    clspai_status status, refusal = CLSPAI_OK;

    ladder.defaults.method = METHOD_AUTO;
    TRY(options_resolve(solve->system.device->log, &ladder.defaults));
    TRY(statistics_definiteness(solve->system.given.a, &ladder.seems_definite));
    ladder.effort_left = effort_allowed(&solve->system, &ladder.defaults);
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < COUNT(steps) && !ladder.has_ended; k++) {
            status = pass == 0 || ladder.has_stalled[k] ? take_step(&ladder, k, pass == 1) : CLSPAI_OK;
            if (status == CLSPAI_ERROR_MEMORY && solve->built)
                log_notice(solve->system.device->log, "auto leaves out an attempt: %s",
                           solve->system.device->log->message);
            if (status == CLSPAI_ERROR_UNSUITABLE || (status == CLSPAI_ERROR_MEMORY && solve->built))
                refusal = status;
            else if (status != CLSPAI_OK)
                goto done;
        }
    status = solve->built ? CLSPAI_OK : refusal;
done:
    drop_latest(&ladder);
    solve->preconditioner = solve->built;
    return status;
}
