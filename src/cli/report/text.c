#include "text.h"

#include <glib.h>
#include <stdarg.h>
#include <string.h>

enum { LABEL_WIDTH = 16 };

struct figure text_count(double count)
{
    struct figure figure = {0};
    char digits[21], *next = figure.text;

    snprintf(digits, sizeof digits, "%.0f", count);
    for (size_t k = 0, length = strlen(digits); k < length; k++) {
        if (k > 0 && (length - k) % 3 == 0)
            *next++ = ',';
        *next++ = digits[k];
    }
    return figure;
}

struct figure text_counted(double count, const char *one, const char *many)
{
    struct figure figure = text_count(count);
    size_t length = strlen(figure.text);

    snprintf(figure.text + length, sizeof figure.text - length, " %s", count == 1 ? one : many);
    return figure;
}

struct figure text_rows(double count)
{
    return text_counted(count, "row", "rows");
}

struct figure text_entries(double count)
{
    return text_counted(count, "entry", "entries");
}

/* Three digits, or as many as stand before the point. */
static struct figure with_unit(double number, const char *unit)
{
    struct figure figure;

    snprintf(figure.text, sizeof figure.text, number < 100 ? "%.3g %s" : "%.0f %s", number, unit);
    return figure;
}

struct figure text_bytes(double bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    int unit = 0;

    for (; unit < 3 && bytes >= 1024; unit++)
        bytes /= 1024;
    return with_unit(bytes, units[unit]);
}

struct figure text_seconds(double seconds)
{
    return seconds < 1 ? with_unit(1e3 * seconds, "ms") : with_unit(seconds, "s");
}

void text_line(FILE *out, const char *label, const char *format, ...)
{
    va_list arguments;

    fprintf(out, "%-*s", LABEL_WIDTH, label);
    va_start(arguments, format);
    vfprintf(out, format, arguments);
    va_end(arguments);
    fputc('\n', out);
}

void text_group(FILE *out, const char *label, const struct result *result, const char *name,
                struct figure (*format)(double))
{
    struct result group = result_part(result, name);
    GString *line = g_string_new("");
    const char *key;

    for (int k = 0; (key = result_key(&group, k)); k++)
        if (result_number(&group, key) > 0)
            g_string_append_printf(line, "%s%s %s", line->len ? ", " : "", key,
                                   format(result_number(&group, key)).text);
    if (line->len)
        text_line(out, label, "%s", line->str);
    g_string_free(line, true);
}

char *text_printable(const char *text)
{
    GString *copy = g_string_new("");

    while (*text) {
        gunichar character = g_utf8_get_char_validated(text, -1);

        if (!g_unichar_validate(character) || g_unichar_iscntrl(character) || g_str_has_prefix(text, "\\x")) {
            g_string_append_printf(copy, "\\x%02X", (unsigned char)*text++);
        } else {
            g_string_append_unichar(copy, character);
            text = g_utf8_next_char(text);
        }
    }
    return g_string_free(copy, false);
}

static struct figure count_of(const struct result *result, const char *name)
{
    return text_count(result_number(result, name));
}

void text_matrix(FILE *out, const struct result *result)
{
    text_line(out, "size", "%s x %s", count_of(result, "rows").text, count_of(result, "cols").text);
    text_line(out, "entries", "%s", count_of(result, "entries").text);
    text_line(out, "field", "%s", result_text(result, "field"));
    text_line(out, "symmetric", "%s", result_number(result, "symmetric") > 0 ? "yes" : "no");
    if (result_says(result, "field", "complex"))
        text_line(out, "Hermitian", "%s", result_number(result, "hermitian") > 0 ? "yes" : "no");
    text_line(out, "longest row", "%s", count_of(result, "longest_row").text);
    text_line(out, "zero diagonals", "%s", count_of(result, "zero_diagonals").text);
    text_line(out, "Frobenius norm", "%.12g", result_number(result, "frobenius"));
}

static bool holds_factor(const struct result *result)
{
    return result_says(result, "method", "fsai");
}

static void text_levels(FILE *out, const struct result *result)
{
    GString *line = g_string_new("");
    struct result level;

    for (int k = 0; (level = result_item(result, "levels", k)).root; k++)
        g_string_append_printf(line, "%s%s", k ? " > " : "", count_of(&level, "rows").text);
    if (line->len)
        text_line(out, "levels", "%s rows, complexity %.2f", line->str, result_number(result, "complexity"));
    g_string_free(line, true);
}

void text_preconditioner(FILE *out, const struct result *result)
{
    const char *key;

    text_line(out, "device", "%s", result_text(result, "device"));
    text_line(out, "settings", "%s", result_text(result, "settings"));
    text_line(out, holds_factor(result) ? "G" : "M", "%s, %s, fill %.3g", text_rows(result_number(result, "rows")).text,
              text_entries(result_number(result, "entries")).text, result_number(result, "fill"));
    text_levels(out, result);
    text_group(out, "rows by kernel", result, "rows_by_kernel", text_count);
    for (int k = 0; (key = result_key(result, k)); k++)
        if (g_str_has_prefix(key, "rows_") && result_number(result, key) > 0)
            text_line(out, "rows", "%s %s", count_of(result, key).text, key + strlen("rows_"));
    text_group(out, "device memory", result, "memory", text_bytes);
}

static const char *residual_formula(const struct result *result)
{
    if (holds_factor(result))
        return " = ||G A G^H - I||_F";
    return result_says(result, "side", "right") ? " = ||A M - I||_F" : " = ||M A - I||_F";
}

void text_check(FILE *out, const struct result *result)
{
    double undecided = result_number(result, "check.rows_undecided");

    if (result_has(result, "residual"))
        text_line(out, "residual", "%.6g%s", result_number(result, "residual"), residual_formula(result));
    if (result_number(result, "check.passed") > 0 && undecided > 0)
        text_line(out, "check", "passed on %s, and UNDECIDED on %s",
                  text_rows(result_number(result, "check.rows") - undecided).text, text_count(undecided).text);
    else if (result_number(result, "check.passed") > 0)
        text_line(out, "check", "passed on %s; the largest error is %.2g of its tolerance",
                  text_rows(result_number(result, "check.rows")).text, result_number(result, "check.worst"));
    else if (result_has(result, "check.passed"))
        text_line(out, "check", "FAILED on %s of %s: %s", count_of(result, "check.failed").text,
                  text_rows(result_number(result, "check.rows")).text, result_text(result, "check.reason"));
    if (undecided > 0)
        text_line(out, "undecided", "%s of those rows may be right, but not as the reference has them%s",
                  text_count(undecided).text,
                  strstr(result_text(result, "settings"), "--filter") ? "; build --check sees M before the filter"
                                                                      : "");
}
