/* A rank's piece of the matrix X of inverse.h. Each call is collective, and gives the rank's own status. */
#pragma once

#include "inverse.h"

/* Fetches the rows that the plan asks for, and those that `pattern` names unless it is NULL, and notes which they were.
 */
PetscErrorCode piece_gather(struct inverse *inverse, Mat a, const clspai_matrix *pattern, clspai_piece **out,
                            clspai_status *status);

/* Fetches the same rows again. */
PetscErrorCode piece_gather_again(const struct inverse *inverse, Mat a, clspai_piece **out, clspai_status *status);
