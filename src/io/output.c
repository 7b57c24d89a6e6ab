#include "io/output.h"

#include "base/memory.h"
#include "io/temporary.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

static const struct compression {
    const char *extension;
    int format, filter;
    const char *options;
} compressions[] = {
    {".gz", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_GZIP, "gzip:!timestamp"},
    {".bz2", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_BZIP2, ""},
    {".xz", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_XZ, ""},
    {".zst", ARCHIVE_FORMAT_RAW, ARCHIVE_FILTER_ZSTD, ""},
    {".zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE, ""},
};

struct output {
    struct log *log;
    const char *path;
    struct temporary file;
    struct archive *archive; /* NULL for a plain file */
    int error;               /* the errno of a write for the archive that failed */
};

static clspai_status cannot_write(const struct output *output, const char *cause)
{
    return failure(output->log, CLSPAI_ERROR_FILE, "%s: cannot write: %s",
                   strcmp(output->path, "-") == 0 ? "standard output" : output->path, cause);
}

static clspai_status archive_failure(const struct output *output)
{
    const char *cause = output->error ? strerror(output->error) : archive_error_string(output->archive);

    return cannot_write(output, cause ? cause : "compression failed");
}

/* Bytes after a failure are dropped and not refused, since libarchive leaks its buffers if it cannot flush them. */
static la_ssize_t take_compressed(struct archive *archive, void *data, const void *bytes, size_t size)
{
    struct output *output = data;

    (void)archive;
    if (!output->error && !temporary_write(&output->file, bytes, size))
        output->error = errno;
    return (la_ssize_t)size;
}

static const struct compression *compression_of(const char *path)
{
    const char *extension = strrchr(path, '.');

    for (int k = 0; extension && k < COUNT(compressions); k++)
        if (strcasecmp(extension, compressions[k].extension) == 0)
            return &compressions[k];
    return NULL;
}

clspai_status output_start_member(struct output *output, const char *name)
{
    struct archive_entry *entry = archive_entry_new();
    clspai_status status = CLSPAI_OK;

    if (!entry)
        FAIL(output->log, CLSPAI_ERROR_MEMORY, "out of host memory starting to compress %s", output->path);
    archive_entry_set_pathname(entry, name);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    if (archive_write_header(output->archive, entry) < ARCHIVE_WARN)
        TRY(archive_failure(output));
done:
    archive_entry_free(entry);
    return status;
}

static clspai_status start_compression(struct output *output, const struct compression *compression)
{
    struct archive *archive = output->archive = archive_write_new();

    if (!archive)
        return failure(output->log, CLSPAI_ERROR_MEMORY, "out of host memory starting to compress %s", output->path);
    if (archive_write_set_format(archive, compression->format) < ARCHIVE_WARN ||
        archive_write_add_filter(archive, compression->filter) < ARCHIVE_WARN ||
        archive_write_set_options(archive, compression->options) < ARCHIVE_WARN ||
        archive_write_set_bytes_in_last_block(archive, 1) < ARCHIVE_WARN ||
        archive_write_open(archive, output, NULL, take_compressed, NULL) < ARCHIVE_WARN)
        return archive_failure(output);
    return CLSPAI_OK;
}

/* `member` is NULL for none. */
static clspai_status open_with(struct log *log, const char *path, const struct compression *compression,
                               const char *member, struct output **out)
{
    struct output *output = NULL;
    clspai_status status;

    TRY(allocate(log, &output, 1));
    output->log = log;
    output->path = path;
    if (!temporary_open(&output->file, path))
        TRY(cannot_write(output, strerror(errno)));
    if (compression)
        TRY(start_compression(output, compression));
    if (compression && member)
        TRY(output_start_member(output, member));
    *out = output;
    output = NULL;
done:
    output_close(output);
    return status;
}

clspai_status output_open(struct log *log, const char *path, struct output **out)
{
    const struct compression *compression = compression_of(path);
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char member[NAME_MAX + 1] = "";

    if (compression)
        snprintf(member, sizeof member, "%.*s", (int)(strrchr(name, '.') - name), name);
    return open_with(log, path, compression, member, out);
}

/* Digits gain little from a slower level. */
clspai_status output_open_zip(struct log *log, const char *path, struct output **out)
{
    static const struct compression quick = {".zip", ARCHIVE_FORMAT_ZIP, ARCHIVE_FILTER_NONE,
                                             "zip:compression-level=1"};
    const struct compression *named = compression_of(path);

    if (!named || named->format != ARCHIVE_FORMAT_ZIP)
        return failure(log, CLSPAI_ERROR_ARGUMENT,
                       "%s: this M is made of several matrices, so the name of its file must end in .zip", path);
    return open_with(log, path, &quick, NULL, out);
}

clspai_status output_write(struct output *output, const void *bytes, size_t size)
{
    enum { LARGEST_WRITE = 1 << 30 }; /* the compressors count in 32 bits */

    if (!output->archive)
        return temporary_write(&output->file, bytes, size) ? CLSPAI_OK : cannot_write(output, strerror(errno));
    for (size_t at = 0; at < size; at += LARGEST_WRITE)
        if (archive_write_data(output->archive, (const char *)bytes + at, MIN(size - at, LARGEST_WRITE)) < 0 ||
            output->error)
            return archive_failure(output);
    return CLSPAI_OK;
}

clspai_status output_commit(struct output *output)
{
    if (output->archive && (archive_write_close(output->archive) != ARCHIVE_OK || output->error))
        return archive_failure(output);
    return temporary_commit(&output->file) ? CLSPAI_OK : cannot_write(output, strerror(errno));
}

void output_close(struct output *output)
{
    if (!output)
        return;
    /* An archive that was given up must not get its trailer, which would make it look whole in a pipe. */
    output->error = ECANCELED;
    if (output->archive)
        archive_write_free(output->archive);
    temporary_close(&output->file);
    free(output);
}
