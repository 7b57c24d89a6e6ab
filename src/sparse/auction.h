/* The assignment problem by auction, for matrices on which augmenting paths grow long. */
#pragma once

#include "sparse/assignment.h"

/* Starts from those column duals and that epsilon, and looks at about `effort` entries at most. Fills `assignment`,
 * which has its arrays, from the last round that it finishes. If it finishes none, as on a singular matrix, the slack
 * is infinite. */
clspai_status auction_solve(struct log *log, const struct csr *costs, const double *column_dual, double epsilon,
                            int64_t effort, struct assignment *assignment);
