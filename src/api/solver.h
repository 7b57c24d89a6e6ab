/* The solver that stays: what the calls on host arrays and those on the caller's buffers share. */
#pragma once

#include "api/handles.h"
#include "solver/solve.h"

struct clspai_solver {
    clspai_context *context;
    clspai_options options; /* a copy of those given */
    clspai_matrix *matrix;  /* A on the host; NULL where its values came from a buffer */
    int32_t *indices;       /* see require_same_pattern */
    struct setup setup;

    clspai_preconditioner *preconditioner; /* the caller's, or NULL */
    int64_t refreshes;                     /* its count when its operator was last made */

    /* Spent since the last solve, whose successor reports them. */
    double upload_seconds, setup_seconds, compile_seconds;
};

/* So that the bytes of all columns can be counted in 64 bits. */
enum { MOST_COLUMNS_IN_A_CALL = 1 << 24 };

/* The b and x of one call, column after column: arrays on the host, or else buffers. */
struct vectors {
    int64_t columns;
    clspai_scalar scalar;
    const void *b;
    void *x;
    struct buffer *b_buffer, *x_buffer;
};

/* A solver for `a`, whose buffers it shares. It builds nothing yet. `matrix` is the same on the host, or NULL. */
clspai_status solver_open(clspai_context *context, const struct device_csr *a, const clspai_matrix *matrix,
                          clspai_preconditioner *preconditioner, const clspai_options *options, clspai_solver **out);

/* The same, with an upload. */
clspai_status solver_open_on_host(clspai_context *context, const clspai_matrix *a,
                                  clspai_preconditioner *preconditioner, const clspai_options *options,
                                  clspai_solver **out);

/* Builds the M that the options name, if they name one. */
clspai_status solver_build(clspai_solver *solver);

/* As setup_refresh. `matrix` is the same on the host, or NULL. */
clspai_status solver_refresh(clspai_solver *solver, const struct device_csr *a, const clspai_matrix *matrix,
                             bool keeps);

/* `options` are this solve's own, or NULL. */
clspai_status solver_solve(clspai_solver *solver, const clspai_options *options, const struct vectors *vectors,
                           clspai_report **out);
