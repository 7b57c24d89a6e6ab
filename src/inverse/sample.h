/* Sampling rows: one from each of several equal parts, and never in step with a grid. */
#pragma once

#include <stdint.h>

/* Which row of part k, of that many rows. */
static inline int32_t sample_within(int k, int32_t rows)
{
    return (int32_t)((uint64_t)((uint32_t)k * 2654435769U) * (uint64_t)rows >> 32);
}
