#include "reference/workers.h"

#include "base/parallel.h"

#include <stdatomic.h>

struct job {
    struct log *log;
    int32_t columns, items, batch;
    worker_task task;
    void *data;
    atomic_llong next;
    atomic_int status;
};

/* Rows differ in cost by orders of magnitude, so each thread takes a small batch whenever it is free. CXSparse
 * allocates as it goes, so here every thread does, with a log of its own. */
static void work(void *data, int thread)
{
    struct job *job = data;
    struct worker worker = {0};
    int no_error = CLSPAI_OK;
    clspai_status status;

    (void)thread;
    TRY(sum_create(&worker.log, job->columns, &worker.first));
    TRY(sum_create(&worker.log, job->columns, &worker.second));
    while (atomic_load(&job->status) == CLSPAI_OK) {
        int64_t first = atomic_fetch_add(&job->next, job->batch);

        if (first >= job->items)
            break;
        for (int64_t item = first; item < MIN(first + job->batch, job->items); item++)
            TRY(job->task(&worker, job->data, (int32_t)item));
    }
done:
    if (status != CLSPAI_OK && atomic_compare_exchange_strong(&job->status, &no_error, (int)status))
        log_failure(job->log, "%s", worker.log.message);
    sum_free(&worker.first);
    sum_free(&worker.second);
}

clspai_status workers_run(struct log *log, int32_t columns, int32_t items, worker_task task, void *data)
{
    struct job job = {
        .log = log, .columns = columns, .items = items, .batch = 1 + items / 4096, .task = task, .data = data};

    parallel_tasks(MIN(parallel_threads(), items), work, &job);
    return (clspai_status)atomic_load(&job.status);
}
