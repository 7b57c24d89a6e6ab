/* The scaling, permutation and transposition between the user's matrices and those of the problem.
 * With B(i,j) = r_i A(row_of[i], j) c_j and W built for B,
 *
 *     M(j, row_of[i]) = c_j W(j,i) r_i        and for fsai        G(j,i) = W(j,i) r_i.
 *
 * For side right the problem holds the transposes of B and W. */
#pragma once

#include "options/options.h"
#include "sparse/scaling.h"

/* A zeroed struct owns nothing. */
struct transform {
    struct scaling scaling; /* empty with no scaling */
    bool is_transposed, is_factor;
    bool is_sound; /* B is what the formula above says */
};

/* Points *x at the matrix of the problem: A itself, or `storage`. Free `out` and `storage` after a failure too. */
clspai_status transform_create(struct log *log, const struct csr *a, const struct options *options,
                               const struct scaling *kept, struct transform *out, struct csr *storage,
                               const struct csr **x);
void transform_free(struct transform *transform);

/* Each is the power of the scales that it applies. */
enum direction { M_TO_W = -1, W_TO_M = 1 };

/* Points *to at the W of an M, or at the M of a W: `from` itself, or `storage`, which the caller frees and which
 * may be `from`. */
clspai_status transform_apply(struct log *log, const struct transform *transform, enum direction direction,
                              const struct csr *from, struct csr *storage, const struct csr **to);
