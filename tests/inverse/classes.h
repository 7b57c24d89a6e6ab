/* The size classes of the test's device. */
#pragma once

#include "inverse/tuning.h"
#include "support/device.h"

/* Those for a matrix of short rows. */
static inline int classes_of(enum method method, clspai_scalar scalar, enum trial trial,
                             struct size_class classes[MOST_CLASSES])
{
    struct buffer start = {.device = test_device};

    return tuning_classes(&(struct device_csr){1, 1, 1, scalar, .start = &start}, method, trial, classes);
}
