/* Work on many rows, shared out among all cores. */
#pragma once

#include "reference/row.h"

/* What one thread owns. */
struct worker {
    struct log log;
    struct sum first, second; /* scratch, over all columns; no function relies on what another left there */
};

typedef clspai_status (*worker_task)(struct worker *worker, void *data, int32_t item);

/* Runs the task for every item below `items`, in any order, and stops at the first error. */
clspai_status workers_run(struct log *log, int32_t columns, int32_t items, worker_task task, void *data);
