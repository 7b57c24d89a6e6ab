/* The filter. An off-diagonal entry goes if its size as an unknown of the local problem is below t: that is
 * |w_ij| ||x_j||, or |g_ij| sqrt|x_jj| for fsai, whose row is then rescaled to g X g^H = 1. */
#pragma once

#include "reference/fit.h"

/* The factor on the unknowns y that the filter leaves. */
static inline double filter_rescaling(const struct fit *fit, const double complex *y)
{
    return fit->is_hermitian ? 1 / fit_norm(fit, y) : 1;
}

/* Row i of W before the filter, and its fit. Sets *is_doubtful if the device's rounding could pick another pattern. */
clspai_status unfiltered_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *row,
                             struct fit *fit, bool *is_doubtful);

/* Judges a filtered row against the row that it was made from. */
clspai_status filter_judge_known(struct worker *worker, const struct problem *problem, const struct row *unfiltered,
                                 const struct row *row, struct verdict *verdict);

/* Judges a filtered row against the filtered reference. Where more than one row could rightly have gone into the
 * filter, a row that differs is undecided and not wrong. */
clspai_status filter_judge_alone(struct worker *worker, const struct problem *problem, const struct row *row,
                                 struct verdict *verdict);
