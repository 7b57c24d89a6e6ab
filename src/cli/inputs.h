/* The files that a run reads. */
#pragma once

#include "command.h"

/* Refuses a run that would read standard input twice. */
clspai_status inputs_validate(struct run *run);

/* Reads the first operand, and mirrors it if a flag says so: for a command that passes the library no options. */
clspai_status inputs_read_matrix(struct run *run, clspai_matrix **out);

/* Reads the first operand, a system to precondition, while the run's context opens its device, and notes
 * "seconds.read". The user's mistakes come before a fault of the device, which is left for run_open_device to report
 * once every input has been read. */
clspai_status inputs_read_and_open_device(struct run *run, clspai_matrix **out);
