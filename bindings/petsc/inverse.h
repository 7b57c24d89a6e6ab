/* M as a distributed matrix, and what it takes to fit it to new values. Every call is collective.
 *
 *   X = diag(left) A diag(right) or, on the right side, its transpose;  each rank fits its rows of W to its piece of X
 *   M = diag(right) W diag(left), with W transposed on the right side
 */
#pragma once

#include "device.h"
#include "outcome.h"
#include "settings.h"

/* A zeroed struct owns nothing. */
struct inverse {
    Mat m;                 /* M; for fsai, G. NULL unless the last build or refresh succeeded */
    Vec work;              /* for fsai, and only then */
    PetscBool is_negative; /* M = -G^H G */
    PetscBool is_right;
    PetscBool is_last_resort; /* 1 / |a_ii|, for a KSP that needs a Hermitian M where fsai fails */
    Vec left, right;          /* NULL without scaling */
    clspai_report *plan;      /* of clspai_range_plan */
    clspai_report *report;    /* of this rank's range */
    clspai_range *range;      /* NULL where M will not be refreshed */
    struct shared_device *device;
    PetscInt levels, fetched_count, *fetched; /* other ranks' rows in this rank's piece */
    PetscInt refreshes;
};

/* `a` is AIJ. What the library refuses is an outcome, not an error. */
PetscErrorCode inverse_build(struct inverse *inverse, Mat a, const struct settings *settings, struct outcome *outcome);
PetscErrorCode inverse_refresh(struct inverse *inverse, Mat a, struct outcome *outcome);
PetscErrorCode inverse_free(struct inverse *inverse);

int inverse_is_hermitian(const struct inverse *inverse);

/* The sum over the ranks of a number in their reports. */
PetscErrorCode inverse_total(const struct inverse *inverse, const char *name, double *out);
