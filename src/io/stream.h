/* A source of bytes: a file, or a decoder that draws on another stream. */
#pragma once

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

enum { STREAM_HEAD_SIZE = 512 };

/* A kind of stream is a struct that begins with this one. */
struct stream {
    /* Gives from 1 to `size` bytes; or 0 at the end, or after setting `status`. */
    size_t (*fill)(struct stream *stream, void *bytes, size_t size);
    struct log *log;
    clspai_status status;
    bool has_ended;
    int64_t position;
    unsigned char head[STREAM_HEAD_SIZE]; /* the first bytes, which tell formats apart; zeros past the end */
    size_t head_size;
};

struct file_stream {
    struct stream stream;
    int descriptor;
};

/* Starts a stream whose own fields are set, and reads its head. */
void stream_start(struct stream *stream, struct log *log, size_t (*fill)(struct stream *, void *, size_t));

/* Gives fewer than `size` bytes only at the end or on a failure, which `status` then tells apart. */
size_t stream_read(struct stream *stream, void *bytes, size_t size);

/* Drops up to `most` bytes, so that a decoder reaches its checksum. Returns whether the stream ended. */
bool stream_drain(struct stream *stream, int64_t most);

/* Whether the head holds `signature`, a string literal, at `offset`. */
#define stream_shows(stream, offset, signature) stream_head_equals(stream, offset, signature, sizeof(signature) - 1)
bool stream_head_equals(const struct stream *stream, size_t offset, const char *bytes, size_t size);

/* "-" is standard input. Close it only after success. */
clspai_status file_stream_open(struct log *log, const char *path, struct file_stream *file);
void file_stream_close(struct file_stream *file);
