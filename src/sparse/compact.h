/* Some rows of a large square matrix, as a small square one. The indices that they mention are renumbered in their own
 * order, so whatever goes to the lower index in the large matrix goes to the same one in the small. */
#pragma once

#include "sparse/arrays.h"

/* Rows as a caller has them: CSR arrays from base 0, and which row of the large matrix each is. */
struct loose_rows {
    int64_t count;
    struct array_format format;
    const void *indices, *starts, *columns, *values;
};

/* A zeroed struct owns nothing. */
struct compact {
    struct csr a;        /* a row that is not held is empty */
    bool *is_held;       /* by row of a */
    int64_t *global;     /* the index in the large matrix of each row and column of a, ascending */
    int64_t order;       /* of the large matrix */
    int32_t first, last; /* the rows of a that are the range */
};

/* `rows` come in any order, and include the range [first, last) of the large matrix. */
clspai_status compact_create(struct log *log, int64_t order, int64_t first, int64_t last, const struct loose_rows *rows,
                             struct compact *out);
void compact_free(struct compact *compact);

/* Refuses a matrix that lacks a row within `levels` steps of the range. With `lower`, the last step does not count rows
 * after the range. */
clspai_status compact_require_levels(struct log *log, const struct compact *compact, int levels, bool lower);

/* The range's rows of a pattern for the large matrix, renumbered; with `lower`, up to the diagonal. Refuses an entry in
 * a column whose row is not held. */
clspai_status compact_pattern(struct log *log, const struct compact *compact, const struct csr *pattern, bool lower,
                              struct csr *out);

/* Writes the range's rows, with the columns of the large matrix. A NULL array is skipped. */
clspai_status compact_export(struct log *log, const struct compact *compact, struct array_format format, void *starts,
                             void *columns, void *values);
