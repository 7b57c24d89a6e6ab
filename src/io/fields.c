#include "io/fields.h"

#include "base/decimal.h"

#include <math.h>
#include <string.h>

enum { LONGEST_NUMBER = 1200 }; /* the exact decimal form of any double is shorter */

/* DOS ends a text file with Ctrl-Z. */
static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '\x1a';
}

static bool is_comment_sign(char c)
{
    return c == '%' || c == '#';
}

bool span_begins(struct span span, const char *word)
{
    for (const char *at = span.begin; *word; at++, word++)
        if (at == span.end || to_lower(*at) != *word)
            return false;
    return true;
}

static void replace_unicode(struct span line)
{
    static const struct {
        const char *bytes;
        char ascii;
    } signs[] = {{"\xef\xbb\xbf", ' '}, {"\xc2\xa0", ' '}, {"\xe2\x88\x92", '-'}};
    char *to = line.begin;

    while (line.begin < line.end) {
        char c = *line.begin;
        size_t size = 1;

        for (int k = 0; (c & 0x80) && k < COUNT(signs); k++)
            if (span_begins(line, signs[k].bytes)) {
                c = signs[k].ascii;
                size = strlen(signs[k].bytes);
            }
        *to++ = c;
        line.begin += size;
    }
    while (to < line.end)
        *to++ = ' ';
}

static struct span without_blanks(struct span span)
{
    while (span.begin < span.end && is_blank(*span.begin))
        span.begin++;
    while (span.end > span.begin && is_blank(span.end[-1]))
        span.end--;
    return span;
}

static struct span without_empty_cells(struct span line)
{
    for (line = without_blanks(line); line.begin < line.end; line = without_blanks(line))
        if (line.end[-1] == ',' || line.end[-1] == ';')
            line.end--;
        else if (span_size(line) >= 2 && line.end[-1] == '"' && line.end[-2] == '"')
            line.end -= 2;
        else
            break;
    return line;
}

struct span line_trim(struct span line)
{
    replace_unicode(line);
    line = without_empty_cells(line);
    if (span_size(line) >= 2 && line.begin[0] == '"' && is_comment_sign(line.begin[1]))
        line.begin++;
    return line;
}

struct span line_content(struct span line)
{
    for (char *at = line.begin; at < line.end; at++)
        if (is_comment_sign(*at) && (at == line.begin || is_blank(at[-1])))
            return without_empty_cells((struct span){line.begin, at});
    return line;
}

static struct span without_quotes(struct span field)
{
    if (span_size(field) >= 2 && field.begin[0] == '"' && field.end[-1] == '"')
        return without_blanks((struct span){field.begin + 1, field.end - 1});
    return field;
}

struct span cell_next(struct span *rest, char separator)
{
    struct span cell = {rest->begin, rest->begin};

    for (bool is_quoted = false; cell.end < rest->end; cell.end++) {
        is_quoted ^= *cell.end == '"';
        if (!is_quoted && (separator == ' ' ? is_blank(*cell.end) : *cell.end == separator))
            break;
    }
    *rest = without_blanks((struct span){cell.end + (cell.end < rest->end), rest->end});
    return without_quotes(without_blanks(cell));
}

static bool separates_words(char c)
{
    return c == ' ' || c == '\t' || c == ',' || c == ';' || c == '"';
}

struct span word_next(struct span *rest)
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

/* Sets *has_blank if a blank is left within a field. */
static int split_at(struct span rest, char separator, struct span fields[MOST_FIELDS], bool *has_blank)
{
    int count = 0;

    for (*has_blank = false; rest.begin < rest.end; count++) {
        struct span field = cell_next(&rest, separator);

        *has_blank |= span_has(field, ' ') || span_has(field, '\t');
        if (count < MOST_FIELDS)
            fields[count] = field;
    }
    return count;
}

int fields_split(struct span content, int expected, struct span fields[MOST_FIELDS])
{
    bool has_blank;

    if (span_has(content, ';'))
        return split_at(content, ';', fields, &has_blank);
    if (expected > 1 && span_has(content, ',')) {
        int count = split_at(content, ',', fields, &has_blank);

        if (!has_blank)
            return count;
    }
    return split_at(content, ' ', fields, &has_blank);
}

static bool is_three_digits(const char *at, const char *end)
{
    return end - at == 3 && is_digit(at[0]) && is_digit(at[1]) && is_digit(at[2]);
}

