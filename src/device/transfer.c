/* Moving bytes to, from and within the device. */
#include "base/memory.h"
#include "base/parallel.h"
#include "base/scalar.h"
#include "device/buffer.h"
#include "device/error.h"

#include <stdatomic.h>
#include <string.h>

enum { CONVERSION_CHUNK = 1 << 20 };

/* A GPU reads pinned memory several times as fast as one thread can fill it, and pinning is slow. So a large upload
 * goes through a few small slots, each with a thread of its own. */
enum { STAGING_SLOTS = 6, SLOT_BYTES = 2 << 20, LEAST_STAGED = 32 << 20 };

/* Oclgrind takes all of a buffer but the part that the host last changed for uninitialised, so there every change
 * rewrites the whole. */
static bool changes_whole(const struct buffer *buffer)
{
    return buffer->device->info.is_oclgrind;
}

static clspai_status write_part(struct buffer *buffer, size_t offset, size_t bytes, const void *source)
{
    struct device *device = buffer->device;
    cl_int code = clEnqueueWriteBuffer(device->queue, buffer->memory, CL_TRUE, offset, bytes, source, 0, NULL, NULL);

    return opencl_status(device->log, code, "copying to the device");
}

struct upload {
    struct buffer *buffer;
    size_t offset, bytes;
    const char *source;
    atomic_size_t taken;
    atomic_int code;
};

static void upload_through_slot(void *data, int k)
{
    struct upload *upload = data;
    struct device *device = upload->buffer->device;
    char *slot = device->staging + (size_t)k * SLOT_BYTES;

    for (size_t first; (first = atomic_fetch_add(&upload->taken, SLOT_BYTES)) < upload->bytes;) {
        size_t bytes = MIN(upload->bytes - first, SLOT_BYTES);
        cl_event copied;
        cl_int code;

        memcpy(slot, upload->source + first, bytes);
        /* Under NVIDIA's driver, a blocking write holds up those of the other threads. */
        code = clEnqueueWriteBuffer(device->queue, upload->buffer->memory, CL_FALSE, upload->offset + first, bytes,
                                    slot, 0, NULL, &copied);
        if (code == CL_SUCCESS) {
            clFlush(device->queue); /* a failure shows in the wait */
            code = clWaitForEvents(1, &copied);
            clReleaseEvent(copied);
        }
        if (code != CL_SUCCESS) {
            upload->code = code;
            return;
        }
    }
}

static clspai_status write_staged(struct buffer *buffer, size_t offset, size_t bytes, const void *source)
{
    struct device *device = buffer->device;
    struct upload upload = {buffer, offset, bytes, .source = source};
    size_t size = (size_t)STAGING_SLOTS * SLOT_BYTES;
    cl_int code = CL_SUCCESS;
    clspai_status status;

    if (!device->pinned)
        device->pinned = clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, size, NULL, &code);
    if (device->pinned && !device->staging)
        device->staging =
            clEnqueueMapBuffer(device->queue, device->pinned, CL_TRUE, CL_MAP_WRITE, 0, size, 0, NULL, NULL, &code);
    TRY(opencl_status(device->log, code, "pinning memory for an upload"));
    parallel_tasks(STAGING_SLOTS, upload_through_slot, &upload);
    TRY(opencl_status(device->log, upload.code, "copying to the device"));
done:
    return status;
}

/* The new part comes from `source`, or from `other` at `other_offset`, or is zero. */
static clspai_status write_whole(struct buffer *buffer, size_t offset, size_t bytes, const void *source,
                                 struct buffer *other, size_t other_offset)
{
    char *whole = NULL;
    clspai_status status;

    TRY(allocate(buffer->device->log, &whole, buffer->bytes));
    TRY(buffer_read(buffer, 0, buffer->bytes, whole));
    memset(whole + offset, 0, bytes);
    if (source)
        memcpy(whole + offset, source, bytes);
    if (other)
        TRY(buffer_read(other, other_offset, bytes, whole + offset));
    TRY(write_part(buffer, 0, buffer->bytes, whole));
done:
    free(whole);
    return status;
}

