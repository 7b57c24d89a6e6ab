#include "support/faults.h"

#include "support/test.h"

#include <CL/cl_ext.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct pretence pretence;

static atomic_long countdown; /* the call that takes it from 1 to 0 fails */
static cl_int failing_code;
static const char *failed_call;
static atomic_long host_blocks, opencl_objects;
static atomic_size_t device_bytes;

int pretend_nothing(void **state)
{
    (void)state;
    pretence = (struct pretence){0};
    return unsetenv("CLSPAI_TUNING");
}

static bool fails(const char *call)
{
    /* The second round would only repeat these: malloc has no code, and an argument's is handled as its launch's. */
    bool is_repeated = failing_code != CL_OUT_OF_RESOURCES && (strstr(call, "alloc") || strstr(call, "KernelArg"));

    if (countdown <= 0 || is_repeated || --countdown > 0)
        return false;
    failed_call = call;
    return true;
}

/* CMake reads the names from the lines that begin with WRAP. */
#define WRAP(type, name, ...)                                                                                          \
    type __real_##name(__VA_ARGS__);                                                                                   \
    type __wrap_##name(__VA_ARGS__)

#define LIST(...) __VA_ARGS__

/* A call that returns its code, and makes `change` more objects. Releasing never fails. */
#define WRAP_CALL(change, name, parameters, arguments)                                                                 \
    WRAP(cl_int, name, LIST parameters)                                                                                \
    {                                                                                                                  \
        if ((change) >= 0 && fails(#name))                                                                             \
            return failing_code;                                                                                       \
        opencl_objects += (change);                                                                                    \
        return __real_##name(LIST arguments);                                                                          \
    }

/* A call that returns a new object, and its code through a last parameter. */
#define WRAP_CREATE(type, name, parameters, arguments)                                                                 \
    WRAP(type, name, LIST parameters, cl_int *code)                                                                    \
    {                                                                                                                  \
        return counted(creation_fails(#name, code) ? NULL : __real_##name(LIST arguments, code), &opencl_objects);     \
    }

static void *counted(void *object, atomic_long *count)
{
    *count += object != NULL;
    return object;
}

static bool creation_fails(const char *call, cl_int *code)
{
    if (!fails(call))
        return false;
    if (code)
        *code = failing_code;
    return true;
}

/* clang-format off */
WRAP(void *, malloc, size_t size)
{
    return counted(fails("malloc") ? NULL : __real_malloc(size), &host_blocks);
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return counted(fails("calloc") ? NULL : __real_calloc(count, size), &host_blocks);
}

WRAP(void *, realloc, void *block, size_t size)
{
    bool is_new = !block;

    block = fails("realloc") ? NULL : __real_realloc(block, size);
    return is_new ? counted(block, &host_blocks) : block;
}

WRAP(void, free, void *block)
{
    host_blocks -= block != NULL;
    __real_free(block);
}

#define QUERY size_t size, void *value, size_t *needed
#define PASS_QUERY size, value, needed
#define EVENTS cl_uint waits, const cl_event *events, cl_event *event
#define PASS_EVENTS waits, events, event

WRAP_CREATE(cl_context, clCreateContext,
            (const cl_context_properties *properties, cl_uint count, const cl_device_id *ids,
             void (*notify)(const char *, const void *, size_t, void *), void *data),
            (properties, count, ids, notify, data))
WRAP_CREATE(cl_command_queue, clCreateCommandQueue,
            (cl_context context, cl_device_id id, cl_command_queue_properties properties), (context, id, properties))
WRAP_CREATE(cl_program, clCreateProgramWithSource,
            (cl_context context, cl_uint count, const char **texts, const size_t *sizes),
            (context, count, texts, sizes))
WRAP_CREATE(cl_program, clCreateProgramWithBinary,
            (cl_context context, cl_uint count, const cl_device_id *ids, const size_t *sizes,
             const unsigned char **binaries, cl_int *codes),
            (context, count, ids, sizes, binaries, codes))
WRAP_CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name), (program, name))

WRAP_CALL(1, clRetainContext, (cl_context context), (context))
WRAP_CALL(1, clRetainCommandQueue, (cl_command_queue queue), (queue))
WRAP_CALL(-1, clReleaseContext, (cl_context context), (context))
WRAP_CALL(-1, clReleaseCommandQueue, (cl_command_queue queue), (queue))
WRAP_CALL(-1, clReleaseProgram, (cl_program program), (program))
WRAP_CALL(-1, clReleaseKernel, (cl_kernel kernel), (kernel))

WRAP_CALL(0, clGetDeviceIDs,
          (cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *found),
          (platform, type, room, ids, found))
WRAP_CALL(0, clGetCommandQueueInfo, (cl_command_queue queue, cl_uint what, QUERY), (queue, what, PASS_QUERY))
WRAP_CALL(0, clGetMemObjectInfo, (cl_mem memory, cl_uint what, QUERY), (memory, what, PASS_QUERY))
WRAP_CALL(0, clGetProgramInfo, (cl_program program, cl_uint what, QUERY), (program, what, PASS_QUERY))
WRAP_CALL(0, clGetProgramBuildInfo, (cl_program program, cl_device_id id, cl_uint what, QUERY),
          (program, id, what, PASS_QUERY))
WRAP_CALL(0, clBuildProgram,
          (cl_program program, cl_uint count, const cl_device_id *ids, const char *options,
           void (*notify)(cl_program, void *), void *data),
          (program, count, ids, options, notify, data))
WRAP_CALL(0, clSetKernelArg, (cl_kernel kernel, cl_uint k, size_t size, const void *value), (kernel, k, size, value))
WRAP_CALL(0, clFinish, (cl_command_queue queue), (queue))
WRAP_CALL(0, clEnqueueReadBuffer,
          (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size, void *to, EVENTS),
          (queue, memory, blocks, offset, size, to, PASS_EVENTS))
WRAP_CALL(0, clEnqueueWriteBuffer,
          (cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t size, const void *from, EVENTS),
          (queue, memory, blocks, offset, size, from, PASS_EVENTS))
WRAP_CALL(0, clEnqueueFillBuffer,
          (cl_command_queue queue, cl_mem memory, const void *word, size_t width, size_t offset, size_t size, EVENTS),
          (queue, memory, word, width, offset, size, PASS_EVENTS))
WRAP_CALL(0, clEnqueueCopyBuffer,
          (cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset, size_t size, EVENTS),
          (queue, from, to, from_offset, to_offset, size, PASS_EVENTS))
WRAP_CALL(0, clEnqueueMigrateMemObjects,
          (cl_command_queue queue, cl_uint count, const cl_mem *memories, cl_mem_migration_flags flags, EVENTS),
          (queue, count, memories, flags, PASS_EVENTS))

static size_t size_of(cl_mem memory)
{
    size_t size = 0;

    __real_clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

WRAP(cl_mem, clCreateBuffer, cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code)
{
    cl_mem memory = creation_fails("clCreateBuffer", code) ? NULL : __real_clCreateBuffer(context, flags, size, host, code);

    device_bytes += memory ? size : 0;
    return counted(memory, &opencl_objects);
}

WRAP(cl_int, clRetainMemObject, cl_mem memory)
{
    if (fails("clRetainMemObject"))
        return failing_code;
    opencl_objects++;
    device_bytes += size_of(memory);
    return __real_clRetainMemObject(memory);
}

WRAP(cl_int, clReleaseMemObject, cl_mem memory)
{
    opencl_objects--;
    device_bytes -= size_of(memory);
    return __real_clReleaseMemObject(memory);
}

WRAP(cl_int, clGetPlatformIDs, cl_uint room, cl_platform_id *platforms, cl_uint *found)
{
    if (pretence.no_platform)
        return CL_PLATFORM_NOT_FOUND_KHR;
    return fails("clGetPlatformIDs") ? failing_code : __real_clGetPlatformIDs(room, platforms, found);
}

WRAP(cl_int, clGetDeviceInfo, cl_device_id id, cl_device_info what, QUERY)
{
    cl_int code = fails("clGetDeviceInfo") ? failing_code : __real_clGetDeviceInfo(id, what, PASS_QUERY);

    if (code != CL_SUCCESS || !value)
        return code;
    if (what == CL_DEVICE_MAX_WORK_GROUP_SIZE && pretence.largest_group)
        *(size_t *)value = pretence.largest_group;
    if (what == CL_DEVICE_LOCAL_MEM_SIZE && pretence.local_memory)
        *(cl_ulong *)value = pretence.local_memory;
    if (what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && pretence.largest_buffer)
        *(cl_ulong *)value = pretence.largest_buffer;
    if (what == CL_DEVICE_VERSION && pretence.is_opencl_1_1)
        memcpy(value, "OpenCL 1.1", strlen("OpenCL 1.1"));
    for (char *name; what == CL_DEVICE_EXTENSIONS && pretence.no_fp64 && (name = strstr(value, "cl_khr_fp64"));)
        *name = '_';
    return code;
}

WRAP(cl_int, clGetKernelWorkGroupInfo, cl_kernel kernel, cl_device_id id, cl_uint what, QUERY)
{
    if (fails("clGetKernelWorkGroupInfo"))
        return failing_code;
    if (what != CL_KERNEL_WORK_GROUP_SIZE || !pretence.kernel_group)
        return __real_clGetKernelWorkGroupInfo(kernel, id, what, PASS_QUERY);
    *(size_t *)value = pretence.kernel_group;
    return CL_SUCCESS;
}

WRAP(cl_int, clEnqueueNDRangeKernel, cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t *offset,
     const size_t *all, const size_t *group, EVENTS)
{
    if (fails("clEnqueueNDRangeKernel"))
        return failing_code;
    if (pretence.kernel_group && *group > pretence.kernel_group)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (pretence.memory && device_bytes > pretence.memory)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return __real_clEnqueueNDRangeKernel(queue, kernel, axes, offset, all, group, PASS_EVENTS);
}
/* clang-format on */

/* With call number `call` failing, or none for 0. */
static clspai_status run_once(struct trial trial, long call)
{
    clspai_status status;

    failed_call = NULL;
    trial.log->message[0] = '\0';
    countdown = call;
    status = trial.run(trial.data);
    countdown = 0;
    if (status == CLSPAI_OK && trial.verify)
        trial.verify(trial.data);
    return status;
}

static bool is_fitting(clspai_status status, const char *message)
{
    if (failing_code == CL_OUT_OF_RESOURCES || strstr(failed_call, "alloc"))
        return status == CLSPAI_ERROR_MEMORY && strstr(message, "out of");
    /* A failed query may make a handle look like none, or a platform like one with no device. */
    return status != CLSPAI_ERROR_MEMORY && *message;
}

int fail_some_calls(struct trial trial, int stride)
{
    const cl_int codes[] = {CL_OUT_OF_RESOURCES, CL_INVALID_VALUE};
    int failures = 0;

    /* The first run leaves the programs that it built in the context. */
    assert_ok(trial.log, run_once(trial, 0));
    const long blocks = host_blocks, objects = opencl_objects;

    for (int k = 0; k < COUNT(codes); k++) {
        failing_code = codes[k];
        for (long call = 1; call == 1 || failed_call; call += stride) {
            clspai_status status = run_once(trial, call);
            const char *name = failed_call ? failed_call : "none";

            if (status != CLSPAI_OK && !(failed_call && is_fitting(status, trial.log->message)))
                fail_msg("call %ld (%s) gave status %d with \"%s\"", call, name, status, trial.log->message);
            if (host_blocks != blocks || opencl_objects != objects)
                fail_msg("call %ld (%s) left %ld blocks of memory and %ld OpenCL objects", call, name,
                         host_blocks - blocks, opencl_objects - objects);
            failures += status != CLSPAI_OK;
        }
    }
    return failures;
}
