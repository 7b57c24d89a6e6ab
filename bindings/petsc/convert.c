#include "convert.h"

#include <petsc/private/matimpl.h>

/* A matrix that only multiplies would convert too, but by a product for each column, into dense storage. */
static PetscErrorCode require_entries(Mat a)
{
    const char *type = ((PetscObject)a)->type_name;
    void (*own_converter)(void);
    PetscBool is_shell;
    PetscMPIInt ranks;
    char name[256];

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_size(COMM(a), &ranks));
    PetscCall(PetscSNPrintf(name, sizeof name, "MatConvert_%s_%s_C", type, ranks > 1 ? MATMPIAIJ : MATSEQAIJ));
    PetscCall(PetscObjectQueryFunction((PetscObject)a, name, &own_converter));
    PetscCall(PetscObjectTypeCompareAny((PetscObject)a, &is_shell, MATSHELL, MATMFFD, MATCOMPOSITE, MATPYTHON, ""));
    PetscCheck(
        a->ops->getrow || own_converter || (a->ops->convert && !is_shell), COMM(a), PETSC_ERR_SUP,
        "clspai needs the entries of A, but a matrix of type %s has none; give KSPSetOperators an assembled Pmat",
        type);
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode convert_to_aij(Mat a, Mat *out)
{
    const PetscObjectState state = ((PetscObject)a)->state;
    PetscBool is_square, is_aij, lacks_copy;

    PetscFunctionBegin;
    PetscCall(MatHasCongruentLayouts(a, &is_square));
    PetscCheck(is_square, COMM(a), PETSC_ERR_ARG_SIZ,
               "clspai needs a square matrix whose rows and columns are distributed alike");
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)a, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    PetscCall(PetscObjectTypeCompareAny((PetscObject)a, &lacks_copy, MATSEQAIJCRL, MATMPIAIJCRL, ""));
    if (is_aij && !lacks_copy) {
        PetscCall(PetscObjectReference((PetscObject)(*out = a)));
        PetscFunctionReturn(PETSC_SUCCESS);
    }
    PetscCall(require_entries(a));
    PetscCall(MatConvert(a, MATAIJ, MAT_INITIAL_MATRIX, out));
    /* PETSc takes a parallel BAIJ or SELL matrix apart and assembles it again. That would count as a change, for which
     * every PC of that matrix is set up anew. A copy is no way out: that of SELL cannot always be converted. */
    ((PetscObject)a)->state = state;
    /* ScaLAPACK's and Elemental's matrices come out dense, whatever is asked for. */
    PetscCall(PetscObjectBaseTypeCompareAny((PetscObject)*out, &is_aij, MATSEQAIJ, MATMPIAIJ, ""));
    if (!is_aij)
        PetscCall(MatConvert(*out, MATAIJ, MAT_INPLACE_MATRIX, out));
    PetscFunctionReturn(PETSC_SUCCESS);
}
