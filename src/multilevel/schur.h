/* --method schur: a block triangular preconditioner for a saddle point.
 *
 * With the constraints last, A = [K U; L C] and M is the inverse of [K U; 0 S], where S = C - L diag(K)^-1 U. A cycle
 * stands for the inverse of K. The constraints may lie anywhere in the numbering.
 */
#pragma once

#include "inverse/preconditioner.h"

enum block { LEADING, CONSTRAINED, BLOCKS };

struct schur {
    struct preconditioner base;
    struct buffer *number;                   /* for each row, the leading rows before it */
    struct device_csr place[BLOCKS];         /* the columns of the identity for each block */
    struct device_csr select[BLOCKS];        /* their transposes */
    struct device_csr coupling;              /* U */
    struct preconditioner *inverses[BLOCKS]; /* of K and of S */
};

/* All but the constraints, whose diagonal is zero, or of the sign that fewer have. */
struct leading_rows {
    struct buffer *number; /* as in struct schur; the caller releases it */
    int32_t count;
};

/* Waits for the device. */
clspai_status schur_find_leading(const struct device_csr *a, struct leading_rows *out);

/* As hierarchy_build. */
clspai_status schur_build(const struct subject *subject, const struct options *options, struct preconditioner **out);

/* As hierarchy_adopt. `number` may stay NULL. One that lacks an inverse is good only to be destroyed. */
void schur_adopt(struct schur *schur);

/* NULL for another kind of preconditioner. */
struct schur *schur_of(struct preconditioner *preconditioner);

/* An unknown that takes part in more constraints is left out of S. It would fill S, at a cost that is quadratic, with a
 * term of rank one, which takes a solver only an iteration or two. */
int32_t schur_most_couplings(int32_t rows, int32_t entries);
