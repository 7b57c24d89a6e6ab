#include "device/device.h"

#include "base/clock.h"
#include "base/memory.h"
#include "device/buffer.h"
#include "device/error.h"
#include "device/program.h"

#include <string.h>

static clspai_status read_environment(struct device *device)
{
    const char *tuning = getenv("CLSPAI_TUNING"), *group = getenv("CLSPAI_GROUP"), *profile = getenv("CLSPAI_PROFILE");
    char *rest;

    if (tuning && *tuning) {
        if (strcmp(tuning, "cpu") != 0 && strcmp(tuning, "gpu") != 0)
            return failure(device->log, CLSPAI_ERROR_ARGUMENT, "CLSPAI_TUNING takes cpu or gpu, not '%s'", tuning);
        device->serial = strcmp(tuning, "cpu") == 0;
    }
    if (group && *group) {
        long most = strtol(group, &rest, 10);

        if (*rest || most < 1)
            return failure(device->log, CLSPAI_ERROR_ARGUMENT, "CLSPAI_GROUP takes a positive whole number, not '%s'",
                           group);
        device->info.max_group = MIN(device->info.max_group, (size_t)most);
    }
    device->profiles = profile && *profile && strcmp(profile, "0") != 0;
    return CLSPAI_OK;
}

void device_narrow_group(struct device *device, size_t most)
{
    while (device->group > 1 && (size_t)device->group > most)
        device->group /= 2;
}

static clspai_status create(struct log *log, const struct device_info *info, struct device **out)
{
    struct device *device = NULL;
    clspai_status status;

    if (info->obstacle)
        FAIL(log, CLSPAI_ERROR_NO_DEVICE, "%s %s; update its driver, or use another --device", info->name,
             info->obstacle);
    TRY(allocate(log, &device, 1));
    *device = (struct device){.log = log, .info = *info, .serial = !(info->type & CL_DEVICE_TYPE_GPU)};
    TRY(read_environment(device));
    device->group = device->serial ? 64 : 256;
    device_narrow_group(device, MIN(device->info.max_group, info->max_items[0]));
    *out = device;
    device = NULL;
done:
    free(device);
    return status;
}

/* Mesa's llvmpipe, made for shaders, may leave every loop once a work-item has taken 65,535 turns in all. */
static clspai_status require_whole_loops(struct device *device)
{
    const char *allowed = getenv("CLSPAI_SHORT_LOOPS");

    return device->info.is_llvmpipe && !(allowed && strcmp(allowed, "1") == 0) ? device_test_loops(device) : CLSPAI_OK;
}

clspai_status device_open_in_turn(struct log *log, const char *choice, int turn, int *index, struct device **out)
{
    struct device_info *devices = NULL;
    struct device *device = NULL;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, 0, 0};
    int count, chosen;
    cl_int code;
    clspai_status status;

    TRY(device_list(log, &devices, &count));
    TRY(device_choose(log, devices, count, choice, turn, &chosen));
    TRY(create(log, &devices[chosen], &device));
    properties[1] = (cl_context_properties)device->info.platform;
    device->context = clCreateContext(properties, 1, &device->info.id, NULL, NULL, &code);
    TRY(opencl_status(log, code, "opening the device"));
    device->queue = clCreateCommandQueue(device->context, device->info.id, 0, &code);
    TRY(opencl_status(log, code, "creating a queue"));
    TRY(require_whole_loops(device));
    if (index)
        *index = chosen;
    *out = device;
    device = NULL;
done:
    device_close(device);
    free(devices);
    return status;
}

clspai_status device_adopt(struct log *log, cl_command_queue queue, struct device **out)
{
    const char *doing = "taking over the caller's queue";
    struct device_info info;
    struct device *device = NULL;
    cl_command_queue_properties properties;
    cl_context context;
    cl_device_id id;
    clspai_status status;

    TRY(opencl_status(log, clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL),
                      doing));
    TRY(opencl_status(log, clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL), doing));
    TRY(opencl_status(log, clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &id, NULL), doing));
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "the queue runs out of order; clspai needs an in-order queue");
    TRY(device_query(log, id, &info));
    TRY(create(log, &info, &device));
    TRY(opencl_status(log, clRetainContext(context), doing));
    device->context = context;
    TRY(opencl_status(log, clRetainCommandQueue(queue), doing));
    device->queue = queue;
    TRY(require_whole_loops(device));
    *out = device;
    device = NULL;
done:
    device_close(device);
    return status;
}

/* Releasing has no one to report to, so its statuses are dropped, here and wherever a handle is released. */
void device_close(struct device *device)
{
    if (!device)
        return;
    if (device->staging)
        clEnqueueUnmapMemObject(device->queue, device->pinned, device->staging, 0, NULL, NULL);
    if (device->queue)
        clFinish(device->queue);
    if (device->pinned)
        clReleaseMemObject(device->pinned);
    programs_destroy(device);
    buffers_trim(device);
    if (device->queue)
        clReleaseCommandQueue(device->queue);
    if (device->context)
        clReleaseContext(device->context);
    free(device);
}

clspai_status device_finish(struct device *device)
{
    return opencl_status(device->log, clFinish(device->queue), "waiting for the device");
}

double device_clock(const struct device *device)
{
    return clock_now() - device->compile_seconds;
}
