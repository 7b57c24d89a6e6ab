/* A on the device, ready for any number of right-hand sides and attempts. */
#pragma once

#include "linalg/spmv.h"

/* All of it is borrowed. */
struct equations {
    struct linop *linop;        /* A as an operator; NULL to have one made from `a` */
    const struct device_csr *a; /* NULL where A is only an operator. The residual is then in working precision */
    clspai_scalar scalar;       /* of the vectors: the precision of A, and complex if A is */
};

/* A zeroed struct owns nothing. */
struct system {
    struct equations given;
    struct device *device;
    int32_t rows;
    size_t vector_bytes;
    int64_t items; /* for a kernel that walks a vector */
    bool packs;    /* the operator is a packed copy, if one could be had */
    struct linop *a;
    struct program *program;

    /* Where A is a matrix. */
    struct buffer *row_scale; /* D: the real 1 / ||a_i||, or 0 for an empty row */
    int spread;               /* log2 of the largest such norm over the smallest */
    bool is_balanced;         /* every row sums to zero, to rounding */
    bool has_empty_row;
};

/* ||v|| and ||D v||, or the like under other weights. */
struct norms {
    double plain, scaled;
};

/* The caller's own system, where the device holds it rounded to single precision. All is borrowed. */
struct original {
    const struct csr *a; /* NULL for none */
    const void *b;
    clspai_scalar scalar;
};

/* What refinement needs of each row: see kernels/solver/residual.cl. It owns its buffers, unless it is zeroed. */
struct details {
    struct buffer *r, *size, *margin;
    struct norms sizes;
};

/* One right-hand side, and where to start from. Neither buffer is ever written. */
struct rhs {
    struct buffer *b, *guess;
    double b_norm, guess_norm;
    double scaled_norm; /* ||D b|| */
    double tolerance;   /* a relative residual that will do, even if it is above --rtol */
    struct original original;
    struct buffer *r; /* the residual of the guess, or NULL if it has not been formed */
    struct norms r_norms;
    struct details details; /* of that residual, or zeroed */
};

/* Whether the guess is known to need no iteration. */
static inline bool rhs_is_met(const struct rhs *rhs)
{
    return rhs->r && rhs->r_norms.plain / rhs->b_norm <= rhs->tolerance;
}

clspai_status system_create(const struct equations *given, bool packs, struct system *out);
void system_free(struct system *system);

/* Makes the operator of a matrix packed, or not. */
clspai_status system_pack(struct system *system, bool packs);

/* Takes the norms, and refuses a b or a guess that is not finite. */
clspai_status system_measure(const struct system *system, struct rhs *rhs);

/* The same, where A is a matrix. Unless the guess is zero, it forms rhs->r in the same pass, and rhs->details if it
 * `inspects`. The caller releases them. */
clspai_status system_measure_guess(const struct system *system, bool inspects, struct rhs *rhs);

/* The 2-norm of the first `length` values, at any scale. */
clspai_status system_norm(const struct buffer *values, clspai_scalar scalar, int32_t length, double *out);

/* Of a vector. NULL weights are ones. */
clspai_status system_norms(const struct system *system, const struct buffer *weights, const struct buffer *v,
                           struct norms *out);

/* For a kernel of kernels/solver/residual.cl: the work-items to launch, and the rows and TERMS as its arguments. */
int64_t system_row_items(const struct system *system);
#define TERMS(system, x)                                                                                               \
    INT((system)->rows), MATRIX((system)->given.a), INT(scalar_is_complex((system)->given.a->scalar)), BUFFER(x)

/* r = b - A x and its norms, which cancellation cannot make too small: see kernels/solver/residual.cl. They are NaN
 * unless x is finite. Where A is a matrix, b may be NULL for zero. */
clspai_status system_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                              struct buffer *r, struct norms *norms);

/* The same for a matrix, with the details in the place of r. The caller frees them, even after a failure. */
clspai_status system_inspect(const struct system *system, const struct buffer *b, const struct buffer *x,
                             struct details *details, struct norms *norms);
void details_free(struct details *details);
