/* --method auto: trying the candidates of policy.h until one converges. */
#pragma once

#include "solver/solve.h"

/* Begins with the M that an earlier solve chose, and leaves that of the best attempt in the set-up. Fails only if no
 * attempt could be made, or the device did. */
clspai_status solve_automatically(struct solve *solve);
