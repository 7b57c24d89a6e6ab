/* Sums over a vector that stay on the device, as one part for each work-group: see kernels/linalg/sums.cl. */
#pragma once

#include "device/program.h"

/* A zeroed struct owns nothing. */
struct sums {
    struct buffer *written; /* where a kernel leaves its parts */
    struct buffer *folded;
    const struct buffer *parts; /* after sums_close: whichever of those two is to be read */
    int count;                  /* of parts, for each column */
    int columns;
};

/* As arguments of LAUNCH, to match SUMS in the kernels. */
#define SUMS(sums) BUFFER((sums)->parts), INT((sums)->count)

/* The size of a work-group of a TEAM_KERNEL. */
static inline int team_size(const struct device *device)
{
    return device->serial ? 1 : device->group;
}

/* How many work-groups should share a walk over `length` values. */
int team_count(const struct device *device, int64_t length);

/* The work-items for so many work-groups on a block, each work-item with one column: see kernels/linalg/columns.cl. */
static inline int64_t team_items(const struct device *device, int64_t groups, int columns)
{
    return groups * (device->serial ? columns : device->group);
}

/* The define for a program that walks blocks. */
#define COLUMNS_DEFINE(columns) "-DCOLUMNS=%d", (columns)

/* These go around the launch of a kernel that sums in `groups` work-groups. */
clspai_status sums_open(struct sums *sums, struct device *device, int groups);
clspai_status sums_open_block(struct sums *sums, struct device *device, int groups, int columns);
clspai_status sums_close(struct sums *sums, clspai_scalar scalar);

/* Waits for the totals: the real part of w^H y, and y^H y. */
clspai_status sums_read(const struct sums *sums, clspai_scalar scalar, double *dot, double *square);
void sums_free(struct sums *sums);
