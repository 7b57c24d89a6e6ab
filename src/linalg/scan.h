/* Prefix sums on the device. */
#pragma once

#include "device/buffer.h"

struct scan_totals {
    int64_t sum, largest;
};

/* Turns `count` ints into count + 1: the sum of those before each, and their total. Those are meaningless if the total
 * passes 2^31 - 1. Waits for the device. */
clspai_status scan_in_place(struct buffer *values, int32_t count, struct scan_totals *out);
