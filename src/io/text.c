#include "io/text.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>

enum { LONGEST_CHARACTER = 4 }; /* in UTF-8 */

/* By the byte order mark; without one, by the zero bytes that ASCII has in UTF-16. NULL for a superset of ASCII. */
static const char *wide_encoding(const struct stream *stream)
{
    const unsigned char *head = stream->head;

    if (stream_shows(stream, 0, "\xff\xfe\0\0") || stream_shows(stream, 0, "\0\0\xfe\xff"))
        return "UTF-32";
    if (stream_shows(stream, 0, "\xff\xfe") || stream_shows(stream, 0, "\xfe\xff"))
        return "UTF-16";
    if (stream->head_size >= 4 && !head[0] != !head[1] && !head[0] == !head[2] && !head[1] == !head[3])
        return head[0] ? "UTF-16LE" : "UTF-16BE";
    return NULL;
}

clspai_status text_open(struct stream *stream, struct text *text)
{
    const char *encoding = wide_encoding(stream);
    iconv_t decoder = encoding ? iconv_open("UTF-8", encoding) : NULL;
    clspai_status status = CLSPAI_OK;

    *text = (struct text){.stream = stream};
    if ((intptr_t)decoder == -1)
        FAIL(stream->log, CLSPAI_ERROR_INPUT, "cannot decode %s: %s", encoding, strerror(errno));
    text->decoder = decoder;
    for (int k = 0; k < COUNT(text->buffers); k++)
        TRY(reallocate(stream->log, &text->buffers[k], TEXT_BLOCK_SIZE + 1));
    text->rest = (struct span){text->buffers[1], text->buffers[1]};
done:
    return status;
}

void text_close(struct text *text)
{
    if (text->decoder)
        iconv_close(text->decoder);
    free(text->buffers[0]);
    free(text->buffers[1]);
    *text = (struct text){0};
}

/* Leaves room for another character only where the stream ends or fails. */
static size_t decode(struct text *text, char *to, size_t size)
{
    struct stream *stream = text->stream;
    size_t *pending = &text->undecoded_size, left = size;

    while (left >= LONGEST_CHARACTER && stream->status == CLSPAI_OK &&
           (*pending += stream_read(stream, text->undecoded + *pending, sizeof text->undecoded - *pending)) > 0) {
        char *from = text->undecoded;

        iconv(text->decoder, &from, pending, &to, &left);
        if (from == text->undecoded && stream->status == CLSPAI_OK)
            stream->status =
                failure(stream->log, CLSPAI_ERROR_INPUT, "the file is %s %s character",
                        errno == EINVAL ? "truncated in a" : "damaged: it has an invalid", wide_encoding(stream));
        memmove(text->undecoded, from, *pending);
    }
    return size - left;
}

/* A CR before a line feed becomes a space, and one alone a line feed. */
static void replace_carriage_returns(struct span block)
{
    if (!memchr(block.begin, '\r', span_size(block)))
        return;
    for (char *at = block.begin; at < block.end - 1; at++) {
        char replacement = at[1] == '\n' ? ' ' : '\n';

        *at = *at == '\r' ? replacement : *at;
    }
    block.end[-1] = '\n';
}

/* Where the last whole line ends. A final CR may be half of a CRLF. */
static char *end_of_lines(struct span block)
{
    char *at = block.end > block.begin && block.end[-1] == '\r' ? block.end - 1 : block.end;

    while (at > block.begin && at[-1] != '\n' && at[-1] != '\r')
        at--;
    return at;
}

struct span text_next(struct text *text)
{
    char *buffer = text->buffers[text->turn];
    struct span block = {buffer, buffer + span_size(text->rest)};
    size_t left = TEXT_BLOCK_SIZE - span_size(block);
    bool is_last;

    text->turn = !text->turn;
    memcpy(buffer, text->rest.begin, span_size(text->rest));
    block.end += text->decoder ? decode(text, block.end, left) : stream_read(text->stream, block.end, left);
    is_last = span_size(block) + LONGEST_CHARACTER <= TEXT_BLOCK_SIZE && text->stream->status == CLSPAI_OK;
    text->rest = (struct span){end_of_lines(block), block.end};
    if (span_size(text->rest) > (is_last ? 0 : LONGEST_LINE + 1)) {
        text->rest.begin = text->rest.end;
        *block.end++ = '\n';
    } else {
        block.end = text->rest.begin;
    }
    replace_carriage_returns(block);
    return block;
}

int64_t text_count_lines(struct span lines)
{
    enum { RUN = 240 }; /* a count of one byte and a fixed length let the compiler use vector instructions */
    const char *at = lines.begin;
    int64_t count = 0;

    for (; lines.end - at >= RUN; at += RUN) {
        unsigned char in_run = 0;

        for (int k = 0; k < RUN; k++)
            in_run += at[k] == '\n';
        count += in_run;
    }
    for (; at < lines.end; at++)
        count += *at == '\n';
    return count;
}