clspai_status buffer_write(struct buffer *buffer, size_t offset, size_t bytes, const void *source)
{
    if (bytes == 0)
        return CLSPAI_OK;
    if (changes_whole(buffer))
        return write_whole(buffer, offset, bytes, source, NULL, 0);
    if (bytes >= LEAST_STAGED && !buffer->device->info.shares_host_memory)
        return write_staged(buffer, offset, bytes, source);
    return write_part(buffer, offset, bytes, source);
}

clspai_status buffer_read(struct buffer *buffer, size_t offset, size_t bytes, void *target)
{
    struct device *device = buffer->device;

    if (bytes == 0)
        return CLSPAI_OK;
    return opencl_status(
        device->log, clEnqueueReadBuffer(device->queue, buffer->memory, CL_TRUE, offset, bytes, target, 0, NULL, NULL),
        "copying from the device");
}

clspai_status buffer_zero(struct buffer *buffer, size_t offset, size_t bytes)
{
    struct device *device = buffer->device;
    const cl_int zero = 0;

    if (bytes == 0)
        return CLSPAI_OK;
    if (changes_whole(buffer))
        return write_whole(buffer, offset, bytes, NULL, NULL, 0);
    return opencl_status(
        device->log,
        clEnqueueFillBuffer(device->queue, buffer->memory, &zero, sizeof zero, offset, bytes, 0, NULL, NULL),
        "clearing a buffer");
}

clspai_status buffer_copy(struct buffer *source, size_t source_offset, struct buffer *target, size_t target_offset,
                          size_t bytes)
{
    struct device *device = source->device;

    if (bytes == 0)
        return CLSPAI_OK;
    if (changes_whole(target))
        return write_whole(target, target_offset, bytes, NULL, source, source_offset);
    return opencl_status(device->log,
                         clEnqueueCopyBuffer(device->queue, source->memory, target->memory, source_offset,
                                             target_offset, bytes, 0, NULL, NULL),
                         "copying on the device");
}

clspai_status buffer_upload(struct device *device, const void *source, size_t bytes, struct buffer **out)
{
    struct buffer *buffer = NULL;
    clspai_status status;

    TRY(buffer_create(device, bytes, &buffer));
    TRY(buffer_write(buffer, 0, bytes, source));
    *out = buffer_retain(buffer);
done:
    buffer_release(buffer);
    return status;
}

clspai_status buffer_upload_values(struct device *device, clspai_scalar stored, size_t count, clspai_scalar given,
                                   const void *source, struct buffer **out)
{
    struct buffer *buffer = NULL;
    clspai_status status;

    TRY(buffer_create(device, count * scalar_size(stored), &buffer));
    TRY(buffer_write_values(buffer, stored, count, given, source));
    *out = buffer_retain(buffer);
done:
    buffer_release(buffer);
    return status;
}

clspai_status buffer_write_values(struct buffer *buffer, clspai_scalar stored, size_t count, clspai_scalar given,
                                  const void *source)
{
    size_t size = scalar_size(stored);
    char *chunk = NULL;
    clspai_status status;

    if (given == stored)
        return buffer_write(buffer, 0, count * size, source);
    TRY(allocate(buffer->device->log, &chunk, MIN(count, CONVERSION_CHUNK) * size));
    for (size_t first = 0; first < count; first += CONVERSION_CHUNK) {
        size_t length = MIN(count - first, CONVERSION_CHUNK);

        scalar_convert(length, given, (const char *)source + first * scalar_size(given), stored, chunk);
        TRY(buffer_write(buffer, first * size, length * size, chunk));
    }
done:
    free(chunk);
    return status;
}

clspai_status buffer_read_values(struct buffer *buffer, clspai_scalar stored, size_t count, clspai_scalar wanted,
                                 void *target)
{
    size_t size = scalar_size(stored);
    char *chunk = NULL;
    clspai_status status;

    if (wanted == stored)
        return buffer_read(buffer, 0, count * size, target);
    TRY(allocate(buffer->device->log, &chunk, MIN(count, CONVERSION_CHUNK) * size));
    for (size_t first = 0; first < count; first += CONVERSION_CHUNK) {
        size_t length = MIN(count - first, CONVERSION_CHUNK);

        TRY(buffer_read(buffer, first * size, length * size, chunk));
        scalar_convert(length, stored, chunk, wanted, (char *)target + first * scalar_size(wanted));
    }
done:
    free(chunk);
    return status;
}
