/* Permuting and scaling A into a matrix B whose inverse is easier to approximate. No result depends on the number of
 * threads. */
#pragma once

#include "sparse/csr.h"

/* No scale is above this or below its reciprocal. */
#define LARGEST_SCALE 0x1p1020

/* B(i, j) = row_scale[i] A(row_of[i], j) column_scale[j]. A zeroed struct owns nothing. */
struct scaling {
    int32_t *row_of; /* NULL for the identity */
    double *row_scale, *column_scale;
};

/* The row of A that is row i of B. */
static inline int32_t source_row(const struct scaling *scaling, int64_t i)
{
    return scaling->row_of ? scaling->row_of[i] : (int32_t)i;
}

/* Ruiz's iteration: the largest magnitude in each row and column of B is near 1, and an empty one gets the scale 1.
 * With `symmetric`, A is square and both scales are the same: 1 / sqrt|a_ii| wherever a_ii is not zero. */
clspai_status scaling_equilibrate(struct log *log, const struct csr *a, bool symmetric, struct scaling *out);

/* Permutes for the largest product on the diagonal, and scales so that |b_ii| = 1 and |b_ij| <= 1. Where no scales in
 * the range of a double can do that, it equilibrates instead and gives a notice. A stored zero is no entry.
 * The effort is bounded: a large matrix that would take more gets a product and a bound near those, with a notice from
 * 1% on. A structurally singular matrix is CLSPAI_ERROR_UNSUITABLE. */
clspai_status scaling_match(struct log *log, const struct csr *a, struct scaling *out);

/* B has the pattern of A, stored zeros included, with its rows permuted. */
clspai_status scaling_apply(struct log *log, const struct csr *a, const struct scaling *scaling, struct csr *b);

/* Free `to` after a failure too. */
clspai_status scaling_copy(struct log *log, const struct scaling *from, int32_t rows, struct scaling *to);
void scaling_free(struct scaling *scaling);
