/* One row of the reference. */
#pragma once

#include "reference/fit.h"

/* Row i of W before the filter, and its fit. Sets *is_doubtful if the device's rounding could choose another pattern.
 */
clspai_status build_unfiltered_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *row,
                                   struct fit *fit, bool *is_doubtful);
