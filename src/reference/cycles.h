/* The residual on a graph with hubs, where the product is dense though its factors are not. */
#pragma once

#include "sparse/csr.h"

/* The Frobenius norm of L X - I, or with `is_factor` of L X L^H - identity I. It is NaN where forming the product's
 * rows is about as quick, or where this way would lose digits. */
clspai_status residual_by_cycles(struct log *log, const struct csr *l, const struct csr *x, bool is_factor,
                                 double identity, double *out);
