#include "worker.h"

#include "../report/document.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PARENT, CHILD };

static enum ending send_all(int channel, const void *bytes, size_t size)
{
    for (size_t sent = 0; sent < size;) {
        ssize_t count = send(channel, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);

        if (count < 0 && errno != EINTR)
            return CRASHED;
        sent += count > 0 ? (size_t)count : 0;
    }
    return ANSWERED;
}

static enum ending receive_all(int channel, void *bytes, size_t size, double deadline)
{
    for (size_t received = 0; received < size;) {
        struct pollfd waiting = {.fd = channel, .events = POLLIN};
        double milliseconds = fmin(fmax(0, ceil(1e3 * (deadline - run_clock()))), INT_MAX);
        ssize_t count;

        if (poll(&waiting, 1, (int)milliseconds) <= 0) {
            if (milliseconds == 0)
                return TIMED_OUT;
            continue;
        }
        count = read(channel, (char *)bytes + received, size - received);
        if (count == 0 || (count < 0 && errno != EINTR))
            return CRASHED;
        received += count > 0 ? (size_t)count : 0;
    }
    return ANSWERED;
}

static void *end_with_parent(void *lifeline)
{
    char byte;

    while (read(*(int *)lifeline, &byte, 1) < 0 && errno == EINTR)
        continue;
    raise(SIGKILL);
    return NULL;
}

/* A group of its own keeps Ctrl-C from the child, whose death would otherwise be recorded as a crash. */
static _Noreturn void serve(struct run *run, int channel, int lifeline)
{
    struct task_state state = {.run = run};
    struct task task;
    pthread_t watcher;

    if (setpgid(0, 0) != 0 || pthread_create(&watcher, NULL, end_with_parent, &lifeline) != 0)
        _exit(EXIT_FAILURE);
    signal(SIGTTOU, SIG_IGN);
    dup2(STDERR_FILENO, STDOUT_FILENO); /* what a driver prints is no result */
    while (receive_all(channel, &task, sizeof task, INFINITY) == ANSWERED) {
        struct document text;
        struct answer answer = {0};

        state.has_compiled = false;
        if ((answer.status = task_perform(&state, &task, document_begin(&text))) != CLSPAI_OK)
            fputs(clspai_context_message(run->context), text.out);
        document_flush(&text);
        answer.has_compiled = state.has_compiled;
        answer.length = text.size;
        send_all(channel, &answer, sizeof answer);
        send_all(channel, text.bytes, text.size);
        document_free(&text);
    }
    _exit(EXIT_FAILURE);
}

clspai_status worker_start(struct run *run, bool is_quiet, struct worker *worker)
{
    int channel[2] = {-1, -1}, lifeline[2] = {-1, -1}, error;
    pid_t process = -1;

    fflush(NULL);
    signal(SIGCHLD, SIG_DFL); /* if it came ignored, the cause of a crash would be lost */
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, channel) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, lifeline) == 0)
        process = fork();
    error = errno;
    if (process <= 0) {
        close(channel[PARENT]);
        close(lifeline[PARENT]);
    }
    if (process == 0) {
        fcntl(channel[CHILD], F_SETFD, FD_CLOEXEC); /* a driver may start a linker */
        if (is_quiet)
            clspai_context_set_notice_handler(run->context, NULL, NULL);
        serve(run, channel[CHILD], lifeline[CHILD]);
    }
    close(channel[CHILD]);
    close(lifeline[CHILD]);
    if (process < 0)
        return complain(run, CLSPAI_ERROR_MEMORY, "cannot start a process: %s", strerror(error));
    *worker = (struct worker){process, channel[PARENT], lifeline[PARENT]};
    return CLSPAI_OK;
}

/* Returns the status of waitpid. */
static int reap(struct worker *worker)
{
    int ending = 0;

    kill(worker->process, SIGKILL);
    while (waitpid(worker->process, &ending, 0) < 0 && errno == EINTR)
        continue;
    close(worker->channel);
    close(worker->lifeline);
    *worker = (struct worker){0};
    return ending;
}

static struct answer give_up(struct worker *worker, enum ending ending, double seconds)
{
    struct answer answer = {.ending = ending, .status = CLSPAI_ERROR_DEVICE};
    int death = reap(worker);

    if (ending == TIMED_OUT)
        answer.text = g_strdup_printf("stopped after %g s", seconds);
    else if (WIFSIGNALED(death))
        answer.text =
            g_strdup_printf("the process ended on signal %d (%s)%s", WTERMSIG(death), strsignal(WTERMSIG(death)),
                            WTERMSIG(death) == SIGKILL ? "; memory may have run out" : "");
    else if (WEXITSTATUS(death) == EXIT_DEVICE) /* see memory.h */
        answer = (struct answer){.status = CLSPAI_ERROR_MEMORY, .text = g_strdup("out of memory")};
    else
        answer.text = g_strdup_printf("the process ended with exit code %d", WEXITSTATUS(death));
    return answer;
}

void worker_ask(struct worker *worker, const struct task *task, double seconds, struct answer *answer)
{
    enum ending ending = send_all(worker->channel, task, sizeof *task);

    g_free(answer->text);
    if (ending == ANSWERED)
        ending = receive_all(worker->channel, answer, sizeof *answer, run_clock() + seconds);
    answer->text = ending == ANSWERED ? g_malloc0(answer->length + 1) : NULL;
    if (ending == ANSWERED)
        ending = receive_all(worker->channel, answer->text, answer->length, INFINITY);
    if (ending != ANSWERED) {
        g_free(answer->text);
        *answer = give_up(worker, ending, seconds);
    }
}

void worker_stop(struct worker *worker)
{
    if (worker->process)
        reap(worker);
}
