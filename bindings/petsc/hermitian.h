/* What CG and its kin need: a Hermitian definite M, and a start at which the held rows are solved.
 *
 * A held row has its diagonal entry alone, as MatZeroRows leaves it. Its column makes A nonsymmetric. But M does not
 * couple it, so once its residual is zero it stays zero, and CG sees only the other rows.
 */
#pragma once

#include "common.h"

#include <petscksp.h>

/* A zeroed struct owns nothing. */
struct held {
    Vec inverse;         /* 1 / a_ii in the held rows and 0 elsewhere; NULL if there are none */
    PetscBool had_guess; /* what the KSP said before held_solve_first */
};

PetscErrorCode ksp_needs_hermitian(KSP ksp, PetscBool *out);

/* Collective. `a` is AIJ. */
PetscErrorCode held_find(Mat a, struct held *held);

/* Collective. Puts the held rows' solution into the KSP's initial guess. held_restore undoes what that did to the KSP.
 */
PetscErrorCode held_solve_first(struct held *held, KSP ksp, Vec b, Vec x);
PetscErrorCode held_restore(const struct held *held, KSP ksp);
