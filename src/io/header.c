#include "io/header.h"

#include "io/fields.h"
#include "io/foreign.h"

#include <math.h>
#include <string.h>

enum { LONGEST_TITLE = 1000 /* lines */, MOST_SPARE_ROWS = 1 << 24 };

#define EXAMPLE_BANNER "\"%%MatrixMarket matrix coordinate real general\""

struct word {
    const char *text;
    int meaning;
};

/* The next line that is not blank, trimmed. Its `begin` is NULL at the end of the text. */
static clspai_status next_line(struct log *log, struct cursor *cursor, struct span *line)
{
    do {
        if (span_size(cursor->block) == 0)
            cursor->block = text_next(&cursor->text);
        if (span_size(cursor->block) == 0) {
            clspai_status status = cursor->text.stream->status;

            *line = (struct span){0};
            return status == CLSPAI_OK ? status : locate(log, cursor->line + 1, status);
        }
        *line = (struct span){cursor->block.begin, cursor->block.begin};
        if (*line->end != '\n')
            line->end = memchr(line->begin, '\n', span_size(cursor->block));
        cursor->block.begin = line->end + 1;
        cursor->line++;
        if (line_is_too_long(*line))
            return fault_at(log, cursor->line, LONG_LINE_CAUSE);
        if ((cursor->gap += (int64_t)span_size(*line) + 1) > LONGEST_GAP)
            return fault_at(log, cursor->line, LONG_GAP_CAUSE);
    } while (span_size(*line) == 0 || span_size(*line = line_trim(*line)) == 0);
    return CLSPAI_OK;
}

/* A spreadsheet may have put separators and quotes between the words of a banner. */
static bool separates_words(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
}

static struct span next_word(struct span *rest)
{
    struct span word;

    while (rest->begin < rest->end && separates_words(*rest->begin))
        rest->begin++;
    word.begin = rest->begin;
    while (rest->begin < rest->end && !separates_words(*rest->begin))
        rest->begin++;
    word.end = rest->begin;
    return word;
}

static bool is_banner(struct span line)
{
    struct span word = next_word(&line);

    return span_size(word) >= strlen("%matrixmarket") &&
           (span_is(word, "%%matrixmarket") || span_is(word, "%matrixmarket"));
}

static const struct word *find_word(const struct word *words, struct span word)
{
    while (words->text && !span_is(word, words->text))
        words++;
    return words->text ? words : NULL;
}

static clspai_status take_word(struct log *log, struct span *rest, const char *role, const char *choices,
                               const struct word *words, int *out)
{
    struct span word = next_word(rest);
    const struct word *found = find_word(words, word);
    char quote[QUOTE_SIZE];

    if (found) {
        *out = found->meaning;
        return CLSPAI_OK;
    }
    if (span_size(word) == 0)
        return failure(log, CLSPAI_ERROR_INPUT, "the banner ends before its %s (%s)", role, choices);
    return failure(log, CLSPAI_ERROR_INPUT, "the banner's %s is \"%s\", but must be %s", role, span_quote(word, quote),
                   choices);
}

/* Sets *dimensions to 2 for a matrix and 1 for a vector. */
static clspai_status parse_banner(struct log *log, struct span rest, struct header *header, int *dimensions)
{
    static const struct word objects[] = {{"matrix", 2}, {"vector", 1}, {0}};
    static const struct word formats[] = {{"coordinate", true}, {"array", false}, {0}};
    static const struct word fields[] = {{"real", FIELD_REAL},
                                         {"double", FIELD_REAL},
                                         {"complex", FIELD_COMPLEX},
                                         {"integer", FIELD_INTEGER},
                                         {"unsigned-integer", FIELD_INTEGER},
                                         {"pattern", FIELD_PATTERN},
                                         {0}};
    static const struct word symmetries[] = {{"general", SYMMETRY_GENERAL},
                                             {"symmetric", SYMMETRY_SYMMETRIC},
                                             {"skew-symmetric", SYMMETRY_SKEW},
                                             {"hermitian", SYMMETRY_HERMITIAN},
                                             {0}};
    int is_coordinate, field, symmetry;
    char quote[QUOTE_SIZE];
    clspai_status status;

    next_word(&rest);
    TRY(take_word(log, &rest, "object", "matrix or vector", objects, dimensions));
    TRY(take_word(log, &rest, "format", "coordinate or array", formats, &is_coordinate));
    TRY(take_word(log, &rest, "field", "real, integer, complex or pattern", fields, &field));
    TRY(take_word(log, &rest, "symmetry", "general, symmetric, skew-symmetric or hermitian", symmetries, &symmetry));
    /* Any further words are a remark, unless they put the banner in doubt. */
    rest = line_content(rest);
    for (struct span word; span_size(word = next_word(&rest)) > 0;)
        if (find_word(fields, word) || find_word(symmetries, word))
            FAIL(log, CLSPAI_ERROR_INPUT, "the banner has a second field or symmetry, \"%s\"", span_quote(word, quote));
    if (*dimensions == 1 && symmetry != SYMMETRY_GENERAL)
        FAIL(log, CLSPAI_ERROR_INPUT, "a vector has no symmetry: its banner must say general");
    if (field == FIELD_PATTERN && (!is_coordinate || symmetry == SYMMETRY_SKEW))
        FAIL(log, CLSPAI_ERROR_INPUT, "a pattern has no values, so it can be neither an array nor skew-symmetric");
    header->indices = is_coordinate ? *dimensions : 0;
    header->notes.field = (enum field)field;
    header->symmetry = (enum symmetry)symmetry;
done:
    return status;
}

