/* Rows grouped by size class, so that each launch serves one class: see kernels/inverse/schedule.cl. */
#pragma once

#include "inverse/statistics.h"
#include "inverse/tuning.h"

/* Rows list[first], list[first + 1], ...; without a list, rows first, first + 1, ... */
struct row_set {
    struct buffer *list; /* borrowed */
    int32_t first, count;
};

struct batch {
    struct size_class size_class;
    struct row_set rows; /* the last of each supernode */
    int32_t fitted;      /* all the rows of those */
    int32_t longest;
    int32_t most_listed;      /* for scratch_gram.cl: the most entries that a row's A(J,:) has outside its dense rows */
    struct buffer *supernode; /* borrowed: their sizes, by row; NULL if each row is by itself */
};

/* A zeroed struct owns nothing. Making it again uses its buffers again. */
struct schedule {
    struct batch batches[MOST_CLASSES];
    int count;
    struct buffer *placed, *supernode, *census;
};

/* The rows may be a list from position 0, or a range. */
clspai_status schedule_make(const struct device_csr *a, const struct statistics *statistics, const struct device_csr *m,
                            enum method method, enum trial trial, struct row_set rows, struct schedule *schedule);
void schedule_free(struct schedule *schedule);
