/* Between the user's matrices and those of the problem. With B(i,j) = r_i A(row_of[i], j) c_j and W built for B,
 *
 *     M(j, row_of[i]) = c_j W(j,i) r_i        and for fsai        G(j,i) = W(j,i) r_i.
 *
 * For side right the problem holds the transposes of B and W. */
#pragma once

#include "options/options.h"
#include "sparse/scaling.h"

/* A zeroed struct owns nothing. */
struct folding {
    struct scaling scaling; /* empty with no scaling */
    bool is_transposed, is_factor;
    bool is_sound; /* B is what the formula above says */
};

/* Points *x at the matrix of the problem: A itself, or `storage`. The caller frees that and the folding either way. */
clspai_status folding_create(struct log *log, const struct csr *a, const struct options *options, struct folding *out,
                             struct csr *storage, const struct csr **x);
void folding_free(struct folding *folding);

/* Points *w at the W of an M: M itself, or `storage`, which the caller frees. */
clspai_status folding_undo(struct log *log, const struct folding *folding, const struct csr *m, struct csr *storage,
                           const struct csr **w);

/* Turns W into M. */
clspai_status folding_apply(struct log *log, const struct folding *folding, struct csr *w);
