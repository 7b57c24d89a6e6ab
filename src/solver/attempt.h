/* One Krylov method with one operator M, from the initial guess to an outcome.
 *
 * An attempt is a series of cycles. Each starts from the true residual b - A x, scaled to a norm near 1, and its
 * correction is kept only if that residual falls. So one mechanism restarts GMRES, recovers from a breakdown, carries
 * on when a recurrence has drifted, and keeps every square in range.
 *
 * Several right-hand sides go through their cycles in step, and so share each pass over A and M. Each has its own
 * scale, scalars and outcome.
 */
#pragma once

#include "options/options.h"
#include "solver/constants.cl"
#include "solver/system.h"

enum outcome {
    OUTCOME_CONVERGED,
    OUTCOME_LIMIT,      /* max_iters ran out */
    OUTCOME_BREAKDOWN,  /* the method would divide by zero, and starting again did not help */
    OUTCOME_DIVERGENCE, /* the residual grew until no digit of it was left */
    OUTCOME_STAGNATION, /* the true residual no longer falls */
    OUTCOME_NOT_FINITE,
    OUTCOME_STALLED,     /* its patience ran out */
    OUTCOME_STOPPED,     /* by the caller's handler */
    OUTCOME_INACCURATE,  /* the residual is met, but x cannot be trusted */
    OUTCOME_INCONSISTENT /* A is singular, and b lies outside its range */
};

struct watch {
    clspai_progress_handler handler; /* may be NULL. It hears of the worst column */
    void *data;
    int attempt;  /* for the handler */
    int patience; /* give up after this many iterations in which the residual has not halved; 0 for never */
};

struct attempt {
    enum solver solver;
    int restart; /* the option, which only GMRES heeds */
    enum outcome outcome;
    int iterations, restarts;
    int refinements;        /* those of the iterations that came after the residual was met */
    bool applied_single;    /* a single-precision copy of M stood in for a double one */
    double residual;        /* ||b - A x|| / ||b||, recomputed */
    double scaled_residual; /* ||D (b - A x)|| / ||D b|| */
    bool is_at_rounding;    /* it missed the residual, and no x of that size could do much better */
    bool has_error;         /* x was checked */
    double error;           /* the estimate of ||x - x*|| / ||x|| */
    struct buffer *x;       /* the best that it found, which may be the guess itself; the caller releases it */
};

/* Makes an attempt for each of `count` measured right-hand sides, at most MOST_COLUMNS. The options are resolved, and
 * the solver is not auto. */
clspai_status attempt_run(const struct system *system, struct linop *m, enum solver solver,
                          const struct options *options, struct watch watch, int count, const struct rhs *rhs,
                          struct attempt *out);

const char *outcome_word(enum outcome outcome);
