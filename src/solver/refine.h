/* From an x whose residual is small to one that is right: the rest of an attempt.
 *
 * Refinement solves A d = r for the residual r in twice the precision, and adds d to x. It does so until the scaled
 * residual, the bound on the error and each row's own residual are all small enough.
 */
#pragma once

#include "solver/correction.h"

/* What the options ask of x. */
struct goal {
    double rtol, atol, xtol;
    bool checks_error; /* against xtol */
    bool
        is_default; /* no tolerance is named: small fields are refined too, and a singular A needs only the residuals */
    bool needs_residual; /* a right x must meet rtol too */
};

/* The options are resolved. `is_singular` says that A has a known null space. */
struct goal goal_of(const struct options *options, bool is_singular);

/* Goes on with the attempts that attempt_run has made for these right-hand sides, and settles their outcomes. */
clspai_status refine(struct corrector *corrector, const struct goal *goal, int count, const struct rhs *rhs,
                     struct attempt *attempts);
