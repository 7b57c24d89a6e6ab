/* A stage holds another matrix's entries, moved or rescaled. It remembers how, so new values need no pattern work. */
#pragma once

#include "precond/device_csr.h"

/* A zeroed struct owns nothing. Made from a mere pattern, a stage is a mere pattern. */
struct stage {
    struct device_csr matrix;
    struct buffer *source;                   /* for each entry, its position in the other matrix */
    struct buffer *row_scale, *column_scale; /* or, with no source, the factors; NULL for ones */
};

/* Not conjugated. */
clspai_status stage_transpose(const struct device_csr *from, struct stage *out);

/* Row i is row row_of[i] of `from`. */
clspai_status stage_permute(const struct device_csr *from, struct buffer *row_of, struct stage *out);
clspai_status stage_scale(const struct device_csr *from, struct buffer *row_scale, struct buffer *column_scale,
                          struct stage *out);

/* Takes the values that `from` has now. Allocates nothing. */
clspai_status stage_update(struct stage *stage, const struct device_csr *from);
void stage_free(struct stage *stage);
