/* The solves that follow the first in an attempt: A d = r from d = 0, with the same M and Krylov method.
 *
 * Each may watch its residual under weights W. The method then runs on W A and M W^-1; CG runs on W A W and
 * W^-1 M W^-1, which changes none of its steps.
 */
#pragma once

#include "solver/attempt.h"
#include "solver/setup.h"

struct corrector {
    struct setup *setup; /* with the operator of M */
    enum solver solver;
    const struct options *options; /* resolved */
    struct watch watch;

    int64_t earlier_iterations; /* of the attempts before */
    int iterations;             /* of the attempt so far */
    double residual;            /* the relative one of the worst x, for the caller's handler */
    bool is_stopped;            /* by that handler */
};

struct correction {
    struct buffer *r; /* borrowed */
    double reduction; /* of ||W r||: the one to reach, and afterwards the one reached */
    int iterations;
    enum outcome outcome;
    struct buffer *d; /* the caller releases it */
};

/* How a solve is to run. */
struct manner {
    const struct buffer *weights;
    int patience;  /* as in struct watch */
    bool improves; /* it is a correction to x, whose residual falls with its own */
};

/* Makes `count` corrections in step, at most MOST_COLUMNS. Where the user has given --max-iters, it bounds the whole
 * attempt. The default bounds each call, and is doubled for a probe by CG. */
clspai_status corrector_run(struct corrector *corrector, struct manner manner, int count,
                            struct correction *corrections);

/* Whether CG must start from an x that solves the held rows, since only the rest of A is Hermitian. */
bool solves_held_first(const struct setup *setup, enum solver solver);
