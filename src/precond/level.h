/* The rooms that an adaptive row tries in turn, from local memory to ever larger slices of scratch. */
#pragma once

#include "precond/fit.h"

#include "grow/room.cl"

/* One size of room, and how its rows are launched. */
struct level {
    struct room room;
    bool in_local;
    int lanes;
    int64_t teams, rows_a_team;
};

static inline int32_t level_max_entries(const struct problem *problem)
{
    return MIN(problem->options->max_entries, problem->a->rows);
}

size_t room_bytes(struct room room, clspai_scalar scalar, bool in_local);
struct level level_first(const struct problem *problem);

/* Fails only if the last room was already the largest that can be indexed. */
clspai_status level_next(const struct problem *problem, struct level *level);
