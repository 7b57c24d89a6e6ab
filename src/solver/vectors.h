/* The few operations on whole vectors that refinement needs: see kernels/solver/refine.cl. All but the norms only
 * queue.
 *
 * Weights are a real vector W, such as the row scales of A. NULL stands for ones.
 */
#pragma once

#include "solver/system.h"

/* Launches a kernel of that file which walks a vector, and takes its length first. */
#define TRY_WALK(system, name, ...)                                                                                    \
    do {                                                                                                               \
        struct program *walker;                                                                                        \
                                                                                                                       \
        TRY(vectors_program(system, &walker));                                                                         \
        TRY(LAUNCH(walker, name, (system)->items, INT((system)->rows), __VA_ARGS__));                                  \
    } while (0)

clspai_status vectors_program(const struct system *system, struct program **out);

/* The terms of x + alpha W^power d. x may be NULL. The power is 1 unless `divides`. */
struct combination {
    const struct buffer *x;
    double alpha;
    const struct buffer *d, *weights;
    bool divides;
};

/* Puts a new buffer with that sum in the place of *y, which it releases. *y may be among the terms, or NULL. */
clspai_status vectors_combine(const struct system *system, struct combination terms, struct buffer **y);

/* ||W v|| */
clspai_status vectors_norm(const struct system *system, const struct buffer *weights, const struct buffer *v,
                           double *out);

/* Likewise replaces *x, which may be NULL for zero, by one that solves the held rows of W A W x = b. */
clspai_status vectors_solve_held(const struct system *system, const struct buffer *weights, const struct buffer *b,
                                 struct buffer **x);

/* An x seen row by row. A zeroed struct owns nothing. */
struct inspection {
    struct buffer *r;      /* b - A x, rounded from twice the precision */
    struct buffer *size;   /* |A| |x| + |b| */
    struct norms residual; /* as system_residual has them */
    struct norms sizes;

    double backward_error; /* the largest |r_i| / size_i */
    double large_rows;     /* those where that ratio is above the given bound */
    double level;          /* the largest size among them, in a row of norm 1 */

    /* |x - x*| <= bound |x| in every entry. It is finite where each |a_ii x_i| exceeds the rest of |A| |x| in its row,
     * which makes A an H-matrix with |A^-1| margin <= |x|. */
    double bound;
};

/* Fills `inspection`, which is zeroed or from an earlier call. A NULL rhs->b is zero. Where the device has only a
 * rounded copy of the caller's system, the host finds the residual. */
clspai_status vectors_inspect(const struct system *system, const struct rhs *rhs, struct buffer *x, double large,
                              struct inspection *inspection);
void inspection_free(struct inspection *inspection);
