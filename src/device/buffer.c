#include "device/buffer.h"

#include "base/memory.h"
#include "device/error.h"

#define MIB(bytes) ((double)(bytes) / (1 << 20))

static void destroy(struct buffer *buffer)
{
    /* Oclgrind gives a released buffer's address, and its record of initialised bytes, to the next of any size. */
    if (buffer->memory && !buffer->device->info.is_oclgrind)
        clReleaseMemObject(buffer->memory);
    if (!buffer->is_callers)
        buffer->device->bytes_held -= buffer->bytes;
    free(buffer);
}

void buffers_expect(struct device *device, size_t bytes)
{
    size_t in_use = device->bytes_held;

    for (const struct buffer *buffer = device->idle; buffer; buffer = buffer->next)
        in_use -= buffer->bytes;
    device->bytes_wanted = in_use + bytes;
}

/* The largest go first, so that they are few. */
static void evict_for(struct device *device, size_t bytes)
{
    while (device->idle && device->bytes_wanted > 0 && device->bytes_held + bytes > device->bytes_wanted) {
        struct buffer **largest = &device->idle, *buffer;

        for (struct buffer **link = largest; *link; link = &(*link)->next)
            largest = (*link)->bytes > (*largest)->bytes ? link : largest;
        buffer = *largest;
        *largest = buffer->next;
        destroy(buffer);
    }
}

void buffers_trim(struct device *device)
{
    device->bytes_wanted = 0;
    while (device->idle) {
        struct buffer *buffer = device->idle;

        device->idle = buffer->next;
        destroy(buffer);
    }
}

static void withdraw_offer(struct buffer *buffer)
{
    if (!buffer || !buffer->owner)
        return;
    struct buffer **link = &buffer->device->offered;

    while (*link != buffer)
        link = &(*link)->next;
    *link = buffer->next;
    buffer->owner = NULL;
}

void buffer_offer(struct buffer **owner)
{
    struct buffer *buffer = *owner;

    if (!buffer || buffer->owner)
        return;
    buffer->owner = owner;
    buffer->next = buffer->device->offered;
    buffer->device->offered = buffer;
}

bool buffers_make_room(struct device *device)
{
    while (device->offered) {
        struct buffer *buffer = device->offered;

        *buffer->owner = NULL;
        buffer_release(buffer);
    }
    if (!device->idle)
        return false;
    buffers_trim(device);
    /* A driver frees a buffer only when the commands that use it have finished. A failure here shows at the next wait.
     */
    clFinish(device->queue);
    return true;
}

/* The smallest idle buffer that fits with at most an eighth to spare, or NULL. */
static struct buffer *take_idle(struct device *device, size_t bytes)
{
    struct buffer **best = NULL, *buffer;

    for (struct buffer **link = &device->idle; *link; link = &(*link)->next)
        if ((*link)->bytes >= bytes && (*link)->bytes - bytes <= bytes / 8 &&
            (!best || (*link)->bytes < (*best)->bytes))
            best = link;
    if (!best)
        return NULL;
    buffer = *best;
    *best = buffer->next;
    buffer->references = 1;
    return buffer;
}

/* Drivers put off allocating until first use. The host flag and the migration make them fail here instead. */
static cl_int obtain(struct device *device, size_t bytes, cl_mem *out)
{
    bool is_host = (device->info.type & ~CL_DEVICE_TYPE_DEFAULT) == CL_DEVICE_TYPE_CPU;
    cl_mem_flags flags = CL_MEM_READ_WRITE | (is_host ? CL_MEM_ALLOC_HOST_PTR : 0);
    cl_int code;
    cl_mem memory;

    if (device->bytes_held + bytes > device->info.global_memory)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    memory = clCreateBuffer(device->context, flags, bytes, NULL, &code);
    if (code != CL_SUCCESS)
        return code;
    if (!(device->info.type & CL_DEVICE_TYPE_CPU))
        code = clEnqueueMigrateMemObjects(device->queue, 1, &memory, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL,
                                          NULL);
    if (code == CL_SUCCESS)
        *out = memory;
    else
        clReleaseMemObject(memory);
    return code;
}

