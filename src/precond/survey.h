/* What fitting needs to know about A: see kernels/survey.cl. */
#pragma once

#include "precond/preconditioner.h"

/* A zeroed struct owns nothing. */
struct survey {
    struct buffer *weight;
    struct buffer *lower_end; /* for fsai */
    struct buffer *found;
    int32_t longest;
    int32_t longest_sparse; /* of the rows that are not dense; not for fsai */
    bool has_whole_diagonal;
    bool is_negative; /* for fsai */
};

/* Takes the survey, or takes it again for new values with no allocation. For fsai, refuses an A that is not Hermitian
 * or whose diagonal is not of one sign. */
clspai_status survey_take(const struct device_csr *a, enum method method, struct row_range range,
                          struct survey *survey);
void survey_free(struct survey *survey);

/* Whether A may be definite: Hermitian, with a diagonal of one sign. */
clspai_status survey_definiteness(const struct device_csr *a, bool *out);

/* Fills the diagonal pattern `m` for jacobi or none. */
clspai_status survey_fill_diagonal(const struct device_csr *a, enum method method, struct device_csr *m);
