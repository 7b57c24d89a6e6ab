#include "json.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The bytes in the UTF-8 character at `text`; 0 if it is cut short, overlong, a surrogate or past U+10FFFF. */
static int character_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = (*text >= 0xC0) + (*text >= 0xE0) + (*text >= 0xF0) + 1;
    unsigned code = *text & (0xFFU >> length);

    if (length == 1)
        return *text < 0x80;
    for (int k = 1; k < length; k++) {
        if ((text[k] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[k] & 0x3FU);
    }
    return code >= least[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

void json_print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int length = character_length(next);

        if (length == 0)
            fputs("\\ufffd", out);
        else if (*next < ' ')
            fprintf(out, "\\u%04x", *next);
        else
            fprintf(out, "%s%.*s", *next == '"' || *next == '\\' ? "\\" : "", length, (const char *)next);
        next += length ? length : 1;
    }
    fputc('"', out);
}

/* With the digits that it takes to read back exactly, and no more than that past the fifteenth. */
static void print_real(FILE *out, double number)
{
    char text[32];

    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, NULL) == number)
            break;
    }
    fprintf(out, "%s%s", text, strpbrk(text, ".e") ? "" : ".0");
}

static void print_value(FILE *out, const struct value *value)
{
    if (value->kind == CLSPAI_TEXT)
        json_print_string(out, value->text);
    else if (!isfinite(value->number))
        fputs("null", out);
    else if (value->kind == CLSPAI_BOOLEAN)
        fputs(value->number != 0 ? "true" : "false", out);
    else if (value->kind == CLSPAI_INTEGER)
        fprintf(out, "%.0f", value->number);
    else
        print_real(out, value->number);
}

/* Whether an earlier value has the same name up to `end`, the dot or the end of the name included. */
static bool opened_before(const struct result *result, int position, size_t end)
{
    for (int k = position - 1; k >= 0; k--)
        if (strncmp(result->values[k].name, result->values[position].name, end + 1) == 0)
            return true;
    return false;
}

/* The object or list of all values whose names share their first `start` characters with that of value `first`. */
static void print_group(FILE *out, const struct result *result, int first, size_t start)
{
    bool list = start > 0 && isdigit((unsigned char)result->values[first].name[start]);

    fputc(list ? '[' : '{', out);
    for (int k = first; k < result->count; k++) {
        const char *name = result->values[k].name;
        size_t end;

        if (strncmp(name, result->values[first].name, start) != 0)
            continue;
        end = start + strcspn(name + start, ".");
        if (opened_before(result, k, end))
            continue;
        if (k > first)
            fputs(", ", out);
        if (!list)
            fprintf(out, "\"%.*s\": ", (int)(end - start), name + start);
        if (name[end])
            print_group(out, result, k, end + 1);
        else
            print_value(out, &result->values[k]);
    }
    fputc(list ? ']' : '}', out);
}

void json_print(FILE *out, const struct result *result)
{
    print_group(out, result, 0, 0);
    fputc('\n', out);
}
