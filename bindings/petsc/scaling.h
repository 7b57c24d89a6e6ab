/* -pc_clspai_scale diag for spai and isai. It looks at all of A, so it runs here and not on a rank's piece. */
#pragma once

#include "common.h"

/* Ruiz's iteration, as the library has it: the largest magnitude in each row and column of diag(left) A diag(right) is
 * near 1. It takes maxima and no sums, so the scales do not depend on how A is distributed. */
PetscErrorCode scaling_equilibrate(Mat a, Vec *left, Vec *right);
