#include "io/unpack.h"

#include "base/memory.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <zlib.h>

enum { BUFFER_SIZE = 1 << 16, GZIP_WINDOW = 16 + MAX_WBITS };

enum packing packing_of(const struct stream *stream)
{
    if (stream_shows(stream, 0, "\x1f\x8b"))
        return PACKING_GZIP;
    if (stream_shows(stream, 257, "ustar\0") || stream_shows(stream, 257, "ustar  \0") ||
        stream_shows(stream, 0, "PK\3\4") || stream_shows(stream, 0, "PK\5\6"))
        return PACKING_ARCHIVE;
    /* bzip2, xz, zstd, and the skippable frame with which parallel zstd begins. */
    if (stream_shows(stream, 0, "BZh") || stream_shows(stream, 0, "\3757zXZ\0") ||
        stream_shows(stream, 0, "\x28\xb5\x2f\xfd") || stream_shows(stream, 1, "\x2a\x4d\x18"))
        return PACKING_COMPRESSED;
    return PACKING_NONE;
}

/* A failure of the source is the cause of the decoder's own, and its message stays. */
static clspai_status decoder_failure(const struct unpacker *unpacker, bool is_memory, const char *cause)
{
    if (unpacker->source->status != CLSPAI_OK)
        return unpacker->source->status;
    if (is_memory)
        return failure(unpacker->source->log, CLSPAI_ERROR_MEMORY, "out of host memory while decompressing");
    return failure(unpacker->source->log, CLSPAI_ERROR_INPUT, "the compressed data is truncated or damaged (%s)",
                   cause ? cause : "it cannot be decoded");
}

static clspai_status archive_failure(const struct unpacker *unpacker)
{
    return decoder_failure(unpacker, archive_errno(unpacker->archive) == ENOMEM,
                           archive_error_string(unpacker->archive));
}

static size_t fill_from_gzip(struct stream *stream, void *bytes, size_t size)
{
    struct unpacker *unpacker = (struct unpacker *)stream;
    z_stream *gzip = unpacker->gzip;

    gzip->next_out = bytes;
    gzip->avail_out = (uInt)size;
    while (gzip->avail_out == size && stream->status == CLSPAI_OK) {
        int result;

        if (gzip->avail_in == 0) {
            gzip->next_in = unpacker->buffer;
            gzip->avail_in = (uInt)stream_read(unpacker->source, unpacker->buffer, BUFFER_SIZE);
        }
        /* What follows the last member is padding, as gzip itself has it. */
        if (unpacker->is_between_members && (gzip->avail_in == 0 || gzip->next_in[0] != 0x1f)) {
            stream->status = unpacker->source->status;
            break;
        }
        result = inflate(gzip, Z_NO_FLUSH);
        unpacker->is_between_members = result == Z_STREAM_END;
        if (result == Z_STREAM_END)
            inflateReset(gzip);
        else if (result != Z_OK)
            stream->status = decoder_failure(unpacker, result == Z_MEM_ERROR,
                                             result == Z_BUF_ERROR ? "gzip ends too early" : gzip->msg);
    }
    return size - gzip->avail_out;
}

static size_t fill_from_archive(struct stream *stream, void *bytes, size_t size)
{
    struct unpacker *unpacker = (struct unpacker *)stream;
    la_ssize_t count = archive_read_data(unpacker->archive, bytes, MIN(size, BUFFER_SIZE));

    if (count < 0)
        stream->status = archive_failure(unpacker);
    return (size_t)MAX(count, 0);
}

static la_ssize_t feed_archive(struct archive *archive, void *data, const void **bytes)
{
    struct unpacker *unpacker = data;
    size_t count = stream_read(unpacker->source, unpacker->buffer, BUFFER_SIZE);

    *bytes = unpacker->buffer;
    if (count > 0 || unpacker->source->status == CLSPAI_OK)
        return (la_ssize_t)count;
    archive_set_error(archive, EIO, "the source failed");
    return -1;
}

static clspai_status open_archive(struct unpacker *unpacker, enum packing packing)
{
    struct archive *archive = unpacker->archive = archive_read_new();

    if (!archive)
        return decoder_failure(unpacker, true, NULL);
    if (packing == PACKING_ARCHIVE) {
        archive_read_support_format_tar(archive);
        archive_read_support_format_zip_streamable(archive);
    } else {
        archive_read_support_filter_bzip2(archive);
        archive_read_support_filter_xz(archive);
        archive_read_support_filter_zstd(archive);
        archive_read_support_format_raw(archive);
        archive_read_support_format_empty(archive);
    }
    if (archive_read_open(archive, unpacker, NULL, feed_archive, NULL) != ARCHIVE_OK)
        return archive_failure(unpacker);
    if (packing == PACKING_COMPRESSED && archive_filter_code(archive, 0) == ARCHIVE_FILTER_NONE)
        return decoder_failure(unpacker, false, "its header is incomplete");
    return CLSPAI_OK;
}

clspai_status unpacker_open(struct stream *source, struct unpacker *unpacker)
{
    enum packing packing = packing_of(source);
    clspai_status status;

    *unpacker = (struct unpacker){.source = source};
    TRY(allocate(source->log, &unpacker->buffer, BUFFER_SIZE));
    if (packing == PACKING_GZIP) {
        TRY(allocate(source->log, &unpacker->gzip, 1));
        if (inflateInit2(unpacker->gzip, GZIP_WINDOW) != Z_OK)
            TRY(decoder_failure(unpacker, true, NULL));
    } else {
        TRY(open_archive(unpacker, packing));
    }
done:
    return status;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (unpacker->gzip)
        inflateEnd(unpacker->gzip);
    if (unpacker->archive)
        archive_read_free(unpacker->archive);
    free(unpacker->gzip);
    free(unpacker->buffer);
}

clspai_status unpacker_next(struct unpacker *unpacker, const char **name)
{
    struct archive_entry *entry;
    int result;

    *name = NULL;
    if (unpacker->gzip) {
        if (!unpacker->stream.fill) {
            stream_start(&unpacker->stream, unpacker->source->log, fill_from_gzip);
            *name = "data";
        }
        return CLSPAI_OK;
    }
    result = archive_read_next_header(unpacker->archive, &entry);
    if (result == ARCHIVE_EOF)
        return CLSPAI_OK;
    /* A warning means a name that the locale cannot show. */
    if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
        return archive_failure(unpacker);
    *name = archive_entry_pathname(entry) ? archive_entry_pathname(entry) : "unnamed.mtx";
    if (archive_entry_filetype(entry) != AE_IFREG)
        *name = "";
    stream_start(&unpacker->stream, unpacker->source->log, fill_from_archive);
    return CLSPAI_OK;
}
