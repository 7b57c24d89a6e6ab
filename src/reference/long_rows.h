/* A dense row lies in the pattern of most other rows, and walking it for each of them would be quadratic. Where it
 * meets no other row of a sum only its norm matters, and a tree of partial norms gives that without cancellation. */
#pragma once

#include "reference/row.h"

struct long_rows {
    const struct csr *a;
    double *tree; /* node k holds the norm of nodes 2k and 2k + 1; the leaves are the entries. NULL: no long row */
};

clspai_status long_rows_create(struct log *log, const struct csr *a, struct long_rows *out);
void long_rows_free(struct long_rows *rows);

/* The position in `list` of a row that is far longer than the others together, or -1. */
int32_t long_rows_find(const struct long_rows *rows, const int32_t *list, int32_t count);

/* Lists the entries of a row that lie in the set's columns, and returns the norm of all its other entries. `entry` has
 * room for one entry a column. */
double long_rows_split(const struct long_rows *rows, int32_t row, const struct sum *set, int32_t *entry,
                       int32_t *count);
