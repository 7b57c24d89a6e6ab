/* One V-cycle as an operator. */
#pragma once

#include "multilevel/level.h"

/* It shares the levels' buffers. A level that is much smaller than the one above is visited more than once, but none
 * more than `most_visits` times in all. That is 1 unless the cycle is definite. */
clspai_status v_cycle_create(const struct level *levels, int depth, int most_visits, struct application use,
                             struct linop **out);
