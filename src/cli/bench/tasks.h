/* The work of a benchmark that may crash or hang, and that therefore runs in a worker. */
#pragma once

#include "configurations.h"

#include <limits.h>

enum task_kind {
    TASK_OPEN,    /* opens the device */
    TASK_READ,    /* reads the matrix that the next tasks work on, and answers with its size and kind, as a row */
    TASK_WARM_UP, /* solves a small model problem, to compile the kernels */
    TASK_SOLVE,   /* answers with a row */
    TASK_COMPARE, /* answers with the error of the last x, or with nothing; by refining a copy, unless it knows x* */
    TASK_DRAW,    /* answers with the address of a picture: of the M that the flags give, or without flags of A */
};

struct task {
    enum task_kind kind;
    char path[PATH_MAX];    /* to read, or to warm up on */
    char flags[FLAGS_SIZE]; /* of M and the solver */
};

/* What a worker keeps between tasks. */
struct task_state {
    struct run *run;
    clspai_matrix *a;
    double *x;         /* of the last solve with `a` */
    double *exact;     /* x* of `a`, once a refinement has found it */
    bool has_compiled; /* in the last task */
};

clspai_status task_perform(struct task_state *state, const struct task *task, FILE *answer);
