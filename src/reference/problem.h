/* The problem as the methods see it: W X close to I, fitted row by row. X is the scaled A, transposed for side right,
 * and W is M with that scaling and transposition undone. */
#pragma once

#include "reference/long_rows.h"
#include "reference/transform.h"
#include "reference/workers.h"

/* What the precision on the device allows. */
struct limits {
    double roundoff;       /* its unit roundoff */
    double floor;          /* an error that any row may have */
    double per_growth;     /* times || |m| |A| || */
    double per_condition;  /* times the condition and the residual */
    double rank;           /* the condition above which a least-squares problem counts as rank deficient */
    double dependent;      /* the distance from the other rows below which the reference drops a unit row */
    double isai_condition; /* above it an isai row becomes the spai row */
};

struct problem {
    struct options options; /* its pattern is that of W */
    struct limits limits;
    struct transform transform;
    const struct csr *x;
    bool is_complex;
    double sign;           /* fsai: the one that makes X positive definite */
    double *norm;          /* of each row of X */
    double *root_diagonal; /* sqrt|x_ii| */
    struct long_rows long_rows;
    struct csr columns; /* the transpose of X, for adaptive spai */

    struct csr own_x, own_part, own_pattern;
};

/* The problem stays where it is made: it points into itself. Free it after a failure too. `kept` is as in struct
 * reference_subject. */
clspai_status problem_create(struct log *log, const struct csr *a, const struct options *options,
                             const struct scaling *kept, struct problem *out);
void problem_free(struct problem *problem);

/* Refuses an A that is not square or is empty, and another matrix that has not its size. */
clspai_status require_square(struct log *log, const struct csr *a, const struct csr *other, const char *name);
