#include "listing.h"

#include "../report/json.h"
#include "../report/text.h"

#include <math.h>
#include <string.h>

static void enter(struct scores *scores, const char *name)
{
    for (int k = 0; k < scores->count; k++)
        if (strcmp(scores->all[k].name, name) == 0)
            return;
    if (*name && scores->count < MOST_CONFIGURATIONS)
        scores->all[scores->count++].name = name;
}

static void score_subject(const struct subject *subject, struct scores *scores)
{
    double best = subject_best_seconds(subject);

    for (int r = 0; r < subject->row_count; r++)
        enter(scores, result_text(&subject->rows[r].values, "configuration"));
    scores->systems++;
    scores->solved += isfinite(best) != 0;
    for (struct score *score = scores->all; score < scores->all + scores->count; score++) {
        const struct row *row = subject_find_row(subject, score->name);

        score->tried += row != NULL;
        score->solved += isfinite(row_seconds(row)) != 0;
        score->fastest += isfinite(best) && row_seconds(row) == best;
    }
}

void listing_score(const struct table *table, const struct configurations *configurations, struct scores *scores)
{
    int kept = 0;

    *scores = (struct scores){0};
    for (int k = 0; k < configurations->count; k++)
        enter(scores, configurations->all[k].name);
    for (int k = 0; k < table->count; k++)
        if (subject_is_system(&table->subjects[k]))
            score_subject(&table->subjects[k], scores);
    for (int k = 0; k < scores->count; k++)
        if (scores->all[k].tried > 0)
            scores->all[kept++] = scores->all[k];
    scores->count = kept;
}

void listing_print_row(FILE *out, const struct configurations *configurations, const struct result *row, bool is_first)
{
    int width = 0;

    for (int k = 0; k < configurations->count; k++)
        width = (int)fmax(width, (double)strlen(configurations->all[k].name));
    if (!result_has(row, "kind")) {
        fprintf(out, "%s: %s: %s\n", result_text(row, "matrix"), result_text(row, "outcome"),
                result_text(row, "message"));
        return;
    }
    if (is_first)
        fprintf(out, "%s: %s, %s, %s\n  %*s %7s %10s %11s %10s  %s\n", result_text(row, "matrix"),
                text_rows(result_number(row, "rows")).text, text_entries(result_number(row, "entries")).text,
                result_text(row, "kind"), width, "", "fill", "set-up", "iterations", "solve", "outcome");
    fprintf(out, "  %-*s ", width, result_text(row, "configuration"));
    if (result_has(row, "iterations"))
        fprintf(out, "%7.2f %10s %11s %10s  %s\n", result_number(row, "fill"),
                text_seconds(result_number(row, "seconds.setup")).text,
                text_count(result_number(row, "iterations")).text,
                text_seconds(result_number(row, "seconds.solve")).text, result_text(row, "outcome"));
    else
        fprintf(out, "%41s  %s: %s\n", "", result_text(row, "outcome"), result_text(row, "message"));
}

void listing_print_scores(FILE *out, const struct scores *scores)
{
    fprintf(out, "\n%d of %s solved\n  %6s %7s %8s\n", scores->solved,
            text_counted(scores->systems, "system", "systems").text, "tried", "solved", "fastest");
    for (const struct score *score = scores->all; score < scores->all + scores->count; score++)
        fprintf(out, "  %6d %7d %8d  %s\n", score->tried, score->solved, score->fastest, score->name);
}

/* Every row has every key. */
static void print_json_row(FILE *out, const struct result *values)
{
    struct result whole = {0};

    for (const struct column *column = row_columns; column->name; column++)
        if (column->kind == CLSPAI_TEXT)
            result_set_text(&whole, column->name, result_text(values, column->name));
        else
            result_set_number(&whole, column->name, column->kind, result_number(values, column->name));
    json_print_object(out, &whole);
    result_free(&whole);
}

void listing_print_json(FILE *out, const struct table *table, const struct scores *scores)
{
    fputs("{\"results\": [", out);
    for (int k = 0, printed = 0; k < table->count; k++)
        for (int r = 0; r < table->subjects[k].row_count; r++) {
            fputs(printed++ ? ", " : "", out);
            print_json_row(out, &table->subjects[k].rows[r].values);
        }
    fputs("], \"skipped\": [", out);
    for (int k = 0, printed = 0; k < table->count; k++)
        if (table->subjects[k].skipped) {
            fprintf(out, "%s{\"file\": ", printed++ ? ", " : "");
            json_print_string(out, table->subjects[k].name);
            fprintf(out, ", \"reason\": \"%s\"}", table->subjects[k].skipped);
        }
    fprintf(out, "], \"systems\": %d, \"solved\": %d, \"configurations\": [", scores->systems, scores->solved);
    for (const struct score *score = scores->all; score < scores->all + scores->count; score++) {
        fprintf(out, "%s{\"name\": ", score > scores->all ? ", " : "");
        json_print_string(out, score->name);
        fprintf(out, ", \"tried\": %d, \"solved\": %d, \"fastest\": %d}", score->tried, score->solved, score->fastest);
    }
    fputs("]}\n", out);
}
