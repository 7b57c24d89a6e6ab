#include "outcome.h"

#include <ctype.h>
#include <string.h>

PetscErrorCode outcome_agree(MPI_Comm comm, const clspai_context *context, clspai_status status, struct outcome *out)
{
    struct {
        int gravity, rank;
    } own = {(status != CLSPAI_OK) + (status != CLSPAI_OK && status != CLSPAI_ERROR_UNSUITABLE), 0}, worst;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_rank(comm, &own.rank));
    PetscCallMPI(MPI_Allreduce(&own, &worst, 1, MPI_2INT, MPI_MAXLOC, comm));
    out->status = status;
    if (worst.gravity == 0)
        PetscFunctionReturn(PETSC_SUCCESS);
    spell_for_petsc(clspai_context_message(context), out->message);
    PetscCallMPI(MPI_Bcast(out, sizeof *out, MPI_BYTE, worst.rank, comm));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode outcome_refuse(const char *message, struct outcome *out)
{
    out->status = CLSPAI_ERROR_UNSUITABLE;
    return PetscStrncpy(out->message, message, sizeof out->message);
}

void spell_for_petsc(const char *text, char out[MESSAGE_SIZE])
{
    static const char prefix[] = "-pc_clspai_";
    const char *at = text;
    size_t length = 0;

    for (int in_flag = 0; *at && length + sizeof prefix < MESSAGE_SIZE;) {
        if (strncmp(at, "--", 2) == 0 && (at == text || at[-1] == ' ')) {
            memcpy(out + length, prefix, sizeof prefix);
            length += strlen(prefix);
            at += 2;
            in_flag = 1;
        } else {
            in_flag = in_flag && (*at == '-' || isalpha((unsigned char)*at));
            out[length++] = in_flag && *at == '-' ? '_' : *at;
            at++;
        }
    }
    out[length] = '\0';
}
