/* The files that a run writes. */
#pragma once

#include "command.h"

/* Refuses an output that cannot be written or that would replace an input, a Matrix Market file with another
 * kind of file, or a matrix with a vector; before any work is done. */
clspai_status outputs_validate(struct run *run);

/* Refuses an output that would replace this input, which may be "-" or NULL. */
clspai_status outputs_protect(struct run *run, const char *input);

/* Whether an output of this name, which may be NULL, is standard output. */
bool output_is_standard(const char *path);

/* Whether it is a regular file that exists. */
bool output_is_regular(const char *path);

/* Standard output, unless an output claims it and it must hold nothing else. */
FILE *outputs_for_results(const struct run *run);
