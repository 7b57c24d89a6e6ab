#include "table.h"

#include <math.h>
#include <stdlib.h>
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
    {0},
};

clspai_status table_subject(struct run *run, struct table *table, const char *name, struct subject **out)
{
    struct subject *subjects;

    for (int k = table->count - 1; k >= 0; k--)
        if (strcmp(table->subjects[k].name, name) == 0) {
            *out = &table->subjects[k];
            return CLSPAI_OK;
        }
    if (!(subjects = realloc(table->subjects, (size_t)(table->count + 1) * sizeof *subjects)))
        return out_of_memory(run);
    table->subjects = subjects;
    subjects[table->count] = (struct subject){.name = strdup(name)};
    if (!subjects[table->count].name)
        return out_of_memory(run);
    *out = &subjects[table->count++];
    return CLSPAI_OK;
}

void table_free(struct table *table)
{
    for (int k = 0; k < table->count; k++) {
        struct subject *subject = &table->subjects[k];

        for (int r = 0; r < subject->row_count; r++) {
            result_free(&subject->rows[r].values);
            free(subject->rows[r].picture);
        }
        free(subject->rows);
        free(subject->picture);
        free(subject->path);
        free(subject->name);
    }
    free(table->subjects);
    *table = (struct table){0};
}

clspai_status subject_add_row(struct run *run, struct subject *subject, struct result *values)
{
    struct row *rows;

    if (values->incomplete || !(rows = realloc(subject->rows, (size_t)(subject->row_count + 1) * sizeof *rows)))
        return out_of_memory(run);
    subject->rows = rows;
    rows[subject->row_count++] = (struct row){.values = *values};
    *values = (struct result){0};
    return CLSPAI_OK;
}

struct row *subject_find_row(const struct subject *subject, const char *configuration)
{
    for (int r = 0; r < subject->row_count; r++)
        if (result_says(&subject->rows[r].values, "configuration", configuration))
            return &subject->rows[r];
    return NULL;
}

bool subject_is_system(const struct subject *subject)
{
    return subject->row_count > 0 && result_has(&subject->rows[0].values, "kind");
}

double row_seconds(const struct row *row)
{
    return row && result_number(&row->values, "converged") > 0 ? result_number(&row->values, "seconds.total")
                                                               : INFINITY;
}

double subject_best_seconds(const struct subject *subject)
{
    double best = INFINITY;

    for (int r = 0; r < subject->row_count; r++)
        best = fmin(best, row_seconds(&subject->rows[r]));
    return best;
}
