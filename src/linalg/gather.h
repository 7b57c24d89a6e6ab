/* A gather map holds another matrix's entries, moved or rescaled. It remembers how, so new values need no pattern work.
 */
#pragma once

#include "linalg/device_csr.h"

/* A zeroed struct owns nothing. Made from a mere pattern, a gather is a mere pattern. */
struct gather {
    struct device_csr matrix;
    struct buffer *source;                   /* for each entry, its position in the other matrix */
    struct buffer *row_scale, *column_scale; /* or, with no source, the factors; NULL for ones */
};

/* Not conjugated. */
clspai_status gather_transpose(const struct device_csr *from, struct gather *out);

/* The same without the map, for values that will not change. */
clspai_status device_csr_transpose(const struct device_csr *from, struct device_csr *out);

/* Row i is row row_of[i] of `from`. */
clspai_status gather_permute(const struct device_csr *from, struct buffer *row_of, struct gather *out);
clspai_status gather_scale(const struct device_csr *from, struct buffer *row_scale, struct buffer *column_scale,
                           struct gather *out);

/* Takes the values that `from` has now. Allocates nothing. */
clspai_status gather_update(struct gather *gather, const struct device_csr *from);
void gather_free(struct gather *gather);
