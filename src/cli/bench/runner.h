/* Getting rows out of a worker: starting one when there is none, and keeping compilation out of the times. */
#pragma once

#include "table.h"
#include "worker.h"

/* What the present worker has done so far. */
struct worker_history {
    bool has_device;
    const struct problem *problem;          /* the matrix that it holds */
    uint32_t sizes[MOST_CONFIGURATIONS][2]; /* bit k: it has solved a general, or a definite, one of 2^k entries */
};

/* Set `run` and `timeout`, and zero the rest. */
struct runner {
    struct run *run;
    double timeout; /* for one task; may be infinite */
    struct worker worker;
    struct worker_history history;
    struct answer answer; /* the last one */
    bool has_had_device;
};

/* These fail only where the whole run must end. A task's own failure is an outcome and a message in the row. */

/* Adds the size and the kind of the matrix to the row. */
clspai_status runner_read(struct runner *runner, const struct problem *problem, struct result *row);

/* Adds the figures of configuration `k` to a row that has the size and the kind. */
clspai_status runner_solve(struct runner *runner, const struct problem *problem,
                           const struct configurations *configurations, int k, struct result *row);

/* Gives the problem its picture of A, and each row with a fitted M its picture, by building M again from its settings.
 * A resumed row is thus like any other. What cannot be drawn is left out. */
clspai_status runner_draw(struct runner *runner, struct problem *problem);
void runner_free(struct runner *runner);
