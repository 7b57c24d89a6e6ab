#include "scaling.h"

enum { MOST_SWEEPS = 30 };
static const PetscReal NEAR_ONE = 1.1;

/* The factors that take each row's largest magnitude halfway to 1. Clears is_balanced where one is not near 1. */
static PetscErrorCode find_factors(Mat a, Vec factors, int *is_balanced)
{
    PetscScalar *factor;
    PetscInt count;

    PetscFunctionBegin;
    PetscCall(MatGetRowMaxAbs(a, factors, NULL));
    PetscCall(VecGetLocalSize(factors, &count));
    PetscCall(VecGetArray(factors, &factor));
    for (PetscInt i = 0; i < count; i++) {
        PetscReal largest = PetscIsNormalReal(PetscAbsScalar(factor[i])) ? PetscAbsScalar(factor[i]) : 1;

        *is_balanced &= largest <= NEAR_ONE && largest >= 1 / NEAR_ONE;
        factor[i] = 1 / PetscSqrtReal(largest);
    }
    PetscCall(VecRestoreArray(factors, &factor));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode scaling_equilibrate(Mat a, Vec *left, Vec *right)
{
    Vec by_row, by_column;
    Mat scaled, transposed;
    int is_balanced = 0;

    PetscFunctionBegin;
    PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &scaled));
    PetscCall(MatTranspose(a, MAT_INITIAL_MATRIX, &transposed));
    PetscCall(MatCreateVecs(a, &by_column, &by_row));
    PetscCall(MatCreateVecs(a, right, left));
    PetscCall(VecSet(*left, 1));
    PetscCall(VecSet(*right, 1));
    for (int sweep = 0; sweep < MOST_SWEEPS && !is_balanced; sweep++) {
        is_balanced = 1;
        PetscCall(find_factors(scaled, by_row, &is_balanced));
        PetscCall(find_factors(transposed, by_column, &is_balanced));
        PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &is_balanced, 1, MPI_INT, MPI_LAND, COMM(a)));
        PetscCall(MatDiagonalScale(scaled, by_row, by_column));
        PetscCall(MatDiagonalScale(transposed, by_column, by_row));
        PetscCall(VecPointwiseMult(*left, *left, by_row));
        PetscCall(VecPointwiseMult(*right, *right, by_column));
    }
    PetscCall(VecDestroy(&by_row));
    PetscCall(VecDestroy(&by_column));
    PetscCall(MatDestroy(&scaled));
    PetscCall(MatDestroy(&transposed));
    PetscFunctionReturn(PETSC_SUCCESS);
}
