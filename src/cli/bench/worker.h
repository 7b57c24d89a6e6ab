/* A child process that performs tasks, one at a time, for as long as it lives. It never outlives its parent, and the
 * parent never starts OpenCL, which does not survive a fork. */
#pragma once

#include "tasks.h"

#include <sys/types.h>

/* A zeroed worker is not running. */
struct worker {
    pid_t process;
    int channel;  /* a socket, for tasks and their answers */
    int lifeline; /* a socket that nothing is written to: the child ends when it closes */
};

enum ending { ANSWERED, TIMED_OUT, CRASHED };

struct answer {
    enum ending ending;
    clspai_status status; /* of the task; CLSPAI_ERROR_DEVICE if it was not answered */
    bool has_compiled;
    size_t length;
    char *text; /* the task's answer, or the cause of its failure */
};

/* `is_quiet` drops the library's notices, which an earlier worker has given. */
clspai_status worker_start(struct run *run, bool is_quiet, struct worker *worker);

/* Waits up to `seconds`, which may be infinite, and stops a worker that gives no answer. Frees the text that `answer`
 * held. */
void worker_ask(struct worker *worker, const struct task *task, double seconds, struct answer *answer);
void worker_stop(struct worker *worker);
