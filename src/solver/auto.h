/* --method auto: a ladder of preconditioners and solvers, climbed until one converges. */
#pragma once

#include "solver/solve.h"

/* Leaves in `solve` the attempt with the least residual, and its M. Fails only if no attempt could be made, or the
 * device did. */
clspai_status solve_automatically(struct solve *solve);
