/* Model problems: stencils with random weights on an N x N x N grid. */
#pragma once

#include "sparse/csr.h"

/* Whether `source` begins with "gen:". */
bool model_is_named(const char *source);

/* `name` is "gen:KIND:N[:SKEW]", with KIND one of grid7, grid27, ragged and block81. Skew 0 is positive definite. */
clspai_status model_create(struct log *log, const char *name, struct csr *out);
