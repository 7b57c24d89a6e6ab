/* The kernels fit only on the left, and know no scaling. A frame turns A into the matrix X that they see, and what they
 * fit to X back into M:
 *
 *   B = the scaled and permuted A (see sparse/scaling.h),   X = B or, on the right, its transpose
 *   M(j, row_of[i]) = column_scale[j] W(j, i) row_scale[i],  where W is the fit or, on the right, its transpose
 */
#pragma once

#include "precond/options.h"
#include "precond/stage.h"

/* A zeroed struct owns nothing. */
struct frame {
    bool is_right, is_factor;
    struct buffer *row_scale, *column_scale; /* NULL without scaling */
    struct buffer *row_of, *place_of;        /* a permutation and its inverse; NULL for the identity */
};

/* Stages, each made from the one before. A zeroed struct has none. */
struct chain {
    struct stage stages[4];
    int count;
};

/* `host` is `a`, or NULL. */
clspai_status frame_create(const struct device_csr *a, const struct csr *host, const struct options *options,
                           struct frame *frame);
void frame_free(struct frame *frame);

/* Each fills an empty chain: from A to X, from a pattern for M to one for the fit, and from the fit to M. */
clspai_status frame_enter(const struct frame *frame, const struct device_csr *a, struct chain *chain);
clspai_status frame_enter_pattern(const struct frame *frame, const struct device_csr *pattern, struct chain *chain);
clspai_status frame_leave(const struct frame *frame, const struct device_csr *fitted, struct chain *chain);

/* The transpose of X where the chain from A holds it, which is on the right; else NULL. */
const struct device_csr *frame_transposed(const struct frame *frame, const struct chain *inward,
                                          const struct device_csr *a);

/* What the chain makes of `from`. */
const struct device_csr *chain_end(const struct chain *chain, const struct device_csr *from);
clspai_status chain_update(struct chain *chain, const struct device_csr *from);
void chain_free(struct chain *chain);
