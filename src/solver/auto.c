#include "solver/auto.h"

#include "base/scalar.h"
#include "solver/build.h"
#include "solver/effort.h"
#include "solver/policy.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* What tells attempts apart. Patterns of one method grow from each other, so equal sizes mean equal patterns. */
struct trial {
    int64_t method, entries, solver, restart;
};

struct search {
    struct solve *solve;
    struct setup *setup;
    struct options defaults; /* the user's options, resolved */
    struct situation situation;
    enum scale scale; /* the best that A has allowed spai */
    double effort_left;

    struct preconditioner *latest; /* owned, unless it is setup->built */
    char asked[SETTINGS_SIZE];     /* the settings that `latest` was built for */

    struct trial completed[2 * MOST_CANDIDATES + 1];
    int completed_count;
    bool was_tried[MOST_CANDIDATES], has_stalled[MOST_CANDIDATES];
    bool has_ended;
};

/* A residual may not fall before the iteration has crossed the mesh, which in the plane takes sqrt(n) steps. A
 * hierarchy crosses it at once. But the residual of CG may rise for long while the error falls, and for a definite A a
 * cycle is never worse than its smoother. */
static int iterations_of(const struct search *search, enum patience patience)
{
    if (patience == FLEETING && !search->situation.seems_definite)
        return 20;
    if (patience == FLEETING)
        patience = search->situation.prospects.suits_multilevel ? MODERATE : BRIEF;
    double least = patience == BRIEF ? 100 : fmax(100, search->defaults.max_iters / 4.0);

    return patience == PATIENT ? 0 : (int)fmax(least, sqrt(search->setup->system.rows));
}

/* The options of a candidate, not yet resolved. False where A or the user rules it out. */
static bool plan(const struct search *search, const struct candidate *candidate, struct options *out)
{
    const struct options *user = &search->solve->options;

    if ((candidate->condition && !candidate->condition(&search->situation)) || !candidate_options(candidate, user, out))
        return false;
    if (candidate->method == METHOD_SPAI && !options_given(user, OPTION_SCALE))
        out->scale = search->scale;
    if (user->solver == SOLVER_AUTO && !method_is_hierarchy(candidate->method)) {
        bool allows_cg =
            search->situation.seems_definite && candidate->method != METHOD_SPAI && candidate->method != METHOD_ISAI;

        out->solver = candidate->krylov != SHORT_RECURRENCE ? SOLVER_GMRES : allows_cg ? SOLVER_CG : SOLVER_BICGSTAB;
    }
    if (candidate->krylov == LONG_GMRES && !options_given(user, OPTION_RESTART))
        OPTIONS_GIVE(out, OPTION_RESTART, restart,
                     effort_longest_restart(&search->setup->system, &search->defaults, search->effort_left / 3));
    return true;
}

/* Even if every row grows to its limit, and every iteration is needed. */
static bool can_afford(const struct search *search, const struct options *options, bool is_built)
{
    const struct system *system = &search->setup->system;
    double entries = options->adaptive ? (double)system->rows * MIN(options->max_entries, system->rows) : system->rows;
    double building = is_built ? 0 : effort_to_build(system, options, entries);

    if (is_built)
        entries = (double)search->latest->entries;
    return building + options->max_iters * effort_to_iterate(system, options, entries) <= search->effort_left;
}

static void drop_latest(struct search *search)
{
    if (search->latest != search->setup->built) {
        setup_forget_operator(search->setup);
        preconditioner_destroy(search->latest);
    }
    search->latest = NULL;
}

static clspai_status build(struct search *search, const struct options *options)
{
    const struct system *system = &search->setup->system;
    struct options asked = *options;
    clspai_status status;

    drop_latest(search);
    setup_forget_operator(search->setup);
    status = candidate_build(&search->setup->subject, options, &search->solve->options, &search->latest);
    if (status == CLSPAI_ERROR_UNSUITABLE && options->method == METHOD_FSAI)
        search->situation.seems_definite = false;
    if (status != CLSPAI_OK)
        return status;
    asked.scale = search->latest->options.scale;
    options_format(&asked, search->asked);
    if (options->method == METHOD_SPAI)
        search->scale = (enum scale)asked.scale;
    search->effort_left -= effort_to_build(system, options, (double)search->latest->entries);
    return CLSPAI_OK;
}

static bool was_completed(const struct search *search, const struct trial *trial)
{
    for (int k = 0; k < search->completed_count; k++)
        if (memcmp(&search->completed[k], trial, sizeof *trial) == 0)
            return true;
    return false;
}

