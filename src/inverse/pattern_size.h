/* Refusing a power of a pattern that would pass the limit on entries, before any of it is made. */
#pragma once

#include "linalg/device_csr.h"

/* For that power of `base`, which holds its diagonal and has rows of at most `longest` entries, with each row cut to
 * `most`. One that is only just past the limit may get by, and is then refused when its entries are counted. */
clspai_status pattern_size_check(const struct device_csr *base, int32_t longest, int power, int32_t most);
