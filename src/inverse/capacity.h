/* The capacity classes that an adaptive row tries in turn: ever larger storage, in local memory while it fits there. */
#pragma once

#include "inverse/fit.h"

#include "inverse/grow/row_storage.cl"

/* The rows of a sample, and the entries that they have room for. */
enum { MOST_SAMPLED = 512, SAMPLED_ENTRIES = 128 };

/* One size of storage, and how its rows are launched. */
struct capacity_class {
    struct row_storage storage;
    size_t bytes;
    bool in_local;
    int lanes;
    int64_t teams, rows_a_team;
};

static inline int32_t capacity_max_entries(const struct problem *problem)
{
    return MIN(problem->options->max_entries, problem->a->rows);
}

/* Rounded up. */
static inline int32_t capacity_mean_length(const struct device_csr *a)
{
    return (a->entries - 1) / a->rows + 1;
}

/* The class is in local memory only if it may be. */
struct capacity_class capacity_of(const struct problem *problem, struct row_storage storage, bool may_be_local);

/* Storage that no row outgrows, unless it is past what can be indexed. */
struct row_storage capacity_bound(const struct problem *problem);

/* Ample storage for rows of that many entries, for most matrices. */
struct row_storage capacity_guess(const struct problem *problem, int entries);

/* Storage for that share of the rows, by what a sample of them took. */
struct row_storage capacity_for_share(const struct problem *problem, const struct row_storage *sample, int count,
                                      double share);

/* For the rows that outgrew `storage`. Fails only if that was already the largest that can be indexed. */
clspai_status capacity_next(const struct problem *problem, struct row_storage *storage);
