#include "page.h"

#include "../plot/chart.h"
#include "../plot/spy.h"
#include "../report/document.h"
#include "../report/text.h"
#include "page_template.h"
#include "profile.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

enum { CURVES_WIDTH = 400, CURVES_HEIGHT = 210 };

struct page {
    FILE *out;
    const struct table *table;
    const struct scores *scores;
};

/* As fprintf, but the arguments are text and never markup. */
G_GNUC_PRINTF(2, 3) static void print(FILE *out, const char *markup, ...)
{
    va_list arguments;
    char *escaped;

    va_start(arguments, markup);
    escaped = g_markup_vprintf_escaped(markup, arguments);
    va_end(arguments);
    fputs(escaped, out);
    g_free(escaped);
}

/* The file's own name, unless another problem has the same. */
static const char *short_name(const struct table *table, const struct problem *problem)
{
    const char *slash = strrchr(problem->name, '/');

    for (const struct problem *other = table->problems; slash && other < table->problems + table->count; other++) {
        const char *other_slash = strrchr(other->name, '/');

        if (other != problem && strcmp(slash + 1, other_slash ? other_slash + 1 : other->name) == 0)
            return problem->name;
    }
    return slash ? slash + 1 : problem->name;
}

static void print_swatch(FILE *out, int ink)
{
    struct canvas canvas = canvas_begin(out, FORMAT_INLINE_SVG, 22, 10);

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
        for (int r = 0; r < page->table->problems[k].row_count; r++) {
            const char *text = result_text(&page->table->problems[k].rows[r].values, name);

            if (*text && strcmp(text, last) != 0)
                print(page->out, " %s: %s.", label, last = text);
        }
}

static void print_heading(const struct page *page)
{
    fprintf(page->out, "<h1>clspai bench</h1>\n<p>%d of %s solved, with b all ones.", page->scores->solved,
            text_counted(page->scores->systems, "system", "systems").text);
    print_fact(page, "Device", "device");
    print_fact(page, "Flags", "flags");
    fprintf(page->out, " Version %s.</p>\n", clspai_version());
}

static void print_scores(const struct page *page)
{
    begin_table(page->out, (const char *[]){"configuration", "#tried", "#solved", "#fastest", NULL});
    for (int k = 0; k < page->scores->count; k++) {
        const struct score *score = &page->scores->all[k];

        fputs("<tr><td>", page->out);
        print_swatch(page->out, k);
        print(page->out, "%s</td>", score->name);
        print_number(page->out, score->tried, text_count);
        print_number(page->out, score->solved, text_count);
        print_number(page->out, score->fastest, text_count);
        fputs("</tr>\n", page->out);
    }
    fputs("</tbody></table>\n", page->out);
}

static void print_row(const struct page *page, const struct problem *problem, const struct row *row)
{
    const struct result *values = &row->values;
    double seconds = row_seconds(row);
    FILE *out = page->out;

    print(out, "<tr class='%s'><td><a href='#m%d' title='%s'>%s</a></td>",
          isfinite(seconds) && seconds == problem_best_seconds(problem) ? "best" : "",
          (int)(problem - page->table->problems), problem->name, short_name(page->table, problem));
    print_number(out, result_number(values, "rows"), text_count);
    print_number(out, result_number(values, "entries"), text_count);
    print(out, "<td title='%s'>%s</td>", result_text(values, "settings"), result_text(values, "configuration"));
    print_number(out, result_number(values, "fill"), two_digits);
    print_number(out, result_number(values, "seconds.setup"), text_seconds);
    print(out, "<td>%s</td>", result_text(values, "solver"));
    print_number(out, result_number(values, "iterations"), text_count);
    print_number(out, result_number(values, "seconds.solve"), text_seconds);
    print_number(out, result_number(values, "seconds.total"), text_seconds);
    print_number(out, result_number(values, "relative_residual"), two_digits);
    print_number(out, result_number(values, "error"), two_digits);
    print(out, "<td class='%s' title='%s'>%s</td></tr>\n", isfinite(seconds) ? "good" : "bad",
          result_text(values, "message"), result_text(values, "outcome"));
}

static void print_rows(const struct page *page)
{
    fputs("<h2>Results</h2>\n<p>Click a heading to sort. The fastest row of each matrix is bold.</p>\n<div "
          "class='scroll'>",
          page->out);
    begin_table(page->out,
                (const char *[]){"matrix", "#rows", "#entries", "configuration", "#fill", "#set-up", "solver",
                                 "#iterations", "#solve", "#total", "#residual", "#error", "outcome", NULL});
    for (int k = 0; k < page->table->count; k++)
        for (int r = 0; r < page->table->problems[k].row_count; r++)
            print_row(page, &page->table->problems[k], &page->table->problems[k].rows[r]);
    fputs("</tbody></table></div>\n", page->out);
}

