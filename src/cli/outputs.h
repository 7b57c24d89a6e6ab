/* The files that a run writes. */
#pragma once

#include "command.h"

/* Refuses an output that cannot be written or that would replace an input, before any work is done. */
clspai_status outputs_vet(struct run *run);

/* Refuses an output that would replace this input, which may be "-" or NULL. */
clspai_status outputs_protect(struct run *run, const char *input);

/* Whether an output of this name, which may be NULL, is standard output. */
bool output_is_standard(const char *path);

/* Standard output, unless an output claims it and it must hold nothing else. */
FILE *outputs_for_results(const struct run *run);
