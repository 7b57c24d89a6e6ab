/* The baselines, jacobi and none. */
#pragma once

#include "reference/fit.h"

/* Row i: 1 / x_ii for jacobi, where that is finite; else 1. */
clspai_status diagonal_row(struct log *log, const struct problem *problem, int32_t i, struct row *out);
void diagonal_judge(const struct problem *problem, const struct row *row, struct verdict *verdict);
