/* Compressed files and archives, recognised by their first bytes. */
#pragma once

#include "io/stream.h"

enum packing { PACKING_NONE, PACKING_GZIP, PACKING_COMPRESSED, PACKING_ARCHIVE };

/* A stream of one member at a time. A compressed file has one member. */
struct unpacker {
    struct stream stream;
    struct stream *source;
    struct archive *archive; /* libarchive's reader; or */
    struct z_stream_s *gzip; /* zlib's, since libarchive does not verify the checksum of gzip */
    bool is_between_members; /* of gzip, where they are joined into one */
    unsigned char *buffer;
};

enum packing packing_of(const struct stream *stream);

/* Close it on failure too. */
clspai_status unpacker_open(struct stream *source, struct unpacker *unpacker);
void unpacker_close(struct unpacker *unpacker);

/* Starts `stream` on the next member. *name is NULL past the last, empty for what is not a regular file, and valid
 * until the next call. */
clspai_status unpacker_next(struct unpacker *unpacker, const char **name);
