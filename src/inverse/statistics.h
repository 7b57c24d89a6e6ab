/* What fitting needs to know about A: see kernels/inverse/statistics.cl. */
#pragma once

#include "inverse/inverse.h"

/* A zeroed struct owns nothing. */
struct statistics {
    struct buffer *weight;
    struct buffer *lower_end; /* for fsai */
    struct buffer *found;
    int32_t longest;
    int32_t longest_sparse; /* of the rows that are not dense; not for fsai */
    bool has_whole_diagonal;
    bool is_negative; /* for fsai */
};

/* Takes the statistics, or takes it again for new values with no allocation. For fsai, refuses an A that is not
 * Hermitian or whose diagonal is not of one sign. */
clspai_status statistics_take(const struct device_csr *a, enum method method, struct row_range range,
                              struct statistics *statistics);
void statistics_free(struct statistics *statistics);

/* Whether A may be definite: Hermitian, with a diagonal of one sign. */
clspai_status statistics_definiteness(const struct device_csr *a, bool *out);

/* Fills the diagonal pattern `m` for jacobi or none. */
clspai_status statistics_fill_diagonal(const struct device_csr *a, enum method method, struct device_csr *m);
