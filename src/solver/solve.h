/* Solving A x = b with a set-up: one attempt or several, of which each column's best x survives. */
#pragma once

#include "solver/column.h"

/* The caller fills in the first four members, and zeroes the rest. */
struct solve {
    struct setup *setup;
    struct options options; /* as given: those of the set-up, with this solve's own */
    clspai_scalar scalar;   /* of the vectors */
    struct watch watch;     /* its `attempt` counts the attempts made */

    struct column *columns; /* those at hand */
    int count;
    struct attempt last; /* the worst column of the last attempt, with the most iterations of any; no x */
    struct attempt best; /* of `last`, over the attempts so far */
    int64_t iterations;  /* of `last`, summed likewise */
    bool last_is_best;
    bool has_built; /* the set-up has a new M */
    struct goal goal;

    /* Together, all the time but compiling. The set-up is that of the new M. */
    double setup_seconds, solve_seconds;
};

/* Solves for `count` columns, at most MOST_COLUMNS, of which only b and the guess are set. It may be called
 * again for more. Where the set-up has no M, it builds what the options ask for; with no method among them, auto. Does
 * it all 1 + options.repeat times, of which only the first is watched; the others start from A alone, and give the
 * times as their medians. Leaves the device's pool as it is. */
clspai_status solve_run(struct solve *solve, struct column *columns, int count);

/* Makes an attempt with `m` for each column that has not converged, from its initial guess, or from its best x if that
 * is only inaccurate. The options need not be resolved, and their solver may be auto. `patience` is as in struct watch.
 */
clspai_status solve_attempt(struct solve *solve, struct preconditioner *m, const struct options *given, int patience);

/* Gives the notices about a new M, and about a singular A. */
void solve_warn(const struct solve *solve);

/* Adds the keys of `clspai solve` for these columns, with seconds.setup and seconds.solve as the only times. */
void solve_describe(const struct solve *solve, const struct column *columns, int64_t count, clspai_report *report);
