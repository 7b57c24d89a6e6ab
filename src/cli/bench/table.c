#include "table.h"

#include <math.h>
#include <string.h>

const struct column row_columns[] = {
    {"matrix", CLSPAI_TEXT},
    {"configuration", CLSPAI_TEXT},
    {"rows", CLSPAI_INTEGER},
    {"entries", CLSPAI_INTEGER},
    {"kind", CLSPAI_TEXT},
    {"outcome", CLSPAI_TEXT},
    {"converged", CLSPAI_BOOLEAN},
    {"fill", CLSPAI_REAL},
    {"iterations", CLSPAI_INTEGER},
    {"attempts", CLSPAI_INTEGER},
    {"relative_residual", CLSPAI_REAL},
    {"seconds.setup", CLSPAI_REAL},
    {"seconds.solve", CLSPAI_REAL},
    {"seconds.total", CLSPAI_REAL},
    {"solver", CLSPAI_TEXT},
    {"settings", CLSPAI_TEXT},
    {"flags", CLSPAI_TEXT},
    {"device", CLSPAI_TEXT},
    {"message", CLSPAI_TEXT},
    {"curve", CLSPAI_TEXT},
    {"error", CLSPAI_REAL},
    {0},
};

struct problem *table_problem(struct table *table, const char *name)
{
    for (int k = table->count - 1; k >= 0; k--)
        if (strcmp(table->problems[k].name, name) == 0)
            return &table->problems[k];
    table->problems = g_renew(struct problem, table->problems, table->count + 1);
    table->problems[table->count] = (struct problem){.name = g_strdup(name)};
    return &table->problems[table->count++];
}

void table_free(struct table *table)
{
    for (int k = 0; k < table->count; k++) {
        struct problem *problem = &table->problems[k];

        for (int r = 0; r < problem->row_count; r++) {
            result_free(&problem->rows[r].values);
            g_free(problem->rows[r].picture);
        }
        g_free(problem->rows);
        g_free(problem->picture);
        g_free(problem->path);
        g_free(problem->name);
    }
    g_free(table->problems);
}

void problem_add_row(struct problem *problem, struct result *values)
{
    problem->rows = g_renew(struct row, problem->rows, problem->row_count + 1);
    problem->rows[problem->row_count++] = (struct row){.values = *values};
    *values = (struct result){0};
}

struct row *problem_find_row(const struct problem *problem, const char *configuration)
{
    for (int r = 0; r < problem->row_count; r++)
        if (result_says(&problem->rows[r].values, "configuration", configuration))
            return &problem->rows[r];
    return NULL;
}

bool problem_is_system(const struct problem *problem)
{
    return problem->row_count > 0 && result_has(&problem->rows[0].values, "kind");
}

double row_seconds(const struct row *row)
{
    return row && result_number(&row->values, "converged") > 0 ? result_number(&row->values, "seconds.total")
                                                               : INFINITY;
}

double problem_best_seconds(const struct problem *problem)
{
    double best = INFINITY;

    for (int r = 0; r < problem->row_count; r++)
        best = fmin(best, row_seconds(&problem->rows[r]));
    return best;
}