static void print_legend(const struct page *page, const struct problem *problem)
{
    for (int k = 0; k < page->scores->count; k++)
        if (problem_find_row(problem, page->scores->all[k].name)) {
            fputs("<span class='key'>", page->out);
            print_swatch(page->out, k);
            print(page->out, "%s</span> ", page->scores->all[k].name);
        }
}

static void print_curves(const struct page *page, const struct problem *problem)
{
    struct curve *curves = g_new(struct curve, page->scores->count);
    struct canvas canvas = canvas_begin(page->out, FORMAT_INLINE_SVG, CURVES_WIDTH, CURVES_HEIGHT);

    for (int k = 0; k < page->scores->count; k++) {
        const struct row *row = problem_find_row(problem, page->scores->all[k].name);

        curve_parse(row ? result_text(&row->values, "curve") : "", &curves[k]);
    }
    chart_convergence(&canvas, CURVES_WIDTH, CURVES_HEIGHT, curves, page->scores->count, 0);
    canvas_end(&canvas);
    g_free(curves);
}

static void print_pictures(const struct page *page, const struct problem *problem)
{
    if (problem->picture)
        fprintf(page->out, "<figure><img alt='A' src='%s'><figcaption>A</figcaption></figure>\n", problem->picture);
    for (int k = 0; k < page->scores->count; k++) {
        const struct row *row = problem_find_row(problem, page->scores->all[k].name);

        if (row && row->picture)
            print(page->out, "<figure><img alt='M' src='%s'><figcaption>%s, %s</figcaption></figure>\n", row->picture,
                  strstr(result_text(&row->values, "settings"), "--method fsai") ? "G" : "M",
                  page->scores->all[k].name);
    }
}

static void print_problem(const struct page *page, const struct problem *problem)
{
    const struct result *first = &problem->rows[0].values;
    FILE *out = page->out;

    print(out, "<section id='m%d'><h3>%s</h3>\n", (int)(problem - page->table->problems), problem->name);
    if (problem_is_system(problem)) {
        print(out, "<p>%s, %s, %s ", text_rows(result_number(first, "rows")).text,
              text_entries(result_number(first, "entries")).text, result_text(first, "kind"));
        print_legend(page, problem);
        fputs("</p>\n<div class='beside'>", out);
        print_curves(page, problem);
        fputs("<div class='beside'>", out);
        print_pictures(page, problem);
        fputs("</div></div>\n", out);
    }
    for (const struct row *row = problem->rows; row < problem->rows + problem->row_count; row++)
        if (result_has(&row->values, "message"))
            print(out, "<p>%s: %s</p>\n",
                  result_text(&row->values, problem_is_system(problem) ? "configuration" : "outcome"),
                  result_text(&row->values, "message"));
    fputs("</section>\n", out);
}

static void print_problems(const struct page *page)
{
    const struct table *table = page->table;
    struct canvas canvas;

    fputs("<h2>Matrices</h2>\n<p>A pixel shows the largest entry of its block: ", page->out);
    canvas = canvas_begin(page->out, FORMAT_INLINE_SVG, SPY_KEY_WIDTH, SPY_KEY_HEIGHT);
    spy_draw_key(&canvas, (struct point){0, 0});
    canvas_end(&canvas);
    fputs("</p>\n", page->out);
    for (int k = 0; k < table->count; k++)
        if (table->problems[k].row_count > 0)
            print_problem(page, &table->problems[k]);
    for (int k = 0, skipped = 0; k < table->count; k++)
        if (table->problems[k].skipped) {
            fputs(skipped++ ? "" : "<h2>Skipped</h2>\n", page->out);
            print(page->out, "<p>%s: %s</p>\n", table->problems[k].name, table->problems[k].skipped);
        }
}

clspai_status page_write(struct run *run, const struct table *table, const struct scores *scores, const char *path)
{
    struct document document;
    struct page page = {document_begin(&document), table, scores};

    fputs(page_head, page.out);
    print_heading(&page);
    fputs("<h2>Performance profile</h2>\n<p>Higher is better. The left edge tells how often a configuration is the "
          "fastest in set-up plus solve, and the right edge how often it converges.</p>\n<div class='beside'>",
          page.out);
    profile_print(page.out, table, scores);
    print_scores(&page);
    fputs("</div>\n", page.out);
    print_rows(&page);
    print_problems(&page);
    fputs(page_foot, page.out);
    return document_write(run, &document, path);
}