static bool line_begins(struct span line, const char *text)
{
    return span_size(line) >= strlen(text) && memcmp(line.begin, text, strlen(text)) == 0;
}

static clspai_status note_comment(struct log *log, struct span line, struct market_notes *notes)
{
    if (line_begins(line, MARKET_FACTOR) || line_begins(line, MARKET_NEGATIVE_FACTOR)) {
        notes->is_factor = true;
        notes->is_negative = line_begins(line, MARKET_NEGATIVE_FACTOR);
    } else if (line_begins(line, MARKET_SETTINGS "--")) {
        line.begin += strlen(MARKET_SETTINGS);
        if (span_size(line) >= sizeof notes->settings)
            return failure(log, CLSPAI_ERROR_INPUT, "the settings are longer than any that clspai writes");
        memcpy(notes->settings, line.begin, span_size(line));
        notes->settings[span_size(line)] = '\0';
    }
    return CLSPAI_OK;
}

/* Reads the rows, the columns and the entries, as far as this kind of file states them. */
static clspai_status parse_sizes(struct log *log, struct span content, int dimensions, bool has_count, double sizes[3])
{
    static const char *const names[] = {"rows", "columns", "entries"};
    static const char *const forms[2][2] = {{"rows", "rows and entries"},
                                            {"rows and columns", "rows, columns and entries"}};
    struct span fields[MOST_FIELDS];
    int expected = dimensions + has_count;
    char quote[QUOTE_SIZE];

    if (fields_split(content, expected, fields) != expected)
        return failure(log, CLSPAI_ERROR_INPUT, "the size line must give the %s, but is \"%s\"",
                       forms[dimensions - 1][has_count], span_quote(content, quote));
    for (int k = 0; k < expected; k++) {
        int which = k < dimensions ? k : 2;
        const char *cause = field_whole(fields[k], INFINITY, &sizes[which]);

        if (!cause && sizes[which] < 0)
            cause = "is negative";
        if (!cause && sizes[which] > INT32_MAX)
            cause = "is more than the limit of 2147483647 (2^31 - 1)";
        if (cause)
            return failure(log, CLSPAI_ERROR_INPUT, "the number of %s in the size line, \"%s\", %s", names[which],
                           span_quote(fields[k], quote), cause);
    }
    return CLSPAI_OK;
}

static clspai_status parse_size_line(struct log *log, struct span content, int dimensions, struct header *header)
{
    double sizes[3] = {0, 1, 0};
    bool is_mirrored = header->symmetry != SYMMETRY_GENERAL;
    int64_t rows, cols, most;
    clspai_status status;

    TRY(parse_sizes(log, content, dimensions, header->indices > 0, sizes));
    rows = header->rows = (int32_t)sizes[0];
    cols = header->cols = (int32_t)sizes[1];
    if (is_mirrored && rows != cols)
        FAIL(log, CLSPAI_ERROR_INPUT, "a matrix with a symmetry must be square, but this one is %d x %d", header->rows,
             header->cols);
    if (header->indices > 0) {
        header->entries = (int64_t)sizes[2];
        most = header->entries * (is_mirrored ? 2 : 1);
    } else {
        most = rows * cols - (header->symmetry == SYMMETRY_SKEW ? rows : 0);
        header->entries = is_mirrored ? rows * (rows + (header->symmetry == SYMMETRY_SKEW ? -1 : 1)) / 2 : most;
        if (most > INT32_MAX)
            FAIL(log, CLSPAI_ERROR_INPUT, "a %d x %d array has more than the limit of %d (2^31 - 1) entries",
                 header->rows, header->cols, INT32_MAX);
    }
    if (header->entries > 0 && rows * cols == 0)
        FAIL(log, CLSPAI_ERROR_INPUT, "a %d x %d matrix has no room for entries", header->rows, header->cols);
    TRY(header_check_spare_rows(log, header, most));
done:
    return status;
}

