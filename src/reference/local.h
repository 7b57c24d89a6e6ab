/* The local problem of one row of W: a small matrix C whose column k is row J[k] of X, scaled. The row m then becomes
 * the unknowns y_k = scale_k m_k, and C y stands for (m X)^T. */
#pragma once

#include "reference/problem.h"

/* Compressed columns, unsorted. A zeroed struct owns nothing. Free it after a failure too. */
struct local {
    int32_t equations, unknowns;
    int32_t target; /* the equation whose right-hand side is 1, or -1 */
    int32_t *start, *equation;
    double complex *value;
    double *scale; /* zero for a column of zeros */
};

/* X(J,:), with rows of unit norm. */
clspai_status local_of_rows(struct worker *worker, const struct problem *problem, const struct row *pattern,
                            struct local *out);

/* X(J,J), with every scale 1. Equation k is column J[k]. */
clspai_status local_of_square(struct worker *worker, const struct problem *problem, const struct row *pattern,
                              struct local *out);

/* The columns in `list`. */
clspai_status local_select(struct log *log, const struct local *local, const int32_t *list, int32_t count,
                           struct local *out);
void local_free(struct local *local);

/* Gives every column that is not zero the norm 1. */
void local_normalize(struct local *local);

/* product = C y */
void local_multiply(const struct local *local, const double complex *y, double complex *product);

/* || C y - e ||. Here and below `work` has room for the equations. */
double local_residual(const struct local *local, const double complex *y, double complex *work);

/* || |C| |y| ||, which bounds the rounding in C y. */
double local_growth(const struct local *local, const double complex *y, double complex *work);
