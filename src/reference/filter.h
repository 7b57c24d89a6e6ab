/* The filter. An off-diagonal entry goes if its size as an unknown of the local problem is below t: that is
 * |w_ij| ||x_j||, or |g_ij| sqrt|x_jj| for fsai, whose row is then rescaled to g X g^H = 1. */
#pragma once

#include "reference/fit.h"

/* Filters a row that has the pattern of `fit`. */
void filter_apply(const struct problem *problem, const struct fit *fit, struct row *row);

/* Judges a filtered row against the row that it was made from. */
clspai_status filter_judge_known(struct worker *worker, const struct problem *problem, const struct row *unfiltered,
                                 const struct row *row, struct verdict *verdict);

/* Judges a filtered row against the filtered reference. Where more than one row could rightly have gone into the
 * filter, a row that differs is undecided and not wrong. */
clspai_status filter_judge_alone(struct worker *worker, const struct problem *problem, const struct row *row,
                                 struct verdict *verdict);
