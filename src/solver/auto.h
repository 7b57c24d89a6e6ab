/* --method auto: trying the candidates of policy.h until one converges. */
#pragma once

#include "solver/solve.h"

/* Leaves the M of the best attempt in solve->built. Fails only if no attempt could be made, or the
 * device did. */
clspai_status solve_automatically(struct solve *solve);
