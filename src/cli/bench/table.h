/* What a benchmark has found: for each matrix, a row for each configuration. */
#pragma once

#include "../command.h"
#include "../report/csv.h"

/* The values of a row, under the names that they have in the CSV and in JSON. */
extern const struct column row_columns[];

struct row {
    struct result values;
    char *picture; /* of M, as a data address; may be NULL */
};

/* A file or a model problem. */
struct subject {
    char *name;          /* the path, made printable */
    char *path;          /* NULL if only the resumed CSV knows it */
    bool was_found;      /* in a folder, and not named by the user */
    const char *skipped; /* the reason, or NULL */
    char *picture;       /* of A, as a data address; may be NULL */
    struct row *rows;
    int row_count;
};

/* A zeroed table is empty. */
struct table {
    struct subject *subjects;
    int count;
};

/* The subject of that name, which is added if it is new. The pointer lasts until another one is added. */
clspai_status table_subject(struct run *run, struct table *table, const char *name, struct subject **out);
void table_free(struct table *table);

/* Moves `values` into a new last row. */
clspai_status subject_add_row(struct run *run, struct subject *subject, struct result *values);

/* NULL if there is none. */
struct row *subject_find_row(const struct subject *subject, const char *configuration);

/* Whether it was read, and is a system that can be solved. */
bool subject_is_system(const struct subject *subject);

/* Set-up plus solve; infinite unless it converged. `row` may be NULL. */
double row_seconds(const struct row *row);

/* The least of those. */
double subject_best_seconds(const struct subject *subject);
