/* Coarsening: the prolongator P from the next coarser level to this one. */
#pragma once

#include "linalg/workspace.h"
#include "multilevel/rows.h"

/* What a level's unknowns stand for. Each step turns it into that of the coarser level. A zeroed struct owns nothing.
 */
struct unknowns {
    int block;                /* at a node */
    bool by_size;             /* for a split: as in struct traits */
    struct buffer *component; /* for a split with blocks: a char for each, made on first use */
    struct buffer *modes;     /* for aggregates: row by row, in A's type */
    int mode_count;
};

/* Each gives a P in A's type, which has no columns where A has no strong couplings. */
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

/* An independent set is found in rounds, and a kernel that leaves points open writes its round to `last_open`. A read
 * costs more than an idle round, so it looks only at some. */
static inline clspai_status rounds_have_ended(struct buffer *last_open, int32_t round, bool *out)
{
    int32_t last = round;
    clspai_status status = round >= 4 && round % 2 == 0 ? buffer_read(last_open, 0, sizeof last, &last) : CLSPAI_OK;

    *out = last < round;
    return status;
}
