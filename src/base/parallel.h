/* Work shared among the cores that the process may use. Threads live for one call. */
#pragma once

#include <stdint.h>

/* CLSPAI_THREADS from the environment, else the cores in the process's affinity mask; from 1 to 64. */
int parallel_threads(void);

/* Calls task(data, k) for each k below `count`, and returns when all have ended. Task 0 runs on the calling thread,
 * and it alone may allocate or log: an allocating thread costs 64 MiB of address space for its malloc arena.
 * Where no thread can be started, the caller does all the work. */
void parallel_tasks(int count, void (*task)(void *data, int k), void *data);

/* Calls body(data, first, last) on ranges of at most `grain` that cover [0, count). The body returns the first item
 * of its range that it finds at fault, or -1. The result is the lowest such item, or -1. */
int64_t parallel_ranges(int64_t count, int64_t grain, int64_t (*body)(void *data, int64_t first, int64_t last),
                        void *data);
