/* multilevel and schur. A hierarchy lives on one device, so the first rank takes all of A, and each vector in turn.
 * M is then the same on any number of ranks. Every call is collective. */
#pragma once

#include "device.h"
#include "hints.h"
#include "outcome.h"

/* A zeroed struct owns nothing. */
struct hierarchy {
    VecScatter scatter; /* to the first rank. NULL unless the last build or refresh succeeded */
    Vec whole;
    clspai_preconditioner *m; /* on the first rank */
    struct shared_device *device;
    PetscInt refreshes;
};

/* `a` is AIJ. `original`, from which it was converted, has the block size and the near null space. */
PetscErrorCode hierarchy_build(struct hierarchy *hierarchy, Mat a, Mat original, const struct coordinates *coordinates,
                               const struct settings *settings, struct outcome *outcome);
PetscErrorCode hierarchy_refresh(struct hierarchy *hierarchy, Mat a, struct outcome *outcome);
PetscErrorCode hierarchy_free(struct hierarchy *hierarchy);

/* If the device fails, y is not finite. */
PetscErrorCode hierarchy_apply(const struct hierarchy *hierarchy, clspai_operation operation, Vec x, Vec y);
PetscErrorCode hierarchy_view(const struct hierarchy *hierarchy, PetscViewer viewer);
