/* Patterns that grow row by row. These are the plain twins of the kernels: each step solves its row afresh. */
#pragma once

#include "reference/fit.h"

/* The device takes candidates from no more than this many entries of one row or column. */
enum { CANDIDATE_BOUND = 1024 };

/* For spai, a column past that bound gives this many of its rows, evenly spaced, and its own. */
enum { CANDIDATE_SAMPLE = 64 };

/* For spai, a residual with more entries than this, and than four times what the row's length explains, gives
 * candidates only where its square is at least the mean of this many. */
enum { CROWDED_RESIDUAL = 256 };

/* For spai, a longer row is no candidate. */
enum { CANDIDATE_LENGTH = 4096 };

/* Each grows the pattern of row i, and sets *is_doubtful if rounding could have decided one of its choices otherwise.
 */
clspai_status adaptive_spai_grow(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                                 bool *is_doubtful);
clspai_status adaptive_fsai_grow(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                                 bool *is_doubtful);

/* Each judges the values of a row that holds its diagonal, on its own pattern, and then where it stopped growing. */
clspai_status adaptive_spai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                                  struct verdict *verdict);
clspai_status adaptive_fsai_judge(struct worker *worker, const struct problem *problem, const struct row *row,
                                  struct verdict *verdict);
