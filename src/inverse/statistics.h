/* Row statistics: what fitting and auto need to know about A: see kernels/inverse/statistics.cl. */
#pragma once

#include "inverse/preconditioner.h"

/* A zeroed struct owns nothing. */
struct statistics {
    struct buffer *weight;
    struct buffer *lower_end; /* for fsai */
    struct buffer *found;
    struct buffer *long_rows; /* those of more than longest_short entries, in any order */
    int32_t long_count, longest_short;
    int32_t longest;
    int32_t longest_sparse; /* of the rows that are not dense; not for fsai */
    bool has_whole_diagonal;
    bool has_zero_diagonal;

    /* For fsai. A held row has no nonzero off its diagonal; it may be empty. */
    bool is_hermitian;   /* to 1e-6 of sqrt|a_ii a_jj|, apart from the columns of held rows */
    bool seems_definite; /* that, and the diagonal has one sign, apart from held rows */
    bool is_negative;
    bool has_held_columns; /* other rows have nonzeros in the columns of held rows */
    bool is_inexact;       /* A differs from the matrix that statistics_hermitian_part gives */
    int32_t unlike_row;    /* if A is not Hermitian: the first row that differs from its column */
};

/* `count` rows, with 2^shift work-items each: those in `list`, or else all those of at most `most` entries. */
struct row_map {
    int32_t count;
    int shift;
    struct buffer *list;
    int32_t most;
};

/* Launches a kernel whose first arguments are the ROW_MAP of kernels/inverse/row_map.cl. */
#define LAUNCH_ROWS(program, name, map, ...)                                                                           \
    LAUNCH(program, name, (int64_t)(map).count << (map).shift, INT((map).count), INT((map).shift), BUFFER((map).list), \
           INT((map).most), __VA_ARGS__)

/* Gives the short rows of `a` 2^shift work-items each, and the long ones a work-group each. Returns how many maps that
 * takes. With no statistics, every row counts as short. */
int statistics_map_rows(const struct statistics *statistics, const struct device_csr *a, int shift,
                        struct row_map maps[2]);

/* Takes them, or takes them again for new values with no allocation. For fsai, refuses an A that does not seem
 * definite. */
clspai_status statistics_take(const struct device_csr *a, enum method method, struct row_range range,
                              struct statistics *statistics);
void statistics_free(struct statistics *statistics);

/* Those for fsai, of any A: it is not refused, but may not seem definite. */
clspai_status statistics_judge(const struct device_csr *a, struct statistics *statistics);

/* The Hermitian part of an A that seems definite, with its held rows decoupled: see kernels/inverse/hermitian.cl.
 * `part` is empty, or from an earlier call for the same pattern. Free it after a failure too. `marks` is scratch for
 * buffer_ensure, which the caller keeps or releases. */
clspai_status statistics_hermitian_part(const struct device_csr *a, const struct statistics *statistics,
                                        struct row_range range, struct buffer **marks, struct device_csr *part);

/* The columns of `m` that have no nonzero. */
clspai_status statistics_zero_columns(const struct device_csr *m, struct buffer **marks, int64_t *out);

/* Another owner of the same buffers. */
struct statistics statistics_share(const struct statistics *statistics);

/* Fills the diagonal pattern `m` for jacobi or none. */
clspai_status statistics_fill_diagonal(const struct device_csr *a, enum method method, struct device_csr *m);
