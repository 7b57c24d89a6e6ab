/* Static patterns, made on the device: see kernels/inverse/pattern.cl. */
#pragma once

#include "inverse/statistics.h"
#include "linalg/workspace.h"

/* The pattern of M for `a`, with room for its values. `given` is the user's pattern, or NULL. */
clspai_status pattern_create(const struct device_csr *a, const struct statistics *statistics,
                             const struct device_csr *given, const struct options *options, struct row_range range,
                             struct workspace *workspace, struct device_csr *out, int64_t *capped);

/* Whether the pattern begins as all of A's, or for fsai of its lower triangle, before any power or cap. */
bool pattern_keeps_all(const struct statistics *statistics, const struct options *options);

/* The diagonal alone, with room for values. */
clspai_status pattern_diagonal(const struct device_csr *a, struct device_csr *out);

/* `m` without its small entries: see kernels/inverse/filter.cl. */
clspai_status pattern_filter(const struct device_csr *a, const struct statistics *statistics,
                             const struct device_csr *m, const struct options *options, struct device_csr *out);
