/* --method auto: a ladder of preconditioners and solvers, climbed until one converges. */
#pragma once

#include "solver/solve.h"

/* Leaves the M of the best attempt in solve->built. Fails only if no attempt could be made, or the
 * device did. */
clspai_status solve_automatically(struct solve *solve);
