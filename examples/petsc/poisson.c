/* An ordinary PETSc program, which knows nothing of clspai: Poisson's equation on a grid of -n points a side. */
#include <petscksp.h>

static PetscErrorCode assemble(PetscInt n, Mat *a)
{
    const PetscInt strides[] = {1, n, n * n};
    PetscInt first, last;

    PetscFunctionBeginUser;
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, n * n * n, n * n * n, 7, NULL, 6, NULL, a));
    PetscCall(MatGetOwnershipRange(*a, &first, &last));
    for (PetscInt i = first; i < last; i++) {
        PetscCall(MatSetValue(*a, i, i, 6, INSERT_VALUES));
        for (int axis = 0; axis < 3; axis++) {
            PetscInt place = i / strides[axis] % n;

            if (place > 0)
                PetscCall(MatSetValue(*a, i, i - strides[axis], -1, INSERT_VALUES));
            if (place < n - 1)
                PetscCall(MatSetValue(*a, i, i + strides[axis], -1, INSERT_VALUES));
        }
    }
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    PetscInt n = 16;
    Mat a = NULL;
    Vec x, b;
    KSP ksp;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-n", &n, NULL));
    PetscCall(assemble(n, &a));
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecSet(b, 1));

    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    PetscCall(KSPSetOperators(ksp, a, a));
    PetscCall(KSPSetFromOptions(ksp));
    PetscCall(KSPSolve(ksp, b, x));

    PetscCall(KSPDestroy(&ksp));
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscCall(MatDestroy(&a));
    return PetscFinalize();
}
