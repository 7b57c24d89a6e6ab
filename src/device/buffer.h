/* Device memory. Allocation stalls a GPU, so a released buffer waits in the device's pool until buffers_trim. */
#pragma once

#include "device/device.h"

struct buffer {
    struct device *device;
    cl_mem memory;
    size_t bytes; /* at least what was asked for */
    int references;
    bool is_callers;
    struct buffer **owner; /* while it is offered */
    struct buffer *next;   /* among the idle or the offered */
};

/* The contents are undefined. */
clspai_status buffer_create(struct device *device, size_t bytes, struct buffer **out);

/* Keeps *buffer if it is large enough, else replaces it, contents and all. It may be NULL. */
clspai_status buffer_ensure(struct device *device, size_t bytes, struct buffer **buffer);

enum use { KERNELS_READ, KERNELS_WRITE };

/* Retains the caller's memory, which must hold `bytes` and allow that use. `what` names it in messages. */
clspai_status buffer_adopt(struct device *device, cl_mem memory, size_t bytes, enum use use, const char *what,
                           struct buffer **out);

/* Both accept NULL. */
struct buffer *buffer_retain(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

/* For work whose buffers seldom have the same size twice, so that the pool would double its peak. Until buffers_trim,
 * idle buffers go back to the driver rather than let the device hold `bytes` more than is in use now. */
void buffers_expect(struct device *device, size_t bytes);

/* Gives the idle buffers back to the driver. */
void buffers_trim(struct device *device);

/* Until the next buffer_ensure or buffer_release, a device that runs out of memory may destroy the buffer and set
 * *owner to NULL. *owner is its only reference, or NULL, and stays where it is. */
void buffer_offer(struct buffer **owner);

/* Gives the idle and the offered buffers back to the driver. Returns whether there were any. */
bool buffers_make_room(struct device *device);

/* These two wait. */
clspai_status buffer_write(struct buffer *buffer, size_t offset, size_t bytes, const void *source);
clspai_status buffer_read(struct buffer *buffer, size_t offset, size_t bytes, void *target);

/* These two only queue. Offsets and sizes are multiples of 4. */
clspai_status buffer_zero(struct buffer *buffer, size_t offset, size_t bytes);
clspai_status buffer_copy(struct buffer *source, size_t source_offset, struct buffer *target, size_t target_offset,
                          size_t bytes);

/* A new buffer that holds `source`. */
clspai_status buffer_upload(struct device *device, const void *source, size_t bytes, struct buffer **out);

/* Like buffer_upload, and buffer_write and buffer_read from offset 0, converting `count` values between the two sides'
 * types. */
clspai_status buffer_upload_values(struct device *device, clspai_scalar stored, size_t count, clspai_scalar given,
                                   const void *source, struct buffer **out);
clspai_status buffer_write_values(struct buffer *buffer, clspai_scalar stored, size_t count, clspai_scalar given,
                                  const void *source);
clspai_status buffer_read_values(struct buffer *buffer, clspai_scalar stored, size_t count, clspai_scalar wanted,
                                 void *target);
