/* One V-cycle as an operator. */
#pragma once

#include "multilevel/level.h"

/* It shares the levels' buffers. */
clspai_status v_cycle_create(const struct level *levels, int depth, struct application use, struct linop **out);
