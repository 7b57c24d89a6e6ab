/* Moving bytes to, from and within the device. */
#include "base/memory.h"
#include "base/scalar.h"
#include "device/buffer.h"
#include "device/error.h"

#include <string.h>

enum { CONVERSION_CHUNK = 1 << 20 };

clspai_status buffer_write(struct buffer *buffer, size_t offset, size_t bytes, const void *source)
{
    struct device *device = buffer->device;

    if (bytes == 0)
        return CLSPAI_OK;
    return opencl_status(
        device->log, clEnqueueWriteBuffer(device->queue, buffer->memory, CL_TRUE, offset, bytes, source, 0, NULL, NULL),
        "copying to the device");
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

static clspai_status write_zeros(struct buffer *buffer, size_t offset, size_t bytes)
{
    char *zeros = NULL;
    clspai_status status;

    TRY(allocate(buffer->device->log, &zeros, bytes));
    TRY(buffer_write(buffer, offset, bytes, zeros));
done:
    free(zeros);
    return status;
}

clspai_status buffer_zero(struct buffer *buffer, size_t offset, size_t bytes)
{
    struct device *device = buffer->device;
    const cl_int zero = 0;

    /* Oclgrind takes what a fill wrote for uninitialised. */
    if (strstr(device->info.name, "Oclgrind"))
        return write_zeros(buffer, offset, bytes);
    if (bytes == 0)
        return CLSPAI_OK;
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
