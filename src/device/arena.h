/* Slabs of device memory that are shared out as sub-buffers. Only buffer.c calls these.
 *
 * A hierarchy asks for hundreds of buffers, no two of one size. Keeping each for reuse would double its peak, and going
 * to the driver for each would take longer than its kernels do.
 */
#pragma once

#include "device/buffer.h"

/* Takes over memory that counts among the device's bytes_held. On failure that stays the caller's. */
clspai_status arena_add(struct device *device, cl_mem memory, size_t bytes);

/* Gives a buffer, whose device and bytes are set, the smallest gap that fits. False if there is none. */
bool arena_place(struct buffer *buffer);

/* Frees a placed buffer's gap. */
void arena_vacate(struct buffer *buffer);

/* The bytes that no buffer takes. */
size_t arena_free_bytes(const struct device *device);

/* Gives the empty slabs back to the driver. Returns whether there were any. */
bool arena_trim(struct device *device);
