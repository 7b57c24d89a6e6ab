#define _GNU_SOURCE /* for sched_getaffinity */

#include "base/parallel.h"

#include "base/status.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

/* Default stacks, 8 MiB each, would use up a capped address space. */
enum { MOST_THREADS = 64, STACK_SIZE = 1 << 20 };

struct tasks {
    void (*task)(void *data, int k);
    void *data;
    int count;
    atomic_int next;
};

struct ranges {
    int64_t (*body)(void *data, int64_t first, int64_t last);
    void *data;
    int64_t count, grain;
    _Atomic int64_t fault; /* `count` while there is none */
};

static long usable_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t cores;

    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return CPU_COUNT(&cores);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

int parallel_threads(void)
{
    const char *setting = getenv("CLSPAI_THREADS");
    long threads = setting ? strtol(setting, NULL, 10) : 0;

    if (threads < 1)
        threads = usable_cores();
    return (int)MAX(1, MIN(threads, MOST_THREADS));
}

static void *take_tasks(void *data)
{
    struct tasks *tasks = data;

    for (int k; (k = atomic_fetch_add(&tasks->next, 1)) < tasks->count;)
        tasks->task(tasks->data, k);
    return NULL;
}

/* The threads block every signal, which leaves signals to the application's own threads. */
static int start_threads(struct tasks *tasks, int wanted, pthread_t *threads)
{
    pthread_attr_t attributes;
    sigset_t all, previous;
    int started = 0;

    if (pthread_attr_init(&attributes) != 0)
        return 0;
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous);
    while (started < wanted && pthread_create(&threads[started], &attributes, take_tasks, tasks) == 0)
        started++;
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void parallel_tasks(int count, void (*task)(void *data, int k), void *data)
{
    struct tasks tasks = {.task = task, .data = data, .count = count, .next = 1};
    pthread_t threads[MOST_THREADS];
    int started = count > 1 ? start_threads(&tasks, MIN(count, parallel_threads()) - 1, threads) : 0;

    if (count > 0)
        task(data, 0);
    take_tasks(&tasks);
    for (int k = 0; k < started; k++)
        pthread_join(threads[k], NULL);
}

static void run_range(void *data, int k)
{
    struct ranges *ranges = data;
    int64_t first = k * ranges->grain;
    int64_t fault = ranges->body(ranges->data, first, MIN(first + ranges->grain, ranges->count));
    int64_t lowest = atomic_load(&ranges->fault);

    while (fault >= 0 && fault < lowest && !atomic_compare_exchange_weak(&ranges->fault, &lowest, fault))
        continue;
}

int64_t parallel_ranges(int64_t count, int64_t grain, int64_t (*body)(void *data, int64_t first, int64_t last),
                        void *data)
{
    struct ranges ranges = {.body = body, .data = data, .count = count, .grain = grain, .fault = count};

    parallel_tasks((int)((count + grain - 1) / grain), run_range, &ranges);
    return ranges.fault < count ? ranges.fault : -1;
}
