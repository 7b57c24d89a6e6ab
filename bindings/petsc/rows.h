/* A rank's own rows of a distributed matrix, followed by copies of other ranks' rows. Nothing here is as long as the
 * whole matrix, unlike the tables of MatIncreaseOverlap. */
#pragma once

#include "common.h"

/* CSR with global columns. A zeroed struct owns nothing. */
struct rows {
    PetscLayout layout; /* the matrix's, borrowed */
    PetscInt count;
    PetscInt *index; /* of each row in the matrix */
    PetscInt *start, *column;
    PetscScalar *value;
};

/* The own rows of an AIJ matrix. */
PetscErrorCode rows_take(Mat a, struct rows *out);
PetscErrorCode rows_free(struct rows *rows);

/* Collective. Appends these rows of other ranks. */
PetscErrorCode rows_fetch(struct rows *rows, PetscInt count, const PetscInt wanted[]);

/* Collective. Appends those of these rows that are not there yet; they may repeat. */
PetscErrorCode rows_include(struct rows *rows, PetscInt count, const PetscInt wanted[]);

/* Collective. Appends the rows within `levels` steps of those that are there. With `transposed`, the same rows of the
 * transpose, a step goes along a column as well as along a row. */
PetscErrorCode rows_grow(struct rows *rows, struct rows *transposed, PetscInt levels);
