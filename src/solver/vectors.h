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

    double excess;     /* the largest |r_i| / size_i, over what that row may have */
    double large_rows; /* those where it is above 1 */
    double level;      /* the largest size among them, in a row of norm 1 */

    /* Bounds on each |x_i - x*_i|: over |x_i|, and as it is. Where each |a_ii| v_i exceeds the rest of |A| v by u_i >
     * 0, A is an H-matrix with |A^-1| u <= v. These take |x| and ones for v, and are infinite if that fails. */
    double relative_bound, absolute_bound;
};

/* Fills `inspection`, which is zeroed or from an earlier call. A NULL rhs->b is zero. `large` is the |r_i| / size_i
 * that a row of typical size may have; with 0, every row may have 1. Where the device has only a rounded copy of the
 * caller's system, the host finds the residual. */
clspai_status vectors_inspect(const struct system *system, const struct rhs *rhs, struct buffer *x, double large,
                              struct inspection *inspection);
void inspection_free(struct inspection *inspection);
