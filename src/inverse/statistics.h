/* Row statistics: what fitting and auto need to know about A: see kernels/inverse/statistics.cl. */
#pragma once

#include "inverse/preconditioner.h"

/* A zeroed struct owns nothing. */
struct statistics {
    struct buffer *weight;
    struct buffer *lower_end; /* for fsai */
    struct buffer *found;
    int32_t longest;
    int32_t longest_sparse; /* of the rows that are not dense; not for fsai */
    bool has_whole_diagonal;
    bool seems_definite; /* for fsai: A is Hermitian, with a diagonal of one sign */
    bool is_negative;
};

/* Takes them, or takes them again for new values with no allocation. For fsai, refuses an A that is not
 * Hermitian or whose diagonal is not of one sign. */
clspai_status statistics_take(const struct device_csr *a, enum method method, struct row_range range,
                              struct statistics *statistics);
void statistics_free(struct statistics *statistics);

/* Those for fsai, of any A: it is not refused, but may not seem definite. */
clspai_status statistics_judge(const struct device_csr *a, struct statistics *statistics);

/* Another owner of the same buffers. */
struct statistics statistics_share(const struct statistics *statistics);

/* Fills the diagonal pattern `m` for jacobi or none. */
clspai_status statistics_fill_diagonal(const struct device_csr *a, enum method method, struct device_csr *m);