/* No M takes a residual or an error below the level of rounding, or bounds the error where A is singular. */
static bool is_final(const struct search *search, const struct attempt *attempt)
{
    double roundoff = scalar_is_single(search->setup->system.given.scalar) ? FLT_EPSILON : DBL_EPSILON;

    return attempt->outcome == OUTCOME_CONVERGED || attempt->outcome == OUTCOME_STOPPED ||
           attempt->outcome == OUTCOME_INCONSISTENT ||
           (attempt->outcome == OUTCOME_INACCURATE
                ? attempt->has_error && (attempt->error <= roundoff || search->setup->condition.is_singular)
                : attempt->residual <= 4 * roundoff) ||
           search->defaults.max_iters == 0;
}

/* Tries search->latest, as candidate k. */
static clspai_status try_latest(struct search *search, int k, const struct options *options, int patience)
{
    struct solve *solve = search->solve;
    struct setup *setup = search->setup;
    struct trial trial = {options->method, search->latest->entries, options->solver,
                          options->solver == SOLVER_GMRES ? options->restart : 0};
    clspai_status status = CLSPAI_OK;

    if (was_completed(search, &trial))
        goto done;
    TRY(solve_attempt(solve, search->latest, options, patience));
    if (solve->last_is_best && setup->built != search->latest) {
        setup_keep(setup, search->latest);
        solve->has_built = true;
    }
    if (solve->last_is_best) {
        setup->candidate = k;
        setup->patience = patience;
    }
    search->has_stalled[k] = solve->last.outcome == OUTCOME_STALLED;
    if (!search->has_stalled[k])
        search->completed[search->completed_count++] = trial;
    search->effort_left -= solve->last.iterations * effort_to_iterate(&setup->system, options, (double)trial.entries);
    search->has_ended = is_final(search, &solve->last);
done:
    return status;
}

/* Tries the M that an earlier solve chose, if A still allows it. Where that M is older than the values of A, its
 * failure says nothing of its candidate. */
static clspai_status try_kept(struct search *search)
{
    struct setup *setup = search->setup;
    int k = setup->candidate;
    struct options options;
    clspai_status status = CLSPAI_OK;

    if (!plan(search, &candidates[k], &options)) {
        setup_keep(setup, NULL);
        goto done;
    }
    TRY(options_resolve(setup->device->log, &options));
    search->latest = setup->built;
    TRY(try_latest(search, k, &options, setup->patience));
    search->was_tried[k] = setup->age == AGE_FRESH;
    if (!search->was_tried[k]) {
        search->completed_count = 0;
        search->has_stalled[k] = false;
    }
done:
    return status;
}

/* A candidate that is resumed was affordable, in full, when it was begun. */
static clspai_status try_candidate(struct search *search, int k, bool resumes)
{
    char settings[SETTINGS_SIZE];
    struct options options;
    bool is_built;
    clspai_status status = CLSPAI_OK;

    if (!plan(search, &candidates[k], &options))
        goto done;
    TRY(options_resolve(search->setup->system.device->log, &options));
    options_format(&options, settings);
    is_built = search->latest && strcmp(settings, search->asked) == 0;
    if (search->setup->built && !resumes && !can_afford(search, &options, is_built))
        goto done;
    if (!is_built)
        TRY(build(search, &options));
    TRY(try_latest(search, k, &options, resumes ? 0 : iterations_of(search, candidates[k].patience)));
done:
    return status;
}

clspai_status solve_automatically(struct solve *solve)
{
    struct setup *setup = solve->setup;
    struct log *log = setup->device->log;
    struct search search = {.solve = solve, .setup = setup, .defaults = solve->options, .scale = SCALE_MATCH};
    clspai_status status, refusal = CLSPAI_OK;

    search.defaults.method = METHOD_AUTO;
    TRY(options_resolve(log, &search.defaults));
    TRY(setup_judge(setup));
    TRY(prospects_assess(&setup->subject, setup->statistics.seems_definite, &solve->options, &setup->prospects));
    search.situation = (struct situation){&setup->a, setup->statistics.seems_definite, setup->prospects};
    search.effort_left = effort_allowed(&setup->system, &search.defaults);
    if (setup->built)
        TRY(try_kept(&search));
    for (int pass = 0; pass < 2; pass++)
        for (int k = 0; k < candidate_count && !search.has_ended; k++) {
            if (pass == 0 ? search.was_tried[k] : !search.has_stalled[k])
                continue;
            status = try_candidate(&search, k, pass == 1);
            bool can_spare =
                status == CLSPAI_ERROR_MEMORY && (setup->built || method_is_hierarchy(candidates[k].method));

            if (can_spare)
                log_notice(log, "auto leaves out an attempt: %s", log->message);
            if (status == CLSPAI_ERROR_UNSUITABLE || can_spare)
                refusal = status;
            else if (status != CLSPAI_OK)
                goto done;
        }
    status = setup->built ? CLSPAI_OK : refusal;
done:
    drop_latest(&search);
    return status;
}
