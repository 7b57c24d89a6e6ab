/* One level of a hierarchy, and the steps that give it its values. */
#pragma once

#include "inverse/inverse.h"
#include "linalg/spgemm.h"

/* The cycle reads a, p and r, which are stored in single precision where that holds them. A zeroed struct owns nothing.
 */
struct level {
    struct device_csr a;
    struct inverse *smoother; /* on the coarsest level, as a rule the dense inverse */
    double weight;            /* of the smoother */

    /* To and from the next coarser level. r is the transpose of p, not conjugated. */
    struct device_csr p, r;
    int width;             /* the columns of p come in runs of so many; 0 if that is not known */
    struct spgemm ap, rap; /* the first is kept only once there has been a refresh */
};

/* A level's matrix in the full precision, from which the next is formed. A zeroed struct owns nothing. */
struct galerkin {
    struct device_csr a;
    struct buffer *noise; /* see kernels/multilevel/level.cl */
    int sign;             /* of a definite A, else 0 */
};

/* Shares A. Free *out after a failure too. */
clspai_status galerkin_begin(const struct device_csr *a, int sign, struct galerkin *out);

/* Replaces the matrix with P^H A P. Without the level's patterns, it finds them, and refuses as unsuitable a matrix of
 * more than `most` entries. */
clspai_status galerkin_descend(struct galerkin *galerkin, struct level *level, int32_t most,
                               struct workspace *workspace);
void galerkin_free(struct galerkin *galerkin);

/* A copy of A with values of its own: with `narrows`, in single precision unless they do not fit. With `symmetrises`,
 * its Hermitian part. */
clspai_status level_store(const struct device_csr *a, bool narrows, bool symmetrises, struct device_csr *out);
void level_free(struct level *level);
