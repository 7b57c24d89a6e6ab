/* PETSc's many kinds of matrix as the one that the plug-in reads. */
#pragma once

#include "common.h"

/* Collective. `out` is AIJ with the entries of `a`, which stays as it is. The caller destroys it. */
PetscErrorCode convert_to_aij(Mat a, Mat *out);
