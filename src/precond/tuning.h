/* The size classes: which kernel, in which shape, fits rows of which length on which device. */
#pragma once

#include "precond/preconditioner.h"

#include "constants.cl"

struct size_class {
    enum tier tier;
    const char *file;
    int32_t entries; /* the longest row of M that it takes */
    int32_t reach;   /* the longest row of A that such a row may read */
    int order;       /* in the fast tiers, the dense array's: see kernels/fit/guard.cl */
    int side;        /* in the team tier: see kernels/fit/tiles.cl */
    int lanes;       /* work-items a row */
    int rows_a_team; /* in the fast tiers: the rows that those work-items take in turn */
    int threads;     /* work-items a work-group */
};

/* Lists the classes in the order in which a row tries them, and returns how many there are. The last takes any row. */
int tuning_classes(const struct device *device, enum method method, clspai_scalar scalar, bool scratch_only,
                   struct size_class classes[MOST_CLASSES]);

/* How many work-items share one row that is in scratch, or growing. */
int tuning_lanes(const struct device *device, int wanted);

/* The order of the array in kernels/fit/bordered.cl. */
int tuning_bordered_order(const struct device *device);

/* How many rows of a scratch class to work on at once, where memory allows. */
int64_t tuning_scratch_rows(const struct device *device, const struct size_class *size_class);

/* How many operations a scratch work-item, or a compute unit of a fast tier, may be given in one launch. */
int64_t tuning_scratch_budget(const struct device *device);
double tuning_launch_budget(const struct device *device);
