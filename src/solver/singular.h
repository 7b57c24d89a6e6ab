/* On the host: whether an A for which a solve has found a null vector is singular, or only seems so. */
#pragma once

#include "solver/vectors.h"

/* Whether every row is diagonally dominant to rounding, and a chain of entries leads from it to a row that is clearly
 * so; or the same of the columns. Such an A is regular (Shivakumar and Chew, 1974), however weakly it is held. */
clspai_status singular_is_ruled_out(struct log *log, const struct csr *a, bool *out);

/* How nearly A v vanishes. No scaling of the rows or columns of A changes these figures. */
struct null_fit {
    struct buffer *weights; /* for each row, 1 over the size of its terms; the caller releases it */
    double worst;           /* the largest weighted |A v|_i */
    double quotient;        /* |v^H A v| over |v|^T |A| |v| */
};

/* `image` is the inspection of v for b = 0. */
clspai_status singular_fit(const struct system *system, const struct csr *a, struct buffer *v,
                           const struct inspection *image, struct null_fit *out);

/* The most that `worst` may be for a null vector. */
#define NULL_FIT 1e-6