/* Whether `separator` could mark thousands in this number: 1 to 3 digits, not from 0, before it and 3 after it. */
static bool could_be_thousands(struct span field, char separator)
{
    const char *digits = field.begin + (*field.begin == '-' || *field.begin == '+');
    const char *at = memchr(field.begin, separator, span_size(field));

    return at && at - digits >= 1 && at - digits <= 3 && *digits != '0' && is_three_digits(at + 1, field.end);
}

/* Copies a number in the spelling of C, and returns where the copy ends. It may grow by one character. */
static char *respell(struct span field, char *to)
{
    if (span_size(field) > 1 && field.begin[0] == '+' && field.begin[1] != '-')
        field.begin++;
    for (const char *at = field.begin; at < field.end; at++) {
        /* Fortran drops the letter from an exponent of three digits: 1.5-100. */
        if ((*at == '+' || *at == '-') && at > field.begin && is_digit(at[-1]) && is_three_digits(at + 1, field.end) &&
            span_has(field, '.'))
            *to++ = 'e';
        if (*at == ',')
            *to++ = '.';
        else if (*at == 'd' || *at == 'D')
            *to++ = 'e';
        else
            *to++ = *at;
    }
    return to;
}

const char *field_real(struct span field, double *out, enum mark *mark)
{
    char text[LONGEST_NUMBER + 1], *end;

    if (span_size(field) == 0)
        return "is an empty field";
    if (span_size(field) > LONGEST_NUMBER)
        return "is too long for a number";
    end = respell(field, text);
    if (decimal_parse_rounded(text, end, out) != end)
        return "is not a number";
    if (isnan(*out))
        return "is NaN, and values must be finite";
    if (isinf(*out))
        return is_digit(end[-1]) ? "overflows double precision to infinity" : "is infinite, and values must be finite";
    if (span_has(field, ','))
        *mark = could_be_thousands(field, ',') ? MARK_DOUBTFUL_COMMA : MARK_COMMA;
    else
        *mark = span_has(field, '.') ? MARK_POINT : MARK_NONE;
    return NULL;
}

bool field_complex(struct span field, double out[2])
{
    bool is_enclosed = span_size(field) >= 2 && field.begin[0] == '(' && field.end[-1] == ')';
    struct span real = {field.begin + is_enclosed, field.end - is_enclosed}, imaginary = real;
    enum mark marks[2] = {MARK_NONE, MARK_NONE};

    if (is_enclosed && span_has(real, ',')) {
        real.end = memchr(real.begin, ',', span_size(real));
        imaginary.begin = real.end + 1;
    } else if (span_size(real) >= 2 && (real.end[-1] == 'i' || real.end[-1] == 'j')) {
        real.end = --imaginary.end - 1;
        while (real.end > real.begin && !((*real.end == '+' || *real.end == '-') && to_lower(real.end[-1]) != 'e'))
            real.end--;
        imaginary.begin = real.end;
        /* NumPy once wrote 1+-2j. */
        real.end -= span_size(real) > 1 && real.end[-1] == '+' && *real.end == '-';
    } else {
        return false;
    }
    out[0] = 0;
    return (real.end == imaginary.begin && span_size(real) == 0 ? true : !field_real(real, &out[0], &marks[0])) &&
           !field_real(imaginary, &out[1], &marks[1]) && MAX(marks[0], marks[1]) < MARK_COMMA;
}

const char *field_whole(struct span field, double limit, double *out)
{
    enum mark mark;

    if (field_real(field, out, &mark) || *out != floor(*out))
        return "is not a whole number";
    if ((could_be_thousands(field, '.') || could_be_thousands(field, ',')) && *out * 1000 <= limit)
        return "is ambiguous: write it with no decimal mark or thousands separator";
    return NULL;
}

const char *span_quote(struct span span, char text[QUOTE_SIZE])
{
    size_t size = MIN(span_size(span), QUOTE_SIZE - sizeof "...");

    for (size_t k = 0; k < size; k++)
        text[k] = (char)(span.begin[k] >= ' ' && span.begin[k] <= '~' ? span.begin[k] : '?');
    memcpy(text + size, "...", sizeof "...");
    if (size == span_size(span))
        text[size] = '\0';
    return text;
}

bool span_is(struct span span, const char *word)
{
    return span_size(span) == strlen(word) && span_begins(span, word);
}
