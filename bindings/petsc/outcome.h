/* How a step went, known alike on every rank. A rank never acts on its own status, or the others would wait for it. */
#pragma once

#include "common.h"

enum { MESSAGE_SIZE = 2048 };

struct outcome {
    clspai_status status;
    char message[MESSAGE_SIZE];
};

/* Collective. Gives every rank the status and the message of the lowest rank that failed. Any other failure goes before
 * an unsuitable matrix, which another method might mend. */
PetscErrorCode outcome_agree(MPI_Comm comm, const clspai_context *context, clspai_status status, struct outcome *out);

/* For a cause that every rank knows. */
PetscErrorCode outcome_refuse(const char *message, struct outcome *out);

/* Copies `text`, with the command line's flags as PETSc's options: --max-entries becomes -pc_clspai_max_entries. */
void spell_for_petsc(const char *text, char out[MESSAGE_SIZE]);
