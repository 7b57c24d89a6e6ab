#include "csv.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

char *csv_header(const struct column *columns)
{
    GString *header = g_string_new("");

    for (const struct column *column = columns; column->name; column++)
        g_string_append_printf(header, "%s%c", column->name, column[1].name ? ',' : '\n');
    return g_string_free(header, false);
}

/* Some spreadsheets trim spaces first, and some split at semicolons. */
static void print_text(FILE *out, const char *text)
{
    const char *quote = strpbrk(text, "\",;") ? "\"" : "";

    fprintf(out, "%s%s", quote, strspn(text, "=+-@' ") ? "'" : "");
    for (; *text; text++)
        fprintf(out, "%s%c", *text == '"' ? "\"" : "", *text);
    fputs(quote, out);
}

void csv_print_row(FILE *out, const struct column *columns, const struct result *row)
{
    for (const struct column *column = columns; column->name; column++) {
        double number = result_number(row, column->name);

        if (column->kind == CLSPAI_TEXT)
            print_text(out, result_text(row, column->name));
        else if (isfinite(number) && column->kind == CLSPAI_BOOLEAN)
            fputs(number != 0 ? "true" : "false", out);
        else if (isfinite(number))
            fprintf(out, column->kind == CLSPAI_INTEGER ? "%.0f" : "%.6g", number);
        fputc(column[1].name ? ',' : '\n', out);
    }
}

/* Unquotes the field at *next in place, and moves *next to the one after it; to NULL after the last. */
static char *take_field(char **next)
{
    char *field = *next, *from = field, *to = field;
    bool is_quoted = false;

    for (; *from && (is_quoted || *from != ','); from++) {
        if (*from != '"')
            *to++ = *from;
        else if (is_quoted && from[1] == '"')
            *to++ = *from++;
        else
            is_quoted = !is_quoted;
    }
    *next = *from ? from + 1 : NULL;
    *to = '\0';
    return is_quoted ? NULL : field;
}

static bool parse_value(const char *field, const struct column *column, struct result *row)
{
    char *end;

    if (column->kind == CLSPAI_TEXT) {
        result_set_text(row, column->name, field + (*field == '\''));
        return true;
    }
    if (column->kind == CLSPAI_BOOLEAN) {
        result_set_number(row, column->name, column->kind, strcmp(field, "true") == 0);
        return strcmp(field, "true") == 0 || strcmp(field, "false") == 0;
    }
    result_set_number(row, column->name, column->kind, strtod(field, &end));
    return !*end;
}

bool csv_parse_row(char *line, const struct column *columns, struct result *row)
{
    line[strcspn(line, "\r\n")] = '\0';
    for (const struct column *column = columns; column->name; column++) {
        const char *field = line ? take_field(&line) : NULL;

        if (!field || (*field && !parse_value(field, column, row)))
            return false;
    }
    return !line;
}
