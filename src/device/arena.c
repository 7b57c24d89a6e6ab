#include "device/arena.h"

#include "base/memory.h"

/* No device asks more of a sub-buffer's origin. One that did would refuse it, and get a buffer of its own. */
enum { ALIGNMENT = 4096 };

struct slab {
    cl_mem memory;
    size_t bytes;
    struct buffer *first; /* of its buffers, by their offsets */
    struct slab *next;
};

clspai_status arena_add(struct device *device, cl_mem memory, size_t bytes)
{
    struct slab *slab;
    clspai_status status;

    TRY(allocate(device->log, &slab, 1));
    *slab = (struct slab){memory, bytes, NULL, device->slabs};
    device->slabs = slab;
done:
    return status;
}

struct gap {
    struct slab *slab;
    struct buffer **link;
    cl_buffer_region region;
};

static void narrow_down(struct slab *slab, size_t bytes, struct gap *best)
{
    struct buffer **link = &slab->first;

    for (size_t from = 0;; link = &(*link)->beyond) {
        size_t to = *link ? (*link)->offset : slab->bytes;

        if (from + bytes <= to && (!best->slab || to - from < best->region.size))
            *best = (struct gap){slab, link, {from, to - from}};
        if (!*link)
            return;
        from = (to + (*link)->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    }
}

bool arena_place(struct buffer *buffer)
{
    struct gap gap = {0};
    cl_int code;

    for (struct slab *slab = buffer->device->slabs; slab; slab = slab->next)
        narrow_down(slab, buffer->bytes, &gap);
    if (!gap.slab)
        return false;
    gap.region.size = buffer->bytes;
    buffer->memory = clCreateSubBuffer(gap.slab->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &gap.region, &code);
    if (code != CL_SUCCESS)
        return false;
    buffer->slab = gap.slab;
    buffer->offset = gap.region.origin;
    buffer->beyond = *gap.link;
    *gap.link = buffer;
    return true;
}

void arena_vacate(struct buffer *buffer)
{
    struct buffer **link = &buffer->slab->first;

    while (*link != buffer)
        link = &(*link)->beyond;
    *link = buffer->beyond;
}

size_t arena_free_bytes(const struct device *device)
{
    size_t bytes = 0;

    for (const struct slab *slab = device->slabs; slab; slab = slab->next) {
        bytes += slab->bytes;
        for (const struct buffer *buffer = slab->first; buffer; buffer = buffer->beyond)
            bytes -= buffer->bytes;
    }
    return bytes;
}

bool arena_trim(struct device *device)
{
    bool has_freed = false;

    for (struct slab **link = &device->slabs, *slab; (slab = *link);) {
        if (slab->first) {
            link = &slab->next;
            continue;
        }
        *link = slab->next;
        clReleaseMemObject(slab->memory);
        device->bytes_held -= slab->bytes;
        free(slab);
        has_freed = true;
    }
    return has_freed;
}