clspai_status buffer_create(struct device *device, size_t bytes, struct buffer **out)
{
    struct buffer *buffer;
    cl_int code;
    clspai_status status = CLSPAI_OK;

    bytes = MAX(bytes, 16);
    if ((buffer = take_idle(device, bytes))) {
        *out = buffer;
        return CLSPAI_OK;
    }
    if (bytes > device->info.largest_buffer)
        FAIL(device->log, CLSPAI_ERROR_MEMORY,
             "out of device memory: a buffer of %.1f MiB is needed, and %s allows at most %.1f MiB in one; try a "
             "sparser pattern, --precision single or another --device",
             MIB(bytes), device->info.name, MIB(device->info.largest_buffer));
    TRY(allocate(device->log, &buffer, 1));
    evict_for(device, bytes);
    code = obtain(device, bytes, &buffer->memory);
    if (opencl_ran_out(code) && buffers_make_room(device))
        code = obtain(device, bytes, &buffer->memory);
    if (code != CL_SUCCESS) {
        status = opencl_status(device->log, code, "allocating a buffer");
        FAIL(device->log, status, "%s (%.1f MiB asked for, %.1f of %.1f MiB in use)", device->log->message, MIB(bytes),
             MIB(device->bytes_held), MIB(device->info.global_memory));
    }
    buffer->device = device;
    buffer->bytes = bytes;
    buffer->references = 1;
    device->allocations++;
    device->bytes_held += bytes;
    device->bytes_peak = MAX(device->bytes_peak, device->bytes_held);
    *out = buffer;
    buffer = NULL;
done:
    free(buffer);
    return status;
}

clspai_status buffer_ensure(struct device *device, size_t bytes, struct buffer **buffer)
{
    struct buffer *old = *buffer;

    withdraw_offer(old);
    if (old && old->bytes >= bytes)
        return CLSPAI_OK;
    /* What has been outgrown is of no more use, so it skips the pool. */
    if (old && --old->references == 0)
        destroy(old);
    *buffer = NULL;
    return buffer_create(device, bytes, buffer);
}

struct traits {
    cl_mem_object_type type;
    cl_context context;
    cl_mem_flags flags;
    size_t size;
};

/* Leaves *out zero for what is not a memory object. */
static clspai_status query_traits(struct log *log, cl_mem memory, struct traits *out)
{
    cl_int code =
        memory ? clGetMemObjectInfo(memory, CL_MEM_TYPE, sizeof out->type, &out->type, NULL) : CL_INVALID_MEM_OBJECT;

    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), &out->context, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof out->flags, &out->flags, NULL);
    if (code == CL_SUCCESS)
        code = clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof out->size, &out->size, NULL);
    return code == CL_INVALID_MEM_OBJECT ? CLSPAI_OK : opencl_status(log, code, "querying the caller's buffer");
}

clspai_status buffer_adopt(struct device *device, cl_mem memory, size_t bytes, enum use use, const char *what,
                           struct buffer **out)
{
    struct buffer *buffer = NULL;
    struct traits traits = {0};
    clspai_status status;

    TRY(query_traits(device->log, memory, &traits));
    if (traits.type != CL_MEM_OBJECT_BUFFER || traits.context != device->context)
        FAIL(device->log, CLSPAI_ERROR_ARGUMENT, "%s is not a buffer of the queue's OpenCL context", what);
    /* No driver need report a kernel that goes against these flags: the result is undefined. */
    if (traits.flags & (use == KERNELS_READ ? CL_MEM_WRITE_ONLY : CL_MEM_READ_ONLY))
        FAIL(device->log, CLSPAI_ERROR_ARGUMENT, "%s is %s it; create it with CL_MEM_READ_WRITE", what,
             use == KERNELS_READ ? "write-only, but kernels must read" : "read-only, but kernels must write");
    if (traits.size < bytes)
        FAIL(device->log, CLSPAI_ERROR_ARGUMENT, "%s holds %zu bytes, but must hold %zu", what, traits.size, bytes);
    TRY(allocate(device->log, &buffer, 1));
    TRY(opencl_status(device->log, clRetainMemObject(memory), "retaining the caller's buffer"));
    *buffer =
        (struct buffer){.device = device, .memory = memory, .bytes = traits.size, .references = 1, .is_callers = true};
    *out = buffer;
    buffer = NULL;
done:
    free(buffer);
    return status;
}

struct buffer *buffer_retain(struct buffer *buffer)
{
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_release(struct buffer *buffer)
{
    withdraw_offer(buffer);
    if (!buffer || --buffer->references > 0)
        return;
    if (buffer->is_callers) {
        destroy(buffer);
        return;
    }
    buffer->next = buffer->device->idle;
    buffer->device->idle = buffer;
}
