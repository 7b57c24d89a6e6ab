/* The files of a run. */
#pragma once

#include "command.h"

/* Reads the first operand, a system to precondition, while the run's context opens its device, and notes
 * "seconds.read". The user's mistakes come before a fault of the device, which is left for run_open_device to report
 * once every input has been read. */
clspai_status files_read_and_open_device(struct run *run, clspai_matrix **out);

/* Refuses an output that cannot be written or that would replace an input, before any work is done. */
clspai_status files_vet_output(struct run *run);

/* Refuses an output that would replace this input, which may be NULL. */
clspai_status files_protect(struct run *run, const char *input);

/* Whether an output of this name is standard output. */
bool files_is_standard(const char *path);

/* Standard output, unless an output claims it and it must hold nothing else. */
FILE *files_for_results(const struct run *run);
