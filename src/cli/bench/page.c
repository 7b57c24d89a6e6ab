#include "page.h"

#include "../plot/chart.h"
#include "../plot/spy.h"
#include "../report/document.h"
#include "../report/text.h"
#include "page_frame.h"
#include "profile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { CURVES_WIDTH = 400, CURVES_HEIGHT = 210 };

struct page {
    FILE *out;
    const struct table *table;
    const struct scores *scores;
};

/* Prints `text` as text, between two pieces of markup. */
static void print_between(FILE *out, const char *before, const char *text, const char *after)
{
    fputs(before, out);
    for (; *text; text++)
        if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fputc(*text, out);
    fputs(after, out);
}

/* The file's own name, unless another subject has the same. */
static const char *short_name(const struct table *table, const struct subject *subject)
{
    const char *slash = strrchr(subject->name, '/');

    for (const struct subject *other = table->subjects; slash && other < table->subjects + table->count; other++) {
        const char *other_slash = strrchr(other->name, '/');

        if (other != subject && strcmp(slash + 1, other_slash ? other_slash + 1 : other->name) == 0)
            return subject->name;
    }
    return slash ? slash + 1 : subject->name;
}

static void print_swatch(FILE *out, int ink)
{
    struct canvas canvas;

    canvas_begin(out, FORMAT_INLINE_SVG, 22, 10, &canvas);
    canvas_line(&canvas, (struct point[]){{0, 4}, {20, 4}}, 2, ink);
    canvas_end(&canvas);
}

/* A heading that begins with '#' stands over numbers. */
static void begin_table(FILE *out, const char *const *headings)
{
    fputs("<table><thead><tr>", out);
    for (; *headings; headings++)
        fprintf(out, "<th%s><button>%s</button></th>", **headings == '#' ? " class='number'" : "",
                *headings + (**headings == '#'));
    fputs("</tr></thead><tbody>\n", out);
}

static void print_number(FILE *out, double number, struct figure (*format)(double))
{
    if (isfinite(number))
        fprintf(out, "<td data-value='%.10g'>%s</td>", number, format(number).text);
    else
        fputs("<td></td>", out);
}

static struct figure two_digits(double number)
{
    struct figure figure;

    snprintf(figure.text, sizeof figure.text, number >= 0.01 && number < 100 ? "%.2f" : "%.1e", number);
    return figure;
}

/* Names the value of the rows, and again wherever it changes. */
static void print_fact(const struct page *page, const char *label, const char *name)
{
    const char *last = "";

    for (int k = 0; k < page->table->count; k++)
        for (int r = 0; r < page->table->subjects[k].row_count; r++) {
            const char *text = result_text(&page->table->subjects[k].rows[r].values, name);

            if (*text && strcmp(text, last) != 0)
                print_between(page->out, label, last = text, ".");
        }
}

static void print_heading(const struct page *page)
{
    fprintf(page->out, "<h1>clspai bench</h1>\n<p>%d of %s solved, with b all ones.", page->scores->solved,
            text_counted(page->scores->systems, "system", "systems").text);
    print_fact(page, " Device: ", "device");
    print_fact(page, " Flags: ", "flags");
    fprintf(page->out, " Version %s.</p>\n", clspai_version());
}

static void print_scores(const struct page *page)
{
    begin_table(page->out, (const char *[]){"configuration", "#tried", "#solved", "#fastest", NULL});
    for (int k = 0; k < page->scores->count; k++) {
        const struct score *score = &page->scores->all[k];

        fputs("<tr><td>", page->out);
        print_swatch(page->out, k);
        print_between(page->out, "", score->name, "</td>");
        print_number(page->out, score->tried, text_count);
        print_number(page->out, score->solved, text_count);
        print_number(page->out, score->fastest, text_count);
        fputs("</tr>\n", page->out);
    }
    fputs("</tbody></table>\n", page->out);
}

static void print_row(const struct page *page, const struct subject *subject, const struct row *row)
{
    const struct result *values = &row->values;
    double seconds = row_seconds(row);
    FILE *out = page->out;

    fprintf(out, "<tr%s><td><a href='#m%d'",
            isfinite(seconds) && seconds == subject_best_seconds(subject) ? " class='best'" : "",
            (int)(subject - page->table->subjects));
    print_between(out, " title='", subject->name, "'>");
    print_between(out, "", short_name(page->table, subject), "</a></td>");
    print_number(out, result_number(values, "rows"), text_count);
    print_number(out, result_number(values, "entries"), text_count);
    print_between(out, "<td title='", result_text(values, "settings"), "'>");
    print_between(out, "", result_text(values, "configuration"), "</td>");
    print_number(out, result_number(values, "fill"), two_digits);
    print_number(out, result_number(values, "seconds.setup"), text_seconds);
    print_between(out, "<td>", result_text(values, "solver"), "</td>");
    print_number(out, result_number(values, "iterations"), text_count);
    print_number(out, result_number(values, "seconds.solve"), text_seconds);
    print_number(out, result_number(values, "seconds.total"), text_seconds);
    print_number(out, result_number(values, "relative_residual"), two_digits);
    print_between(out, isfinite(seconds) ? "<td class='good' title='" : "<td class='bad' title='",
                  result_text(values, "message"), "'>");
    print_between(out, "", result_text(values, "outcome"), "</td></tr>\n");
}

