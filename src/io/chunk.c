#include "io/chunk.h"

#include "base/decimal.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct entry {
    int32_t index[2]; /* from 1 */
    double value[2];
};

struct parser {
    struct chunk *chunk;
    const struct header *header;
    int32_t limit[2];
    int values; /* on a line */
    int64_t line;
};

/* Records the chunk's fault, and is false. */
PRINTF_LIKE(2, 3) static bool refuse(const struct parser *parser, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(parser->chunk->cause, sizeof parser->chunk->cause, format, arguments);
    va_end(arguments);
    parser->chunk->fault_line = parser->line;
    return false;
}

static inline void note_line(const struct parser *parser, int64_t *first_line)
{
    if (*first_line == 0)
        *first_line = parser->line;
}

static inline char *skip_blanks(char *at)
{
    while (*at == ' ' || *at == '\t')
        at++;
    return at;
}

/* Reads digits until they end or pass INT32_MAX. The first eight are converted at once, as the bytes of one word. */
static inline char *parse_digits(char *at, const char *end, int64_t *out)
{
    const uint64_t ones = 0x0101010101010101;
    uint64_t word = 0;

    if (end - at >= 8 && is_digit(*at) && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
        uint64_t not_digits;
        int digits;

        memcpy(&word, at, sizeof word);
        word ^= '0' * ones;
        not_digits = (word | (word + (0x80 - 10) * ones)) & 0x80 * ones;
        digits = not_digits ? __builtin_ctzll(not_digits) / 8 : 8;
        word <<= 8 * (8 - digits);
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ff;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffff;
        word = (word * 10000 + (word >> 32)) & 0x00000000ffffffff;
        at += digits;
    }
    for (; is_digit(*at) && word <= INT32_MAX; at++)
        word = 10 * word + (uint64_t)(*at - '0');
    *out = (int64_t)word;
    return at;
}

/* The quick way, for a sound entry as programs write it. Returns the line's end, or NULL for any other line. */
static inline char *parse_common(const struct parser *parser, char *at, struct entry *entry)
{
    int64_t *point = &parser->chunk->first_lines.mark[MARK_POINT];
    char *line = at;

    for (int k = 0; k < parser->header->indices; k++) {
        int64_t index;

        at = parse_digits(skip_blanks(at), parser->chunk->lines.end, &index);
        if (index < 1 || index > parser->limit[k] || *at > ' ')
            return NULL;
        entry->index[k] = (int32_t)index;
    }
    for (int k = 0; k < parser->values; k++) {
        const char *end;

        at = skip_blanks(at);
        end = decimal_parse(at, parser->chunk->lines.end, &entry->value[k]);
        if (!end || *end > ' ' || !isfinite(entry->value[k]))
            return NULL;
        at += end - at;
    }
    if (*(at = skip_blanks(at)) != '\n')
        return NULL;
    if (*point == 0 && memchr(line, '.', at - line))
        *point = parser->line;
    return at;
}

static bool parse_index(const struct parser *parser, struct span field, int k, int32_t *out)
{
    const char *name = k == 0 ? "row" : "column";
    char quote[QUOTE_SIZE];
    double index;
    int shift = parser->header->is_zero_based;
    const char *cause = field_whole(field, parser->limit[k], &index);

    if (cause)
        return refuse(parser, "the %s index \"%s\" %s", name, span_quote(field, quote), cause);
    if (index + shift < 1 || index + shift > parser->limit[k])
        return refuse(parser, "the %s index %s is out of range %d to %d%s", name, span_quote(field, quote), 1 - shift,
                      parser->limit[k] - shift,
                      index == 0 ? ": the file looks zero-based, but Matrix Market counts from 1" : "");
    *out = (int32_t)index + shift;
    return true;
}

static bool refuse_count(const struct parser *parser, struct span content, int count)
{
    static const char *const indices[] = {"", "index", "row, column"};
    static const char *const values[] = {"", "value", "real part, imaginary part"};
    int expected = parser->header->indices + parser->values;
    char quote[QUOTE_SIZE];

    return refuse(parser, "expected %lld %s (%s%s%s) but found %d in \"%s\"%s", COUNTED(expected, "field", "fields"),
                  indices[parser->header->indices], parser->header->indices && parser->values ? ", " : "",
                  values[parser->values], count, span_quote(content, quote),
                  count > expected && memchr(content.begin, ',', span_size(content))
                      ? "; commas are ambiguous if they both separate fields and mark decimals"
                      : "");
}

