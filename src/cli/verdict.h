/* What the program says about the outcome of a solve. */
#pragma once

#include "command.h"

/* Otherwise x, M and the solver are those of one attempt, and the iterations those of another. */
bool verdict_is_of_last(const struct result *result);

/* The lines of the text report on the outcome, the residuals and the error. */
void verdict_print(FILE *out, const struct result *result);

/* For a solve that fell short: notes that, and says why and what may help. */
void verdict_give(struct run *run);
