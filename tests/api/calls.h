/* A context on a caller's queue, for tests of the public calls. */
#pragma once

#include "api/handles.h"
#include "clspai_opencl.h"
#include "support/test.h"
#include "support/vectors.h"

enum { N = 90 };

static clspai_context *context;
static cl_context opencl;
static cl_command_queue queue;

#define OK(call) assert_ok(&context->log, call)
#define FAILS(call, status, words) assert_fails(&context->log, call, status, words)

static inline clspai_options options_with(enum method method)
{
    clspai_options options = {0};

    OPTIONS_GIVE(&options.values, OPTION_METHOD, method, method);
    return options;
}

static inline clspai_preconditioner *build(const clspai_matrix *a, enum method method)
{
    clspai_options options = options_with(method);
    clspai_preconditioner *m;

    OK(clspai_preconditioner_create(context, a, &options, &m));
    return m;
}

static inline clspai_matrix band(double skew, bool is_complex, uint64_t seed)
{
    return (clspai_matrix){.csr = random_band(N, 7, skew, 1.1, is_complex, seed)};
}

static inline cl_mem own_buffer(const void *values, size_t bytes)
{
    cl_int code;
    cl_mem memory = clCreateBuffer(opencl, CL_MEM_COPY_HOST_PTR, bytes, (void *)values, &code);

    assert_int_equal(code, CL_SUCCESS);
    return memory;
}

/* The context adopts the queue of another, which is then destroyed. */
static inline int adopt_queue(void **state)
{
    clspai_context *first = NULL;
    bool failed = clspai_context_create(&first) || clspai_opencl_get_queue(first, &queue) ||
                  clspai_context_create(&context) || clspai_opencl_adopt_queue(context, queue) ||
                  clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &opencl, NULL);

    (void)state;
    clspai_context_destroy(first);
    return failed;
}

static inline int destroy_context(void **state)
{
    (void)state;
    clspai_context_destroy(context);
    return 0;
}
