/* What the user has told PETSc about the unknowns, as options for a hierarchy. */
#pragma once

#include "settings.h"

/* What PCSetCoordinates gave on this rank. A zeroed struct owns nothing. */
struct coordinates {
    PetscInt dimensions, count;
    PetscReal *values;
};

/* Collective. Sets the block size, the coordinates and the near null space, each unless `settings` name it. Only the
 * first rank has `options`, and it sets nothing once `status` tells of a failure. */
PetscErrorCode hints_give(Mat a, const struct coordinates *coordinates, const struct settings *settings,
                          clspai_context *context, clspai_options *options, clspai_status *status);
