/* What the author of a grid meant by it. Each guess adds to the remark of `notes`, and where two readings remain, the
 * failure names both. The caller frees `triplets`, on failure too. */
#pragma once

#include "io/grid.h"

/* Columns of values, without a heading or an index. `rows` is the number that the caller expects, or 0. */
clspai_status table_as_columns(struct log *log, struct grid *grid, int64_t rows, struct market_notes *notes,
                               struct triplets *triplets);

/* A matrix: lines of row, column and value, with or without a size line, or a square table. */
clspai_status table_as_matrix(struct log *log, struct grid *grid, struct market_notes *notes,
                              struct triplets *triplets);
