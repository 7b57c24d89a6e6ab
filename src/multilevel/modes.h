/* The unknowns of the finest level: their blocks, and the vectors that A nearly annihilates. */
#pragma once

#include "inverse/preconditioner.h"
#include "multilevel/coarsen.h"

/* Validates a user's table for OPTION_COORDINATES or OPTION_MODES, and makes a copy with every entry. */
clspai_status modes_fill_in(struct log *log, enum option option, const struct csr *table, struct csr *out);

/* Makes that copy as the options hold it: of size at most 1, and coordinates about their centre. */
clspai_status modes_prepare(struct log *log, enum option option, struct csr *full);

/* Refuses a block, coordinates or modes that do not fit a matrix of that order and type. */
clspai_status modes_validate(struct log *log, const struct options *options, int32_t rows, bool is_complex);

/* Settles the options' block and coarsening. Free *out after a failure too. */
clspai_status unknowns_create(const struct subject *subject, struct options *options, struct unknowns *out);
