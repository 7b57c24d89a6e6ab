#include "io/header.h"

#include "io/dialect.h"
#include "io/fields.h"
#include "io/foreign.h"
#include "io/grid.h"
#include "io/kept_scaling.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_SPARE_ROWS = 1 << 24 };

struct word {
    const char *text;
    int meaning;
};

/* What a banner says that the header does not keep. */
struct banner {
    int dimensions; /* 2 for a matrix, 1 for a vector */
    bool has_field;
};

void market_remark(struct market_notes *notes, const char *format, ...)
{
    char clause[MARKET_REMARK_SIZE];
    size_t used = strlen(notes->remark);
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(clause, sizeof clause, format, arguments);
    va_end(arguments);
    if (snprintf(notes->remark + used, sizeof notes->remark - used, "%s%s", used ? "; " : "", clause) < 0)
        notes->remark[used] = '\0';
}

clspai_status market_check_rows(struct log *log, int64_t rows, int64_t cols, int64_t expected)
{
    if (expected == 0 || rows == expected)
        return CLSPAI_OK;
    return failure(log, CLSPAI_ERROR_INPUT, "it has %lld %s, but the matrix has %lld %s%s",
                   COUNTED(rows, cols == 1 ? "value" : "row", cols == 1 ? "values" : "rows"),
                   COUNTED(expected, "row", "rows"),
                   cols == expected ? "; transpose it, so that each vector is a column" : "");
}

clspai_status cursor_next_line(struct log *log, struct cursor *cursor, struct span *line)
{
    do {
        if (span_size(cursor->block) == 0)
            cursor->block = text_next(&cursor->text);
        if (span_size(cursor->block) == 0) {
            clspai_status status = cursor->text.stream->status;

            *line = (struct span){0};
            return status == CLSPAI_OK ? status : locate(log, cursor->line + 1, status);
        }
        *line = line_next(&cursor->block);
        cursor->line++;
        if (line_is_too_long(*line))
            return fault_at(log, cursor->line, LONG_LINE_CAUSE);
        if ((cursor->gap += (int64_t)span_size(*line) + 1) > LONGEST_GAP)
            return fault_at(log, cursor->line, LONG_GAP_CAUSE);
    } while (span_size(*line) == 0 || span_size(*line = line_trim(*line)) == 0);
    return CLSPAI_OK;
}

