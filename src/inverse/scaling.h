/* The kernels fit only on the left, and see no scales. The scaling and permutation turn A into the matrix X that
 * they see, and what they fit to X back into M:
 *
 *   B = the scaled and permuted A (see sparse/scaling.h),   X = B or, on the right, its transpose
 *   M(j, row_of[i]) = column_scale[j] W(j, i) row_scale[i],  where W is the fit or, on the right, its transpose
 */
#pragma once

#include "linalg/gather.h"
#include "options/options.h"
#include "sparse/scaling.h"

/* A zeroed struct owns nothing. */
struct device_scaling {
    bool is_right;
    bool is_symmetric;                       /* as for fsai, whose G takes only the scales of the columns */
    struct buffer *row_scale, *column_scale; /* NULL without scaling */
    struct buffer *row_of, *place_of;        /* a permutation and its inverse; NULL for the identity */
};

/* Gather maps, each made from the one before. A zeroed struct has none. */
struct chain {
    struct gather gathers[4];
    int count;
};

/* `host` is `a`, or NULL. */
clspai_status device_scaling_create(const struct device_csr *a, const struct csr *host, const struct options *options,
                                    struct device_scaling *scaling);
void device_scaling_free(struct device_scaling *scaling);

/* `like` has the order and the precision of A. */
clspai_status device_scaling_download(const struct device_scaling *scaling, const struct device_csr *like,
                                      struct scaling *out);

/* Each fills an empty chain: from A to X, from a pattern for M to one for the fit, and from the fit to M. */
clspai_status device_scaling_apply(const struct device_scaling *scaling, const struct device_csr *a,
                                   struct chain *chain);
clspai_status device_scaling_apply_to_pattern(const struct device_scaling *scaling, const struct device_csr *pattern,
                                              struct chain *chain);
clspai_status device_scaling_undo(const struct device_scaling *scaling, const struct device_csr *fitted,
                                  struct chain *chain);

/* The transpose of X where the chain from A holds it, which is on the right; else NULL. */
const struct device_csr *device_scaling_transposed(const struct device_scaling *scaling, const struct chain *inward,
                                                   const struct device_csr *a);

/* What the chain makes of `from`. */
const struct device_csr *chain_end(const struct chain *chain, const struct device_csr *from);
clspai_status chain_update(struct chain *chain, const struct device_csr *from);
void chain_free(struct chain *chain);
