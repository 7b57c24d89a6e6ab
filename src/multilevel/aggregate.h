/* Aggregates of nodes: see kernels/multilevel/aggregate.cl. */
#pragma once

#include "linalg/workspace.h"
#include "multilevel/rows.h"

/* A zeroed struct owns nothing. */
struct aggregates {
    struct device_csr graph;   /* the strong couplings between nodes, and their weights */
    struct device_csr of_node; /* a pattern of nodes by aggregates, with at most one entry a row */
};

/* Free *out after a failure too. */
clspai_status aggregates_find(const struct device_csr *a, const struct roles *roles, int block,
                              struct workspace *workspace, struct aggregates *out);
void aggregates_free(struct aggregates *aggregates);