static bool is_banner(struct span line)
{
    struct span word = word_next(&line);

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
    struct span word = word_next(rest);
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

static clspai_status parse_banner(struct log *log, struct span rest, struct header *header, struct banner *banner)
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
    int is_coordinate, field = FIELD_REAL, symmetry, *dimensions = &banner->dimensions;
    struct span ahead;
    char quote[QUOTE_SIZE];
    clspai_status status;

    word_next(&rest);
    TRY(take_word(log, &rest, "object", "matrix or vector", objects, dimensions));
    TRY(take_word(log, &rest, "format", "coordinate or array", formats, &is_coordinate));
    ahead = rest;
    if ((banner->has_field = !find_word(symmetries, word_next(&ahead))))
        TRY(take_word(log, &rest, "field", "real, integer, complex or pattern", fields, &field));
    TRY(take_word(log, &rest, "symmetry", "general, symmetric, skew-symmetric or hermitian", symmetries, &symmetry));
    /* Any further words are a remark, unless they put the banner in doubt. */
    rest = line_content(rest);
    for (struct span word; span_size(word = word_next(&rest)) > 0;)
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

static clspai_status note_comment(struct log *log, struct span line, struct header *header)
{
    struct market_notes *notes = &header->notes;

    if (line_begins(line, MARKET_FACTOR) || line_begins(line, MARKET_NEGATIVE_FACTOR)) {
        notes->is_factor = true;
        notes->is_negative = line_begins(line, MARKET_NEGATIVE_FACTOR);
    } else if (line_begins(line, MARKET_PARTS)) {
        double count;

        line.begin += strlen(MARKET_PARTS);
        if (field_whole(line, 0, &count) || count < 1 || count > MARKET_MOST_PARTS)
            return failure(log, CLSPAI_ERROR_INPUT, "the number of parts must be from 1 to %d", MARKET_MOST_PARTS);
        notes->parts = (int)count;
    } else if (line_begins(line, MARKET_SETTINGS "--")) {
        line.begin += strlen(MARKET_SETTINGS);
        if (span_size(line) >= sizeof notes->settings)
            return failure(log, CLSPAI_ERROR_INPUT, "the settings are longer than any that clspai writes");
        memcpy(notes->settings, line.begin, span_size(line));
        notes->settings[span_size(line)] = '\0';
    }
    return dialect_note_amgx(log, line, header);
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

/* The fields of the first entry in a block; 0 if it has none. */
static int count_first_fields(struct span block, int expected)
{
    struct span fields[MOST_FIELDS];

    while (span_size(block) > 0) {
        struct span content = line_content(line_trim(line_next(&block)));

        if (span_size(content) > 0)
            return fields_split(content, expected, fields);
    }
    return 0;
}

/* Where the banner names no field, the first entry shows it. */
static void infer_field(struct span block, struct header *header)
{
    int values = count_first_fields(block, header->indices + 1) - header->indices;

    if (values == 2 || (values == 0 && header->indices > 0 && header->symmetry != SYMMETRY_SKEW))
        header->notes.field = values == 2 ? FIELD_COMPLEX : FIELD_PATTERN;
    market_remark(&header->notes, "the banner names no field, so it is read as %s", field_name(header->notes.field));
}

/* Programs that write a vector by hand get the format in the banner wrong, or the size line: it may lack the columns,
 * or count the entries of an array. The first entry shows an array. Returns the sizes before that count. */
static int infer_array(struct span content, struct span block, bool is_table, struct header *header, bool *has_count)
{
    struct span fields[MOST_FIELDS];
    int values = header->notes.field == FIELD_COMPLEX ? 2 : 1, count = fields_split(content, 2, fields);
    double size[3] = {0, 1, 0};

    for (int k = 0; k < MIN(count, 3); k++)
        if (field_whole(fields[k], INFINITY, &size[k]))
            return 2;
    if (count > 3 || (count == 2 && header->indices == 0) || (count == 3 && size[2] != size[0] * size[1]) ||
        (size[0] != 1 && size[1] != 1 && !is_table) || header->symmetry != SYMMETRY_GENERAL ||
        header->notes.field == FIELD_PATTERN || count_first_fields(block, values) != values)
        return 2;
    market_remark(&header->notes, "%s, so it is read as a %.0f x %.0f array",
                  header->indices ? "the banner says coordinate, but the entries have no indices"
                  : count == 1    ? "the size line gives no columns"
                                  : "the size line has a third number",
                  size[0], size[1]);
    header->indices = 0;
    *has_count = count == 3;
    return MIN(count, 2);
}

static clspai_status parse_size_line(struct log *log, struct span content, struct span block, struct banner banner,
                                     bool is_table, struct header *header)
{
    double sizes[3] = {0, 1, 0};
    bool has_count = header->indices > 0;
    bool is_mirrored = header->symmetry != SYMMETRY_GENERAL;
    int64_t rows, cols, most;
    clspai_status status;

    if (banner.dimensions == 2)
        banner.dimensions = infer_array(content, block, is_table, header, &has_count);
    if (!banner.has_field)
        infer_field(block, header);
    TRY(parse_sizes(log, content, banner.dimensions, has_count, sizes));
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
    header->most_entries = header->indices > 0 ? header->entries : MIN(rows * cols, INT32_MAX);
    if (header->entries > 0 && rows * cols == 0)
        FAIL(log, CLSPAI_ERROR_INPUT, "a %d x %d matrix has no room for entries", header->rows, header->cols);
    TRY(header_check_spare_rows(log, header->rows, header->cols, most));
done:
    return status;
}

clspai_status header_check_spare_rows(struct log *log, int32_t rows, int32_t cols, int64_t entries)
{
    if (MAX(rows, cols) - entries <= MOST_SPARE_ROWS)
        return CLSPAI_OK;
    return failure(log, CLSPAI_ERROR_INPUT,
                   "the size is %d x %d with at most %lld %s, past the limit of %d (2^24) more rows or "
                   "columns than entries",
                   rows, cols, COUNTED(entries, "entry", "entries"), MOST_SPARE_ROWS);
}

/* Whether a block has a banner near its start, which makes the lines before it a title. */
static bool banner_follows(struct span block)
{
    for (int k = 0; k < LONGEST_TITLE && span_size(block) > 0; k++)
        if (is_banner(line_trim(line_next(&block))))
            return true;
    return false;
}

/* Leaves *line at the banner. */
static clspai_status find_banner(struct log *log, struct cursor *cursor, bool is_table, struct span *line)
{
    char first[QUOTE_SIZE] = "";
    int64_t first_line = 0;
    clspai_status status = CLSPAI_OK;

    for (int title = 0; title<LONGEST_TITLE; title += span_size(line_content(*line))> 0) {
        TRY(cursor_next_line(log, cursor, line));
        if (!line->begin)
            break;
        if (is_banner(*line))
            goto done;
        if (first_line == 0) {
            first_line = cursor->line;
            span_quote(*line, first);
        }
    }
    if (first_line == 0)
        TRY(fault_at(log, 1, "the file is empty"));
    TRY(fault_at(log, first_line, "no Matrix Market banner such as %s%s: the file begins with \"%s\"", EXAMPLE_BANNER,
                 is_table ? ", and no column of numbers" : "", first));
done:
    return status;
}

clspai_status header_read(struct log *log, struct cursor *cursor, bool is_table, struct header *out)
{
    const char *foreign = foreign_format(cursor->text.stream);
    struct span line = {0};
    struct banner banner = {0};
    clspai_status status = CLSPAI_OK;

    *out = (struct header){0};
    if (foreign)
        TRY(fault_at(log, 1, "this is not Matrix Market but %s", foreign));
    cursor->block = text_next(&cursor->text);
    if ((out->is_plain = !banner_follows(cursor->block) && grid_begins(cursor->block, &out->has_triplets)))
        goto done;
    TRY(find_banner(log, cursor, is_table, &line));
    out->has_banner = true;
    status = parse_banner(log, line, out, &banner);
    while (status == CLSPAI_OK && out->size_line == 0) {
        TRY(cursor_next_line(log, cursor, &line));
        if (!line.begin) {
            status = failure(log, CLSPAI_ERROR_INPUT, "the file ends before its size line");
        } else if (line_begins(line, MARKET_SCALING)) {
            line.begin += strlen(MARKET_SCALING);
            status = kept_scaling_add(log, line, &out->scaled_rows, &out->scaling);
            cursor->gap = 0;
        } else if (span_size(line_content(line)) == 0) {
            status = note_comment(log, line, out);
        } else {
            status = parse_size_line(log, line_content(line), cursor->block, banner, is_table, out);
            out->size_line = cursor->line;
            if (status == CLSPAI_OK)
                status = kept_scaling_check(log, &out->scaling, out->scaled_rows, out->rows);
        }
    }
    if (status != CLSPAI_OK)
        status = locate(log, cursor->line, status);
done:
    return status;
}
