/* The assignment problem by auction, for matrices on which augmenting paths grow long. */
#pragma once

#include "sparse/assignment.h"

/* Starts from the assignment's column duals. If it ends within a bounded effort, which it never does on a singular
 * matrix, it replaces the assignment with a full one whose reduced costs are at least -1e-11.
 * Otherwise the assignment stays as it was. */
clspai_status auction_solve(struct log *log, const struct csr *costs, struct assignment *assignment);