clspai_status header_check_spare_rows(struct log *log, const struct header *header, int64_t entries)
{
    if (MAX(header->rows, header->cols) - entries <= MOST_SPARE_ROWS)
        return CLSPAI_OK;
    return failure(log, CLSPAI_ERROR_INPUT,
                   "the size is %d x %d with at most %lld %s, past the limit of %d (2^24) more rows or "
                   "columns than entries",
                   header->rows, header->cols, COUNTED(entries, "entry", "entries"), MOST_SPARE_ROWS);
}

/* Whether a line is meant as a number, though it may be a faulty one. Any other is a heading. */
static bool begins_column(struct span content)
{
    struct span word = next_word(&content);

    return (span_size(word) > 0 && strchr("0123456789+-.", *word.begin)) || span_is(word, "nan") ||
           span_is(word, "na") || span_is(word, "inf") || span_is(word, "infinity");
}

/* Whether the rest of the current block has a banner near its start, which makes the lines before it a title. */
static bool banner_follows(struct span block)
{
    for (int k = 0; k < LONGEST_TITLE && block.begin < block.end; k++) {
        struct span line = {block.begin, memchr(block.begin, '\n', span_size(block))};

        if (is_banner(line))
            return true;
        block.begin = line.end + 1;
    }
    return false;
}

/* Leaves *line at the banner; or sets `is_plain` and leaves the cursor before the first number. */
static clspai_status find_banner(struct log *log, struct cursor *cursor, bool allows_plain, struct header *header,
                                 struct span *line)
{
    const char *foreign = foreign_format(cursor->text.stream);
    char first[QUOTE_SIZE] = "";
    int64_t first_line = 0;
    clspai_status status = CLSPAI_OK;

    if (foreign)
        TRY(fault_at(log, 1, "this is not Matrix Market but %s", foreign));
    for (int title = 0; title < LONGEST_TITLE;) {
        TRY(next_line(log, cursor, line));
        if (!line->begin)
            break;
        if (is_banner(*line))
            goto done;
        if (first_line == 0) {
            first_line = cursor->line;
            span_quote(*line, first);
        }
        /* What follows a mistyped banner is no plain column. */
        allows_plain &= !line_begins(*line, "%%");
        if (span_size(line_content(*line)) == 0)
            continue;
        title++;
        if (allows_plain && begins_column(line_content(*line))) {
            if ((header->is_plain = !banner_follows(cursor->block))) {
                cursor->block.begin = line->begin;
                cursor->line--;
                goto done;
            }
            allows_plain = false;
        }
    }
    if (first_line == 0)
        TRY(fault_at(log, 1, "the file is empty"));
    TRY(fault_at(log, first_line, "no Matrix Market banner such as %s%s: the file begins with \"%s\"", EXAMPLE_BANNER,
                 allows_plain ? ", and no column of numbers" : "", first));
done:
    return status;
}

clspai_status header_read(struct log *log, struct cursor *cursor, bool allows_plain, struct header *out)
{
    struct span line = {0};
    int dimensions = 0;
    clspai_status status;

    *out = (struct header){.cols = 1, .entries = INT32_MAX};
    TRY(find_banner(log, cursor, allows_plain, out, &line));
    if (out->is_plain)
        goto done;
    out->has_banner = true;
    status = parse_banner(log, line, out, &dimensions);
    while (status == CLSPAI_OK && out->size_line == 0) {
        TRY(next_line(log, cursor, &line));
        if (!line.begin) {
            status = failure(log, CLSPAI_ERROR_INPUT, "the file ends before its size line");
        } else if (span_size(line_content(line)) == 0) {
            status = note_comment(log, line, &out->notes);
        } else {
            status = parse_size_line(log, line_content(line), dimensions, out);
            out->size_line = cursor->line;
        }
    }
    if (status != CLSPAI_OK)
        status = locate(log, cursor->line, status);
done:
    return status;
}
