#include "io/text.h"

#include "base/memory.h"

#include <string.h>

/* By the byte order mark; without one, by the zero bytes that ASCII characters have in UTF-16. */
static void detect_encoding(struct text *text)
{
    const struct stream *stream = text->stream;
    const unsigned char *head = stream->head;
    bool has_two_units = stream->head_size >= 4;

    text->unit_size = 1;
    if (stream_shows(stream, 0, "\xff\xfe\0\0") || stream_shows(stream, 0, "\0\0\xfe\xff"))
        text->unit_size = 4;
    else if (stream_shows(stream, 0, "\xff\xfe") || stream_shows(stream, 0, "\xfe\xff") ||
             (has_two_units && head[0] && !head[1] && head[2] && !head[3]) ||
             (has_two_units && !head[0] && head[1] && !head[2] && head[3]))
        text->unit_size = 2;
    text->is_big_endian = head[0] == 0 || head[0] == 0xfe;
}

clspai_status text_open(struct stream *stream, struct text *text)
{
    clspai_status status = CLSPAI_OK;

    *text = (struct text){.stream = stream};
    detect_encoding(text);
    for (int k = 0; k < COUNT(text->buffers); k++)
        TRY(reallocate(stream->log, &text->buffers[k], TEXT_BLOCK_SIZE + 1));
    text->rest = (struct span){text->buffers[1], text->buffers[1]};
done:
    return status;
}

void text_close(struct text *text)
{
    free(text->buffers[0]);
    free(text->buffers[1]);
    *text = (struct text){0};
}

/* Outside comments only a byte order mark, a no-break space and a minus sign have a meaning beyond ASCII. */
static char narrow(uint32_t code)
{
    if (code == 0xfeff || code == 0xa0)
        return ' ';
    if (code == 0x2212)
        return '-';
    return (char)(code < 0x80 ? code : '?');
}

/* Gives fewer than `size` characters only where the stream ends. */
static size_t read_characters(struct text *text, char *characters, size_t size)
{
    size_t unit = (size_t)text->unit_size, count = 0;
    unsigned char bytes[1 << 14];

    if (unit == 1)
        return stream_read(text->stream, characters, size);
    for (size_t got = 1; got > 0 && count < size;) {
        got = stream_read(text->stream, bytes, MIN(sizeof bytes, (size - count) * unit));
        for (size_t at = 0; at + unit <= got; at += unit) {
            uint32_t code = 0;

            for (size_t k = 0; k < unit; k++)
                code = code << 8 | bytes[at + (text->is_big_endian ? k : unit - 1 - k)];
            characters[count++] = narrow(code);
        }
        if (got % unit && text->stream->status == CLSPAI_OK)
            text->stream->status =
                failure(text->stream->log, CLSPAI_ERROR_INPUT, "the file is truncated in the middle of a character");
    }
    return count;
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
    bool is_last;

    text->turn = !text->turn;
    memcpy(buffer, text->rest.begin, span_size(text->rest));
    block.end += read_characters(text, block.end, TEXT_BLOCK_SIZE - span_size(block));
    is_last = span_size(block) < TEXT_BLOCK_SIZE && text->stream->status == CLSPAI_OK;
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