/* The careful way, for the content of any line. */
static bool parse_any(const struct parser *parser, struct span content, struct entry *entry)
{
    struct span fields[MOST_FIELDS];
    int indices = parser->header->indices, count = fields_split(content, indices + parser->values, fields);
    char quote[QUOTE_SIZE];

    if (count != indices + parser->values)
        return refuse_count(parser, content, count);
    for (int k = 0; k < indices; k++)
        if (!parse_index(parser, fields[k], k, &entry->index[k]))
            return false;
    for (int k = 0; k < parser->values; k++) {
        enum mark mark;
        const char *cause = field_real(fields[indices + k], &entry->value[k], &mark);

        if (cause)
            return refuse(parser, "the value \"%s\" %s", span_quote(fields[indices + k], quote), cause);
        note_line(parser, &parser->chunk->first_lines.mark[mark]);
    }
    return true;
}

/* Whether the entry fits what the banner and the size line say. */
static inline bool admit(const struct parser *parser, const struct entry *entry)
{
    const struct header *header = parser->header;
    struct chunk *chunk = parser->chunk;
    const char *cause;

    if (chunk->count == chunk->capacity)
        return refuse(parser, "more entries than the %" PRId64 " that the size line declares", header->most_entries);
    if (header->notes.field == FIELD_INTEGER && entry->value[0] != floor(entry->value[0]))
        return refuse(parser, "the value has a fraction, but the banner says integer");
    if (header->symmetry == SYMMETRY_GENERAL || header->indices == 0)
        return true;
    if (entry->index[0] != entry->index[1])
        note_line(parser, entry->index[0] > entry->index[1] ? &chunk->first_lines.lower : &chunk->first_lines.upper);
    else if ((cause = diagonal_fault(header->symmetry, entry->value[0], entry->value[1])))
        return refuse(parser, "%s", cause);
    return true;
}

const char *diagonal_fault(enum symmetry symmetry, double real, double imaginary)
{
    if (symmetry == SYMMETRY_SKEW && (real != 0 || imaginary != 0))
        return "a skew-symmetric matrix has a zero diagonal, but this diagonal entry is not zero";
    if (symmetry == SYMMETRY_HERMITIAN && fabs(imaginary) > 64 * DBL_EPSILON * fabs(real))
        return "a Hermitian matrix has a real diagonal, but this diagonal entry has an imaginary part";
    return NULL;
}

static inline void store(const struct triplets *triplets, int64_t k, const struct entry *entry)
{
    triplets->row[k] = entry->index[0] - 1;
    triplets->column[k] = entry->index[1] - 1;
    triplets->value[triplets->is_complex ? 2 * k : k] = entry->value[0];
    if (triplets->is_complex)
        triplets->value[2 * k + 1] = entry->value[1];
}

void chunk_parse(struct chunk *chunk, const struct header *header, const struct triplets *triplets)
{
    static const int values[] = {[FIELD_REAL] = 1, [FIELD_COMPLEX] = 2, [FIELD_INTEGER] = 1, [FIELD_PATTERN] = 0};
    /* A copy, since neighbouring chunks share cache lines. */
    struct chunk own = {chunk->lines, chunk->first_line, chunk->offset, .capacity = chunk->capacity};
    struct parser parser = {&own, header, {header->rows, header->cols}, values[header->notes.field], own.first_line};
    struct entry entry = {{1, 1}, {1, 0}};

    own.leading = own.trailing = (int64_t)span_size(own.lines);
    for (struct span line = own.lines; line.begin < own.lines.end; line.begin = line.end + 1, parser.line++) {
        char *common_end;

        if (*(line.end = line.begin) == '\n')
            continue;
        common_end = header->is_zero_based ? NULL : parse_common(&parser, line.begin, &entry);
        line.end = common_end ? common_end : memchr(line.begin, '\n', own.lines.end - line.begin);
        if (line_is_too_long(line)) {
            refuse(&parser, LONG_LINE_CAUSE);
            break;
        }
        if (!common_end) {
            struct span content = line_content(line_trim(line));

            if (span_size(content) == 0)
                continue;
            if (!parse_any(&parser, content, &entry))
                break;
        }
        if (!admit(&parser, &entry))
            break;
        if (own.count == 0)
            own.leading = line.begin - own.lines.begin;
        own.trailing = own.lines.end - (line.end + 1);
        store(triplets, own.offset + own.count++, &entry);
    }
    *chunk = own;
}
