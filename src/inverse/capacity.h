/* The capacity classes that an adaptive row tries in turn, from local memory to ever larger slices of scratch. */
#pragma once

#include "inverse/fit.h"

#include "inverse/grow/row_storage.cl"

/* One size of storage, and how its rows are launched. */
struct capacity_class {
    struct row_storage storage;
    bool in_local;
    int lanes;
    int64_t teams, rows_a_team;
};

static inline int32_t capacity_max_entries(const struct problem *problem)
{
    return MIN(problem->options->max_entries, problem->a->rows);
}

size_t storage_bytes(struct row_storage storage, clspai_scalar scalar, bool in_local);
struct capacity_class capacity_first(const struct problem *problem);

/* Fails only if the last storage was already the largest that can be indexed. */
clspai_status capacity_next(const struct problem *problem, struct capacity_class *capacity);
