#include "listing.h"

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

static void score_problem(const struct problem *problem, struct scores *scores)
{
    double best = problem_best_seconds(problem);

    for (int r = 0; r < problem->row_count; r++)
        enter(scores, result_text(&problem->rows[r].values, "configuration"));
    scores->systems++;
    scores->solved += isfinite(best) != 0;
    for (struct score *score = scores->all; score < scores->all + scores->count; score++) {
        const struct row *row = problem_find_row(problem, score->name);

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
        if (problem_is_system(&table->problems[k]))
            score_problem(&table->problems[k], scores);
    for (int k = 0; k < scores->count; k++)
        if (scores->all[k].tried > 0)
            scores->all[kept++] = scores->all[k];
    scores->count = kept;
}

void listing_print_row(FILE *out, const struct configurations *configurations, const struct result *row, bool is_first)
{
    char error[16] = "";
    int width = 0;

    if (result_has(row, "error"))
        snprintf(error, sizeof error, "%.1e", result_number(row, "error"));
    for (int k = 0; k < configurations->count; k++)
        width = (int)fmax(width, (double)strlen(configurations->all[k].name));
    if (!result_has(row, "kind")) {
        fprintf(out, "%s: %s: %s\n", result_text(row, "matrix"), result_text(row, "outcome"),
                result_text(row, "message"));
        return;
    }
    if (is_first)
        fprintf(out, "%s: %s, %s, %s\n  %*s %7s %10s %11s %10s %8s  %s\n", result_text(row, "matrix"),
                text_rows(result_number(row, "rows")).text, text_entries(result_number(row, "entries")).text,
                result_text(row, "kind"), width, "", "fill", "set-up", "iterations", "solve", "error", "outcome");
    fprintf(out, "  %-*s ", width, result_text(row, "configuration"));
    if (result_has(row, "iterations"))
        fprintf(out, "%7.2f %10s %11s %10s %8s  %s\n", result_number(row, "fill"),
                text_seconds(result_number(row, "seconds.setup")).text,
                text_count(result_number(row, "iterations")).text,
                text_seconds(result_number(row, "seconds.solve")).text, error, result_text(row, "outcome"));
    else
        fprintf(out, "%50s  %s: %s\n", "", result_text(row, "outcome"), result_text(row, "message"));
}

void listing_print_scores(FILE *out, const struct result *result)
{
    struct result score;

    fprintf(out, "\n%.0f of %s solved\n  %6s %7s %8s\n", result_number(result, "solved"),
            text_counted(result_number(result, "systems"), "system", "systems").text, "tried", "solved", "fastest");
    for (int k = 0; (score = result_item(result, "configurations", k)).root; k++)
        fprintf(out, "  %6.0f %7.0f %8.0f  %s\n", result_number(&score, "tried"), result_number(&score, "solved"),
                result_number(&score, "fastest"), result_text(&score, "name"));
}

/* Every row has every key. */
static void report_row(const struct result *values, struct result row)
{
    for (const struct column *column = row_columns; column->name; column++)
        if (column->kind == CLSPAI_TEXT)
            result_set_text(&row, column->name, result_text(values, column->name));
        else
            result_set_number(&row, column->name, column->kind, result_number(values, column->name));
}

void listing_report(const struct table *table, const struct scores *scores, struct result *result)
{
    result_set_empty_list(result, "results");
    result_set_empty_list(result, "skipped");
    for (const struct problem *problem = table->problems; problem < table->problems + table->count; problem++) {
        for (int r = 0; r < problem->row_count; r++)
            report_row(&problem->rows[r].values, result_append(result, "results"));
        if (problem->skipped) {
            struct result note = result_append(result, "skipped");

            result_set_text(&note, "file", problem->name);
            result_set_text(&note, "reason", problem->skipped);
        }
    }
    result_set_number(result, "systems", CLSPAI_INTEGER, scores->systems);
    result_set_number(result, "solved", CLSPAI_INTEGER, scores->solved);
    result_set_empty_list(result, "configurations");
    for (const struct score *score = scores->all; score < scores->all + scores->count; score++) {
        struct result item = result_append(result, "configurations");

        result_set_text(&item, "name", score->name);
        result_set_number(&item, "tried", CLSPAI_INTEGER, score->tried);
        result_set_number(&item, "solved", CLSPAI_INTEGER, score->solved);
        result_set_number(&item, "fastest", CLSPAI_INTEGER, score->fastest);
    }
}
