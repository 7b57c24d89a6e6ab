/* Solving A x = b: one attempt or several, of which the best x survives. */
#pragma once

#include "inverse/statistics.h"
#include "solver/attempt.h"

/* A zeroed struct owns nothing. */
struct solve {
    struct system system;
    struct subject subject;
    struct statistics statistics; /* see solve_judge */
    struct options options;       /* as given */
    struct watch watch;           /* its `attempt` counts the attempts made */

    struct preconditioner *preconditioner; /* the caller's, or `built`; while auto searches, that of the next attempt */
    struct preconditioner *built;
    struct attempt best; /* the one with the least residual, whose x is the solution */
    int best_number;     /* from 1 */
    struct attempt last; /* without its x */
    double rtol;

    /* Together, all the time but compiling. The set-up is that of `built`. */
    double setup_seconds, solve_seconds;
};

/* Solves with the given preconditioner, or without one builds what the options ask for; with no method among them,
 * auto. Does it all 1 + options->repeat times, of which only the first is watched; the times are then the medians of
 * the repeats. Leaves the device's pool as it is. */
clspai_status solve_run(const struct equations *equations, struct preconditioner *preconditioner,
                        const struct options *options, struct watch watch, struct solve *out);

/* Takes the statistics of A, unless it has done so. Builds from solve->subject then use them. */
clspai_status solve_judge(struct solve *solve);

/* Makes an attempt with solve->preconditioner from the initial guess, and keeps it if it is the best so far.
 * The options need not be resolved, and their solver may be auto. `patience` is as in struct watch. */
clspai_status solve_attempt(struct solve *solve, const struct options *given, int patience);

/* Gives the notices about the best attempt. */
void solve_warn(const struct solve *solve);

/* Adds the keys of `clspai solve`, with seconds.setup and seconds.solve as the only times. */
void solve_describe(const struct solve *solve, clspai_report *report);
void solve_free(struct solve *solve);
