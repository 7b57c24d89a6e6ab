/* The baselines, jacobi and none. */
#pragma once

#include "reference/fit.h"

/* Row i holds the reciprocal of this: x_ii for jacobi, where that reciprocal is finite; else 1. */
double complex diagonal_divisor(const struct problem *problem, int32_t i);
void diagonal_judge(const struct problem *problem, const struct row *row, struct verdict *verdict);
