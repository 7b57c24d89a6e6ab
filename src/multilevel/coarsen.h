/* Coarsening: the prolongator P from the next coarser level to this one. */
#pragma once

#include "linalg/workspace.h"
#include "multilevel/rows.h"

/* What a level's unknowns stand for. Each step turns it into that of the coarser level. A zeroed struct owns nothing.
 */
struct unknowns {
    int block; /* at a node */
    bool is_definite;
    bool by_size, is_mild;    /* as in struct traits */
    struct buffer *component; /* for a split with blocks: a char for each, made on first use */
    struct buffer *modes;     /* for aggregates: row by row, in A's type */
    int mode_count;
};

/* Each gives a P, which has no columns where A has no strong couplings. That of a split is in single precision. */
clspai_status coarsen_by_split(const struct device_csr *a, const struct roles *roles, struct unknowns *unknowns,
                               struct device_csr *out);
clspai_status coarsen_by_aggregates(const struct device_csr *a, const struct roles *roles, struct unknowns *unknowns,
                                    struct workspace *workspace, struct device_csr *out);

static inline void unknowns_free(struct unknowns *unknowns)
{
    buffer_release(unknowns->component);
    buffer_release(unknowns->modes);
    *unknowns = (struct unknowns){0};
}

/* An independent set is found in rounds. In those that are read, a kernel that leaves points open writes the round to
 * `last_open`. A read costs more than an idle round. */
static inline bool round_is_read(int32_t round)
{
    return round >= 6 && round % 2 == 0;
}

static inline clspai_status rounds_have_ended(struct buffer *last_open, int32_t round, bool *out)
{
    int32_t last = round;
    clspai_status status = round_is_read(round) ? buffer_read(last_open, 0, sizeof last, &last) : CLSPAI_OK;

    *out = last < round;
    return status;
}
