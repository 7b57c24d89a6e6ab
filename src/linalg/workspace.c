#include "linalg/workspace.h"

static const size_t default_limit = (size_t)1 << 30;

clspai_status workspace_reserve(struct device *device, struct workspace *workspace, size_t bytes, int64_t wanted,
                                int32_t *slices)
{
    /* Left to itself, the work space grows past its default for a row that needs it. */
    size_t limit =
        workspace->limit ? (size_t)workspace->limit : MAX(MIN(default_limit, device->info.global_memory / 8), bytes);
    size_t room = MIN(limit, MIN(device->info.largest_buffer, workspace->ceiling ? workspace->ceiling : SIZE_MAX));
    size_t count = MIN((size_t)MIN(wanted, INT32_MAX), room / bytes);
    clspai_status status;

    if (bytes > limit) {
        workspace_free(workspace);
        return failure(device->log, CLSPAI_ERROR_MEMORY,
                       "one row needs %zu bytes of work space, and --memory allows %zu; raise it to %zuK, or "
                       "lower --max-entries",
                       bytes, limit, (MAX(bytes, workspace->enough) + 1023) / 1024);
    }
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

bool workspace_retreats(struct workspace *workspace, clspai_status status)
{
    const struct buffer *buffer = workspace->buffer;

    /* A buffer far above the ceiling is a single slice. */
    if (status != CLSPAI_ERROR_MEMORY || !buffer || (workspace->ceiling && buffer->bytes / 2 >= workspace->ceiling))
        return false;
    struct device *device = buffer->device;

    workspace->ceiling = buffer->bytes / 2;
    workspace->largest = 0;
    workspace_free(workspace);
    buffers_trim(device);
    return true;
}

void workspace_free(struct workspace *workspace)
{
    buffer_release(workspace->buffer);
    workspace->buffer = NULL;
}
