/* A scaling that does not follow from A, as comments in the file of M: for each row of the scaled matrix, the row of A
 * from 1, its scale, and the scale of the column. */
#pragma once

#include "io/output.h"
#include "io/text.h"
#include "sparse/scaling.h"

#define MARKET_SCALING "% clspai scaling: "

/* Adds the row that follows that prefix, and counts it. */
clspai_status kept_scaling_add(struct log *log, struct span numbers, int32_t *count, struct scaling *scaling);

/* Refuses one whose rows are not those of the matrix. */
clspai_status kept_scaling_check(struct log *log, const struct scaling *scaling, int32_t count, int32_t rows);

clspai_status kept_scaling_write(struct output *output, const struct scaling *scaling, int32_t rows);
