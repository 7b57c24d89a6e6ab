/* The one scratch buffer of a build, which --memory bounds. */
#pragma once

#include "device/buffer.h"

/* Zeroed but for `limit`, it owns nothing. */
struct workspace {
    int64_t limit; /* 0 leaves it to the device */
    struct buffer *buffer;
    size_t largest; /* the most bytes that were asked for at once */
    size_t enough;  /* where it is known, a limit that no row of the build exceeds */
    size_t ceiling; /* if not 0, what the device is taken to have free */
};

/* Makes room for up to `wanted` slices of `bytes` each, and says how many. It settles for fewer when the limit or the
 * device's free memory says so, and fails, naming the size, if not even one fits. */
clspai_status workspace_reserve(struct device *device, struct workspace *workspace, size_t bytes, int64_t wanted,
                                int32_t *slices);

/* After work that ended with `status`: whether memory ran out and smaller batches may help. If so, the buffer has gone
 * back to the driver and the next will be smaller. A driver may find that it has no room as late as a launch. */
bool workspace_retreats(struct workspace *workspace, clspai_status status);
void workspace_free(struct workspace *workspace);
