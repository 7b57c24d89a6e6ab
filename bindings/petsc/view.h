/* What an M that has been built says about itself. Each call is collective. */
#pragma once

#include "inverse.h"

/* For -ksp_view. The format ascii_info_detail adds a line for each rank. */
PetscErrorCode inverse_view(const struct inverse *inverse, PetscViewer viewer);

/* Warns on standard error of capped rows and of zero rows. */
PetscErrorCode inverse_warn(const struct inverse *inverse);
