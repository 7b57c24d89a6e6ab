/* The files of a run. */
#pragma once

#include "command.h"

/* Reads the first operand while the run's context opens its device, and notes "seconds.read". A fault of the file
 * comes before one of the device. */
clspai_status files_read_and_open_device(struct run *run, clspai_matrix **out);

/* Refuses an -o or --history that cannot be written or that would replace an input, before any work is done. */
clspai_status files_vet_output(struct run *run);

/* Whether one of those claims standard output, which then holds nothing else. */
bool files_output_is_standard(const struct run *run);
