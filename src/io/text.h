/* A stream as blocks of whole lines, each ended by a line feed, whatever the encoding and the line ends were. */
#pragma once

#include "io/stream.h"

#include <iconv.h>
#include <string.h>

/* The fuzzer shrinks it, so that its short inputs span blocks and reach the limits. */
#ifndef TEXT_MEBIBYTE
#define TEXT_MEBIBYTE (1 << 20)
#endif

enum {
    TEXT_BLOCK_SIZE = 4 * TEXT_MEBIBYTE,
    LONGEST_LINE = TEXT_MEBIBYTE,
    LONGEST_GAP = 64 * TEXT_MEBIBYTE /* bytes in a row with no entry */
};

#define LONG_LINE_CAUSE "the line is longer than the limit of 1 MiB"
#define LONG_GAP_CAUSE "more than the limit of 64 MiB in a row with no entry"

/* The characters [begin, end). */
struct span {
    char *begin, *end;
};

struct text {
    struct stream *stream;
    iconv_t decoder; /* to UTF-8; NULL where the bytes serve as they are */
    char undecoded[1 << 12];
    size_t undecoded_size;
    char *buffers[2];
    int turn;
    struct span rest; /* the unfinished line after the last block */
};

/* Close it on failure too. */
clspai_status text_open(struct stream *stream, struct text *text);
void text_close(struct text *text);

/* The next block, which stays valid through one more call. It is empty at the end, and after a failure, which the
 * stream's status tells. A line too long for any block is cut, still longer than LONGEST_LINE. */
struct span text_next(struct text *text);

int64_t text_count_lines(struct span lines);

static inline size_t span_size(struct span span)
{
    return (size_t)(span.end - span.begin);
}

static inline bool span_has(struct span span, char c)
{
    return memchr(span.begin, c, span_size(span)) != NULL;
}

/* Takes the first line off a block that is not empty, and gives it without its line feed. */
static inline struct span line_next(struct span *block)
{
    struct span line = {block->begin, block->begin};

    if (*line.end != '\n')
        line.end = memchr(line.begin, '\n', span_size(*block));
    block->begin = line.end + 1;
    return line;
}

/* Takes whole lines off a block that is not empty: the fewest that have `size` bytes, or all. */
static inline struct span text_cut(struct span *block, size_t size)
{
    char *cut = block->begin + MIN(span_size(*block), size) - 1;
    struct span lines = {block->begin, (char *)memchr(cut, '\n', block->end - cut) + 1};

    block->begin = lines.end;
    return lines;
}

/* Of a line without its line feed. A last space may have been the CR of a CRLF, and does not count. */
static inline bool line_is_too_long(struct span line)
{
    return span_size(line) > LONGEST_LINE && span_size(line) - (line.end[-1] == ' ') > LONGEST_LINE;
}
