/* How much A^-1 can magnify a residual, found by one solve with a random right-hand side.
 *
 * The size of a correction does not bound the error: a Krylov method leaves out what it cannot see in the residual, and
 * that is where A^-1 is largest. A random w has a part of size about 1 in every direction. So a z that leaves a
 * residual far below 1 has missed none, and ||z|| estimates the Frobenius norm of A^-1 (Gudmundsson, Kenney and Laub,
 * 1995).
 */
#pragma once

#include "solver/correction.h"

static inline bool condition_is_known(const struct condition *condition)
{
    return condition->inverse_norm > 0 || condition->is_singular;
}

/* Fills setup->condition, unless the corrector's M and method are too weak to tell. */
clspai_status condition_estimate(struct corrector *corrector);

/* The weights W under which refinement measures residuals: the row scales, or NULL where the rows are alike. */
const struct buffer *condition_weights(const struct system *system);
