/* The unknowns of the finest level: their blocks, and the vectors that A nearly annihilates. */
#pragma once

#include "multilevel/coarsen.h"
#include "options/options.h"

/* Validates a user's table for OPTION_COORDINATES or OPTION_MODES, and stores it as the options hold it: with every
 * entry, of size at most 1, and coordinates about their centre. */
clspai_status modes_prepare(struct log *log, enum option option, const struct csr *table, struct csr *out);

/* Refuses a block, coordinates or modes that do not fit a matrix of that order and type. */
clspai_status modes_validate(struct log *log, const struct options *options, int32_t rows, bool is_complex);

/* Settles the options' block and coarsening. Free *out after a failure too. */
clspai_status unknowns_create(const struct device_csr *a, struct options *options, struct unknowns *out);
