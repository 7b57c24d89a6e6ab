#include "base/clock.h"
#include "base/scalar.h"
#include "device/error.h"
#include "device/program.h"

#include <stdio.h>
#include <string.h>

static clspai_status query(const struct program *program, cl_kernel kernel, cl_kernel_work_group_info what, size_t size,
                           void *out)
{
    const struct device *device = program->device;

    return opencl_status(device->log, clGetKernelWorkGroupInfo(kernel, device->info.id, what, size, out, NULL),
                         "querying a kernel");
}

static clspai_status kernel_find(struct program *program, const char *name, struct kernel **out)
{
    struct device *device = program->device;
    struct kernel *kernel = program->kernels;
    cl_kernel handle = NULL;
    size_t required[3];
    double began;
    cl_int code;
    clspai_status status;

    while (kernel < program->kernels + PROGRAM_KERNELS - 1 && kernel->name && strcmp(kernel->name, name) != 0)
        kernel++;
    *out = kernel;
    if (kernel->name && strcmp(kernel->name, name) == 0)
        return CLSPAI_OK;
    if (kernel->name)
        return failure(device->log, CLSPAI_ERROR_COMPILE, "%s has more than %d kernels", program->file,
                       PROGRAM_KERNELS);
    began = clock_now();
    handle = clCreateKernel(program->handle, name, &code);
    TRY(opencl_status(device->log, code, "creating a kernel"));
    TRY(query(program, handle, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof required, required));
    *kernel =
        (struct kernel){.name = name, .handle = handle, .group = required[0] ? required[0] : (size_t)device->group};
    handle = NULL;
done:
    if (handle)
        clReleaseKernel(handle);
    device->compile_seconds += clock_now() - began;
    return status;
}

clspai_status program_can_launch(struct program *program, const char *name, bool *out)
{
    struct kernel *kernel;
    size_t largest_group;
    cl_ulong local_memory;
    clspai_status status;

    TRY(kernel_find(program, name, &kernel));
    TRY(query(program, kernel->handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof largest_group, &largest_group));
    TRY(query(program, kernel->handle, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory, &local_memory));
    *out = kernel->group <= largest_group && local_memory <= program->device->info.local_memory;
done:
    return status;
}

static cl_int set_argument(const struct program *program, cl_kernel kernel, cl_uint k, const struct argument *argument)
{
    cl_mem memory = argument->buffer ? argument->buffer->memory : NULL;
    cl_int narrow = (cl_int)argument->integer;
    cl_float single = (cl_float)argument->real;

    switch (argument->kind) {
    case ARGUMENT_BUFFER:
        return clSetKernelArg(kernel, k, sizeof(cl_mem), &memory);
    case ARGUMENT_INT:
        return clSetKernelArg(kernel, k, sizeof narrow, &narrow);
    case ARGUMENT_LONG:
        return clSetKernelArg(kernel, k, sizeof(cl_long), &argument->integer);
    case ARGUMENT_LOCAL:
        return clSetKernelArg(kernel, k, (size_t)argument->integer, NULL);
    default:
        return scalar_is_single(program->scalar) ? clSetKernelArg(kernel, k, sizeof single, &single)
                                                 : clSetKernelArg(kernel, k, sizeof(cl_double), &argument->real);
    }
}

static cl_int enqueue(struct device *device, const struct kernel *kernel, size_t all)
{
    cl_int code = clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, NULL, &all, &kernel->group, 0, NULL, NULL);

    if (!opencl_ran_out(code) || !buffers_make_room(device))
        return code;
    return clEnqueueNDRangeKernel(device->queue, kernel->handle, 1, NULL, &all, &kernel->group, 0, NULL, NULL);
}

/* A kernel's registers may allow a smaller work-group than the device does. Drivers report that with either code, and
 * some run more than they admit to, so the kernel is asked only once it has failed. */
static clspai_status launch_failure(const struct program *program, const struct kernel *kernel, cl_int code)
{
    struct device *device = program->device;
    size_t most;
    char doing[128];

    if ((code == CL_INVALID_WORK_GROUP_SIZE || code == CL_OUT_OF_RESOURCES) &&
        query(program, kernel->handle, CL_KERNEL_WORK_GROUP_SIZE, sizeof most, &most) == CLSPAI_OK &&
        most < kernel->group) {
        device_narrow_group(device, most);
        return failure(device->log, CLSPAI_ERROR_DEVICE,
                       "%s cannot run %s of %s in work-groups of %zu; set CLSPAI_GROUP=%d in the environment",
                       device->info.name, kernel->name, program->file, kernel->group, device->group);
    }
    snprintf(doing, sizeof doing, "launching %s of %s", kernel->name, program->file);
    return opencl_status(device->log, code, doing);
}

clspai_status program_launch(struct program *program, const char *name, int64_t items, const struct argument *arguments,
                             int count)
{
    struct device *device = program->device;
    struct kernel *kernel;
    size_t all;
    double began = 0;
    cl_int code = CL_SUCCESS;
    clspai_status status = CLSPAI_OK;

    if (items <= 0)
        goto done;
    if (program->group != device->group)
        FAIL(device->log, CLSPAI_ERROR_DEVICE,
             "%s was prepared for larger work-groups than %s can run; set CLSPAI_GROUP=%d in the environment",
             program->file, device->info.name, device->group);
    TRY(kernel_find(program, name, &kernel));
    all = ((size_t)items + kernel->group - 1) / kernel->group * kernel->group;
    if (device->profiles) {
        TRY(device_finish(device));
        began = clock_now();
    }
    for (int k = 0; k < count && code == CL_SUCCESS; k++)
        code = set_argument(program, kernel->handle, (cl_uint)k, &arguments[k]);
    if (code == CL_SUCCESS)
        code = enqueue(device, kernel, all);
    if (code != CL_SUCCESS)
        TRY(launch_failure(program, kernel, code));
    device->launches++;
    if (device->profiles) {
        TRY(device_finish(device));
        log_notice(device->log, "launch %10.3f ms  %s %s  %zu items  %s", 1e3 * (clock_now() - began), program->file,
                   name, all, strstr(program->options, " -w ") + 4);
    }
done:
    return status;
}