static void print_rows(const struct page *page)
{
    fputs("<h2>Results</h2>\n<p>Click a heading to sort. The fastest row of each matrix is bold.</p>\n<div "
          "class='scroll'>",
          page->out);
    begin_table(page->out, (const char *[]){"matrix", "#rows", "#entries", "configuration", "#fill", "#set-up",
                                            "solver", "#iterations", "#solve", "#total", "#residual", "outcome", NULL});
    for (int k = 0; k < page->table->count; k++)
        for (int r = 0; r < page->table->subjects[k].row_count; r++)
            print_row(page, &page->table->subjects[k], &page->table->subjects[k].rows[r]);
    fputs("</tbody></table></div>\n", page->out);
}

static void print_legend(const struct page *page, const struct subject *subject)
{
    for (int k = 0; k < page->scores->count; k++)
        if (subject_find_row(subject, page->scores->all[k].name)) {
            fputs("<span class='key'>", page->out);
            print_swatch(page->out, k);
            print_between(page->out, "", page->scores->all[k].name, "</span> ");
        }
}

static void print_curves(const struct page *page, const struct subject *subject, struct curve *curves)
{
    struct canvas canvas;

    for (int k = 0; k < page->scores->count; k++) {
        const struct row *row = subject_find_row(subject, page->scores->all[k].name);

        curve_parse(row ? result_text(&row->values, "curve") : "", &curves[k]);
    }
    canvas_begin(page->out, FORMAT_INLINE_SVG, CURVES_WIDTH, CURVES_HEIGHT, &canvas);
    chart_convergence(&canvas, CURVES_WIDTH, CURVES_HEIGHT, curves, page->scores->count, 0);
    canvas_end(&canvas);
}

static void print_pictures(const struct page *page, const struct subject *subject)
{
    if (subject->picture)
        fprintf(page->out, "<figure><img alt='A' src='%s'><figcaption>A</figcaption></figure>\n", subject->picture);
    for (int k = 0; k < page->scores->count; k++) {
        const struct row *row = subject_find_row(subject, page->scores->all[k].name);

        if (!row || !row->picture)
            continue;
        fprintf(page->out, "<figure><img alt='M' src='%s'><figcaption>", row->picture);
        print_between(page->out, strstr(result_text(&row->values, "settings"), "--method fsai") ? "G, " : "M, ",
                      page->scores->all[k].name, "</figcaption></figure>\n");
    }
}

static void print_subject(const struct page *page, const struct subject *subject, struct curve *curves)
{
    const struct result *first = &subject->rows[0].values;
    FILE *out = page->out;

    fprintf(out, "<section id='m%d'>", (int)(subject - page->table->subjects));
    print_between(out, "<h3>", subject->name, "</h3>\n");
    if (subject_is_system(subject)) {
        fprintf(out, "<p>%s, %s", text_rows(result_number(first, "rows")).text,
                text_entries(result_number(first, "entries")).text);
        print_between(out, ", ", result_text(first, "kind"), " ");
        print_legend(page, subject);
        fputs("</p>\n<div class='beside'>", out);
        print_curves(page, subject, curves);
        fputs("<div class='beside'>", out);
        print_pictures(page, subject);
        fputs("</div></div>\n", out);
    }
    for (const struct row *row = subject->rows; row < subject->rows + subject->row_count; row++)
        if (result_has(&row->values, "message")) {
            print_between(out, "<p>",
                          result_text(&row->values, subject_is_system(subject) ? "configuration" : "outcome"), ": ");
            print_between(out, "", result_text(&row->values, "message"), "</p>\n");
        }
    fputs("</section>\n", out);
}

static void print_subjects(const struct page *page, struct curve *curves)
{
    const struct table *table = page->table;
    struct canvas canvas;

    fputs("<h2>Matrices</h2>\n<p>A pixel shows the largest entry of its block: ", page->out);
    canvas_begin(page->out, FORMAT_INLINE_SVG, SPY_KEY_WIDTH, SPY_KEY_HEIGHT, &canvas);
    spy_draw_key(&canvas, (struct point){0, 0});
    canvas_end(&canvas);
    fputs("</p>\n", page->out);
    for (int k = 0; k < table->count; k++)
        if (table->subjects[k].row_count > 0)
            print_subject(page, &table->subjects[k], curves);
    for (int k = 0, skipped = 0; k < table->count; k++)
        if (table->subjects[k].skipped) {
            print_between(page->out, skipped++ ? "<p>" : "<h2>Skipped</h2>\n<p>", table->subjects[k].name, ": ");
            fprintf(page->out, "%s</p>\n", table->subjects[k].skipped);
        }
}

clspai_status page_write(struct run *run, const struct table *table, const struct scores *scores, const char *path)
{
    struct page page = {.table = table, .scores = scores};
    struct curve *curves = calloc((size_t)scores->count + 1, sizeof *curves);
    struct document document = {0};
    clspai_status status;

    TRY(curves ? document_begin(run, &document) : out_of_memory(run));
    page.out = document.out;
    fputs(page_head, page.out);
    print_heading(&page);
    fputs("<h2>Performance profile</h2>\n<p>Higher is better. The left edge tells how often a configuration is the "
          "fastest in set-up plus solve, and the right edge how often it converges.</p>\n<div class='beside'>",
          page.out);
    TRY(profile_print(run, page.out, table, scores));
    print_scores(&page);
    fputs("</div>\n", page.out);
    print_rows(&page);
    print_subjects(&page, curves);
    fputs(page_foot, page.out);
    TRY(document_write(run, &document, path));
done:
    document_free(&document);
    free(curves);
    return status;
}
