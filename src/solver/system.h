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
    bool packs;    /* A is large enough for packed copies to pay */
    struct linop *a;
    struct program *program;
};

/* One right-hand side, and where to start from. Neither buffer is ever written. */
struct rhs {
    struct buffer *b, *guess;
    double b_norm, guess_norm;
};

clspai_status system_create(const struct equations *given, bool packs, struct system *out);
void system_free(struct system *system);

/* Takes the norms, and refuses a b or a guess that is not finite. */
clspai_status system_measure(const struct system *system, struct rhs *rhs);

/* The 2-norm of the first `length` values, at any scale. */
clspai_status system_norm(const struct buffer *values, clspai_scalar scalar, int32_t length, double *out);

/* r = b - A x and its norm, which cancellation cannot make too small: see kernels/solver/residual.cl. */
clspai_status system_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                              struct buffer *r, double *norm);
