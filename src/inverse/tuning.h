/* The size classes: which kernel, in which shape, fits rows of which length on which device. */
#pragma once

#include "inverse/preconditioner.h"

#include "inverse/constants.cl"

struct size_class {
    enum tier tier;
    const char *file;
    bool is_gram;    /* the file is fit/scratch_gram.cl */
    bool is_tensor;  /* the file is fit/tensor_spai.cl or fit/tensor_fsai.cl */
    bool looks_up;   /* a fast kernel that reads no long row of A in full: see kernels/inverse/fit/look_up.cl */
    int32_t entries; /* the longest row of M that it takes */
    int32_t reach;   /* the longest row of A that such a row may read */
    int order;       /* in the fast tiers, the dense array's: see kernels/inverse/fit/guard.cl */
    int side;        /* in the team tier: see kernels/inverse/fit/tiles.cl */
    int lanes;       /* work-items a row */
    int rows_a_team; /* in the fast tiers: the rows that those work-items take in turn */
    int threads;     /* work-items a work-group */
};

/* A row that a trial rejects goes on to a later one. Each trial sends the rows that it has no kernel for to those of
 * the later ones at once. */
enum trial {
    TRIAL_FAST, /* the item and team tiers */
    TRIAL_GRAM, /* for spai alone */
    TRIAL_LAST  /* Householder QR, unless a spai row meets a dense row of A; Cholesky for fsai */
};

/* The first trial in scratch. */
enum trial tuning_after_fast(enum method method, const struct options *options);

/* Lists the classes in the order in which a row tries them, and returns how many there are. The last takes any row. */
int tuning_classes(const struct device_csr *a, enum method method, enum trial trial,
                   struct size_class classes[MOST_CLASSES]);

/* Of rows of up to that many entries, the longest that scratch_gram.cl may get from that trial on; 0 if none. */
int32_t tuning_gram_entries(enum trial trial, int32_t entries, int32_t longest_in_a);

/* How many work-items share one row that is in scratch, or growing. */
int tuning_lanes(const struct device *device, int wanted);

/* How many rows of a scratch class to work on at once, where memory allows. */
int64_t tuning_scratch_rows(const struct device *device, const struct size_class *size_class);

/* How many operations a scratch work-item may be given in one launch. */
int64_t tuning_scratch_budget(const struct device *device);

/* An operation in twice the precision, on memory, takes as long as this many in a fast tier. */
enum { DD_OPERATION = 50 };

/* How many tasks of that many operations one launch may be given: at least one for each compute unit. */
int64_t tuning_tasks_a_launch(const struct device *device, double work);
