/* Static patterns, one row at a time. */
#pragma once

#include "reference/fit.h"

/* Whether the options leave the pattern to the M that is checked. */
static inline bool pattern_is_own(const struct options *options)
{
    return options->adaptive || (options_given(options, OPTION_PATTERN) && !options->pattern);
}

/* Row i of the pattern, capped, with zero values. */
clspai_status pattern_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *out);

/* Fails a row whose pattern is not that one, unless it differs only within rounding of the threshold or of a tie. */
void pattern_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                   struct verdict *verdict);
