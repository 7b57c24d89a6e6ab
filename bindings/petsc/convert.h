/* PETSc's many kinds of matrix as the one that the plug-in reads. */
#pragma once

#include "common.h"

/* Collective. `out` is AIJ with the entries of `a`, which keeps its state but may get another nonzero state. The caller
 * destroys it. */
PetscErrorCode convert_to_aij(Mat a, Mat *out);
