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
    PetscBool is_solved; /* in the system that is being solved now */
    PetscBool had_guess; /* what the KSP said before held_solve_first */
};

PetscErrorCode ksp_needs_hermitian(KSP ksp, PetscBool *out);

/* Collective. `a` is AIJ. */
PetscErrorCode held_find(Mat a, struct held *held);

/* Collective. Puts the held rows' solution into the KSP's initial guess. held_restore undoes what that did to the KSP.
 */
PetscErrorCode held_solve_first(struct held *held, KSP ksp, Vec b, Vec x);
PetscErrorCode held_restore(struct held *held, KSP ksp);

/* For y = M r with a positive M. Gives M A one sign, also in solved rows whose diagonal has not the others' `sign`.
 * Otherwise CG would magnify what rounding leaves in them. */
PetscErrorCode held_align(const struct held *held, PetscReal sign, Vec y);
