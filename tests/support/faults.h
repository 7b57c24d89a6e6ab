/* Stands between the library and both malloc and OpenCL, in programs with "faults" in their name. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* What the driver pretends. Zero leaves each as it is. Those of the device count when it is opened. */
struct pretence {
    bool no_platform, no_fp64, is_opencl_1_1;
    size_t largest_group, local_memory, largest_buffer;
    size_t kernel_group; /* no kernel can be launched in larger work-groups */
    size_t memory;       /* buffers are always created, but no kernel is launched while they hold more than this */
};

extern struct pretence pretence;

/* A test after which the pretence, and CLSPAI_TUNING, are cleared. */
int pretend_nothing(void **state);
#define pretending_test(name) cmocka_unit_test_teardown(name, pretend_nothing)

/* `run` does some work through the library and gives back all that it took. It returns the first failure, and `verify`,
 * which may be NULL, is called after each success, with no call failing. */
struct trial {
    struct log *log;
    clspai_status (*run)(void *data);
    void (*verify)(void *data);
    void *data;
};

/* Runs the trial once for each stride-th allocation or OpenCL call that it makes, with that call failing; OpenCL calls
 * fail for want of memory, and then for another cause. Each run must succeed or give a fitting status with a message,
 * and leave no host memory and no OpenCL object behind. Returns the runs that gave a status. */
int fail_some_calls(struct trial trial, int stride);

static inline int fail_each_call(struct trial trial)
{
    return fail_some_calls(trial, 1);
}
