#include "hermitian.h"

PetscErrorCode ksp_needs_hermitian(KSP ksp, PetscBool *out)
{
    return PetscObjectTypeCompareAny((PetscObject)ksp, out, KSPCG, KSPGROPPCG, KSPPIPECG, KSPPIPECG2, KSPPIPECGRR,
                                     KSPPIPELCG, KSPPIPEPRCG, KSPFCG, KSPPIPEFCG, KSPCR, KSPPIPECR, KSPMINRES,
                                     KSPSYMMLQ, KSPNASH, KSPSTCG, KSPGLTR, KSPQCG, "");
}

PetscErrorCode held_find(Mat a, struct held *held)
{
    PetscInt first, last;
    PetscScalar *inverse;
    int has_any = 0;

    PetscFunctionBegin;
    held->is_solved = PETSC_FALSE;
    PetscCall(VecDestroy(&held->inverse));
    PetscCall(MatCreateVecs(a, NULL, &held->inverse));
    PetscCall(MatGetOwnershipRange(a, &first, &last));
    PetscCall(VecGetArrayWrite(held->inverse, &inverse));
    for (PetscInt i = first; i < last; i++) {
        const PetscInt *column;
        const PetscScalar *value;
        PetscScalar diagonal = 0;
        PetscInt length, p = 0;

        PetscCall(MatGetRow(a, i, &length, &column, &value));
        for (; p < length && (column[p] == i || value[p] == 0); p++)
            diagonal += value[p];
        inverse[i - first] = p == length && PetscIsNormalReal(PetscAbsScalar(diagonal)) ? 1 / diagonal : 0;
        has_any |= inverse[i - first] != 0;
        PetscCall(MatRestoreRow(a, i, &length, &column, &value));
    }
    PetscCall(VecRestoreArrayWrite(held->inverse, &inverse));
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &has_any, 1, MPI_INT, MPI_LOR, COMM(a)));
    if (!has_any)
        PetscCall(VecDestroy(&held->inverse));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode held_solve_first(struct held *held, KSP ksp, Vec b, Vec x)
{
    const PetscScalar *inverse, *right;
    PetscScalar *guess;
    PetscInt count;
    Mat a, p;

    PetscFunctionBegin;
    PetscCall(KSPGetInitialGuessNonzero(ksp, &held->had_guess));
    if (!held->inverse)
        PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(KSPGetOperators(ksp, &a, &p));
    held->is_solved = a == p ? PETSC_TRUE : PETSC_FALSE;
    if (!held->had_guess)
        PetscCall(VecZeroEntries(x));
    PetscCall(KSPSetInitialGuessNonzero(ksp, PETSC_TRUE));
    PetscCall(VecGetLocalSize(x, &count));
    PetscCall(VecGetArrayRead(held->inverse, &inverse));
    PetscCall(VecGetArrayRead(b, &right));
    PetscCall(VecGetArray(x, &guess));
    for (PetscInt i = 0; i < count; i++)
        if (inverse[i] != 0)
            guess[i] = inverse[i] * right[i];
    PetscCall(VecRestoreArray(x, &guess));
    PetscCall(VecRestoreArrayRead(b, &right));
    PetscCall(VecRestoreArrayRead(held->inverse, &inverse));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode held_restore(struct held *held, KSP ksp)
{
    held->is_solved = PETSC_FALSE;
    return KSPSetInitialGuessNonzero(ksp, held->had_guess);
}

PetscErrorCode held_align(const struct held *held, PetscReal sign, Vec y)
{
    const PetscScalar *inverse;
    PetscScalar *values;
    PetscInt count;

    PetscFunctionBegin;
    if (!held->is_solved)
        PetscFunctionReturn(PETSC_SUCCESS);
    PetscCall(VecGetLocalSize(y, &count));
    PetscCall(VecGetArrayRead(held->inverse, &inverse));
    PetscCall(VecGetArray(y, &values));
    for (PetscInt i = 0; i < count; i++)
        if (sign * PetscRealPart(inverse[i]) < 0)
            values[i] = -values[i];
    PetscCall(VecRestoreArray(y, &values));
    PetscCall(VecRestoreArrayRead(held->inverse, &inverse));
    PetscFunctionReturn(PETSC_SUCCESS);
}
