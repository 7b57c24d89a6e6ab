#include "io/stream.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static size_t fill_wholly(struct stream *stream, unsigned char *bytes, size_t size)
{
    size_t filled = 0;

    while (filled < size && !stream->has_ended) {
        size_t count = stream->fill(stream, bytes + filled, size - filled);

        filled += count;
        stream->has_ended = count == 0 || stream->status != CLSPAI_OK;
    }
    return filled;
}

void stream_start(struct stream *stream, struct log *log, size_t (*fill)(struct stream *, void *, size_t))
{
    *stream = (struct stream){.fill = fill, .log = log};
    stream->head_size = fill_wholly(stream, stream->head, sizeof stream->head);
    memset(stream->head + stream->head_size, 0, sizeof stream->head - stream->head_size);
}

size_t stream_read(struct stream *stream, void *bytes, size_t size)
{
    size_t count = 0;

    if (stream->position < (int64_t)stream->head_size) {
        count = MIN(size, stream->head_size - (size_t)stream->position);
        memcpy(bytes, stream->head + stream->position, count);
    }
    count += fill_wholly(stream, (unsigned char *)bytes + count, size - count);
    stream->position += (int64_t)count;
    return count;
}

bool stream_drain(struct stream *stream, int64_t most)
{
    char dropped[1 << 14];

    for (int64_t count = 0; count < most; count += sizeof dropped)
        if (stream_read(stream, dropped, sizeof dropped) < sizeof dropped)
            return true;
    return false;
}

bool stream_head_equals(const struct stream *stream, size_t offset, const char *bytes, size_t size)
{
    return offset + size <= stream->head_size && memcmp(stream->head + offset, bytes, size) == 0;
}

static size_t fill_from_file(struct stream *stream, void *bytes, size_t size)
{
    ssize_t count;

    do
        count = read(((struct file_stream *)stream)->descriptor, bytes, size);
    while (count < 0 && errno == EINTR);
    if (count < 0)
        stream->status = failure(stream->log, CLSPAI_ERROR_FILE, "cannot read: %s", strerror(errno));
    return (size_t)MAX(count, 0);
}

clspai_status file_stream_open(struct log *log, const char *path, struct file_stream *file)
{
    file->descriptor =
        strcmp(path, "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    if (file->descriptor < 0)
        return failure(log, CLSPAI_ERROR_FILE, "cannot open: %s", strerror(errno));
    stream_start(&file->stream, log, fill_from_file);
    if (file->stream.status != CLSPAI_OK)
        file_stream_close(file);
    return file->stream.status;
}

void file_stream_close(struct file_stream *file)
{
    close(file->descriptor);
}
