/* One Krylov method with one operator M, from the initial guess to an outcome.
 *
 * An attempt is a series of cycles. Each starts from the true residual b - A x, scaled to a norm near 1, and its
 * correction is kept only if that residual falls. So one mechanism restarts GMRES, recovers from a breakdown, carries
 * on when a recurrence has drifted, and keeps every square in range.
 */
#pragma once

#include "options/options.h"
#include "solver/system.h"

enum outcome {
    OUTCOME_CONVERGED,
    OUTCOME_LIMIT,      /* max_iters ran out */
    OUTCOME_BREAKDOWN,  /* the method would divide by zero, and starting again did not help */
    OUTCOME_DIVERGENCE, /* the residual grew until no digit of it was left */
    OUTCOME_STAGNATION, /* the true residual no longer falls */
    OUTCOME_NOT_FINITE,
    OUTCOME_STALLED, /* its patience ran out */
    OUTCOME_STOPPED  /* by the caller's handler */
};

struct watch {
    clspai_progress_handler handler; /* may be NULL */
    void *data;
    int attempt;  /* for the handler */
    int patience; /* give up after this many iterations in which the residual has not halved; 0 for never */
};

struct attempt {
    enum solver solver;
    int restart; /* the option, which only GMRES heeds */
    enum outcome outcome;
    int iterations, restarts;
    bool applied_single; /* a single-precision copy of M stood in for a double one */
    double residual;     /* ||b - A x|| / ||b||, recomputed */
    struct buffer *x;    /* the best that it found; the caller releases it */
};

/* The options are resolved, and the solver is not auto. */
clspai_status attempt_run(const struct system *system, struct linop *m, enum solver solver,
                          const struct options *options, struct watch watch, struct attempt *out);

const char *outcome_word(enum outcome outcome);
