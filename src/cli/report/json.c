#include "json.h"

#include "unicode.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

void json_print_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *next = (const unsigned char *)text; *next;) {
        int length = unicode_length(next);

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

void json_print_object(FILE *out, const struct result *result)
{
    if (result->count > 0)
        print_group(out, result, 0, 0);
    else
        fputs("{}", out);
}

void json_print(FILE *out, const struct result *result)
{
    json_print_object(out, result);
    fputc('\n', out);
}
