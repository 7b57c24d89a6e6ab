/* Static patterns, one row at a time. */
#pragma once

#include "reference/fit.h"

/* Whether the options leave the pattern to the M that is checked. */
static inline bool pattern_is_own(const struct options *options)
{
    return options_given(options, OPTION_PATTERN) && !options->pattern;
}

/* Row i of the pattern, capped, with zero values. Sets *is_doubtful if the device's rounding could choose another. */
clspai_status pattern_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                          bool *is_doubtful);

/* Fails a row, no longer than the cap, that differs from it by more than rounding of the threshold or of a tie. */
void pattern_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                   struct verdict *verdict);
