#include "precond/workspace.h"

static const size_t default_limit = (size_t)1 << 30;

clspai_status workspace_reserve(struct device *device, struct workspace *workspace, size_t bytes, int64_t wanted,
                                int32_t *slices)
{
    /* Left to itself, the work space grows past its default for a row that needs it. */
    size_t limit =
        workspace->limit ? (size_t)workspace->limit : MAX(MIN(default_limit, device->info.global_memory / 8), bytes);
    size_t count = MIN((size_t)MIN(wanted, INT32_MAX), MIN(limit, MAX(device->info.largest_buffer, bytes)) / bytes);
    clspai_status status;

    if (bytes > limit)
        return failure(device->log, CLSPAI_ERROR_MEMORY,
                       "one row needs %zu bytes of work space, and --memory allows %zu; raise it to at least %zuK, or "
                       "lower --max-entries",
                       bytes, limit, (bytes + 1023) / 1024);
    for (count = MAX(count, 1);; count /= 2) {
        status = buffer_ensure(device, count * bytes, &workspace->buffer);
        if (status != CLSPAI_ERROR_MEMORY || count == 1)
            break;
    }
    if (status == CLSPAI_OK) {
        workspace->largest = MAX(workspace->largest, count * bytes);
        *slices = (int32_t)count;
    }
    return status;
}

void workspace_free(struct workspace *workspace)
{
    buffer_release(workspace->buffer);
    workspace->buffer = NULL;
}
