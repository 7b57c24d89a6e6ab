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
struct problem {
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
    struct problem *problems;
    int count;
};

/* The problem of that name, which is added if it is new. The pointer lasts until another one is added. */
struct problem *table_problem(struct table *table, const char *name);
void table_free(struct table *table);

/* Moves `values` into a new last row. */
void problem_add_row(struct problem *problem, struct result *values);

/* NULL if there is none. */
struct row *problem_find_row(const struct problem *problem, const char *configuration);

/* Whether it was read, and is a system that can be solved. */
bool problem_is_system(const struct problem *problem);

/* Set-up plus solve; infinite unless it converged. `row` may be NULL. */
double row_seconds(const struct row *row);

/* The least of those. */
double problem_best_seconds(const struct problem *problem);
