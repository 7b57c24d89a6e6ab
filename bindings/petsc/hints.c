#include "hints.h"

/* The ranks' parts of a table, one after another on the first rank. */
static PetscErrorCode gather(Vec *parts, Vec *whole)
{
    VecScatter scatter;

    PetscFunctionBegin;
    PetscCall(VecScatterCreateToZero(*parts, &scatter, whole));
    PetscCall(VecScatterBegin(scatter, *parts, *whole, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(scatter, *parts, *whole, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterDestroy(&scatter));
    PetscCall(VecDestroy(parts));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* As for GAMG, a rank may give a point for each row instead of each node. */
static PetscErrorCode give_coordinates(Mat a, const struct coordinates *coordinates, clspai_context *context,
                                       clspai_options *options, clspai_status *status)
{
    PetscInt dimensions = coordinates->dimensions, rows, block, step, size;
    PetscScalar *values;
    Vec parts, whole;
    double *points;

    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(MatGetBlockSize(a, &block));
    step = coordinates->count == rows ? block : 1;
    size = coordinates->count / step * dimensions;
    PetscCall(VecCreateMPI(COMM(a), size, PETSC_DETERMINE, &parts));
    PetscCall(VecGetArray(parts, &values));
    for (PetscInt p = 0; p < size; p++)
        values[p] = coordinates->values[p / dimensions * step * dimensions + p % dimensions];
    PetscCall(VecRestoreArray(parts, &values));
    PetscCall(gather(&parts, &whole));

    PetscCall(VecGetSize(whole, &size));
    PetscCall(PetscMalloc1(size + 1, &points));
    PetscCall(VecGetArray(whole, &values));
    for (PetscInt p = 0; p < size; p++)
        points[p] = PetscRealPart(values[p]);
    PetscCall(VecRestoreArray(whole, &values));
    if (options && *status == CLSPAI_OK)
        *status = clspai_options_set_coordinates(context, options, size / dimensions, dimensions, points);
    PetscCall(PetscFree(points));
    PetscCall(VecDestroy(&whole));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* The constant alone is what a hierarchy assumes unasked. */
static PetscErrorCode give_modes(Mat a, MatNullSpace space, clspai_context *context, clspai_options *options,
                                 clspai_status *status)
{
    PetscInt given, count, rows, order;
    PetscBool has_constant;
    PetscScalar *values;
    const Vec *vectors;
    Vec parts, whole;

    PetscFunctionBegin;
    PetscCall(MatNullSpaceGetVecs(space, &has_constant, &given, &vectors));
    if (given == 0)
        PetscFunctionReturn(PETSC_SUCCESS);
    count = given + (has_constant ? 1 : 0);
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(MatGetSize(a, &order, NULL));
    PetscCall(VecCreateMPI(COMM(a), rows * count, PETSC_DETERMINE, &parts));
    PetscCall(VecSetBlockSize(parts, count));
    PetscCall(VecSet(parts, 1));
    for (PetscInt k = 0; k < given; k++)
        PetscCall(VecStrideScatter(vectors[k], k, parts, INSERT_VALUES));
    PetscCall(gather(&parts, &whole));
    PetscCall(VecGetArray(whole, &values));
    if (options && *status == CLSPAI_OK)
        *status = clspai_options_set_modes(context, options, order, count, SCALAR_TYPE, values);
    PetscCall(VecRestoreArray(whole, &values));
    PetscCall(VecDestroy(&whole));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode hints_give(Mat a, const struct coordinates *coordinates, const struct settings *settings,
                          clspai_context *context, clspai_options *options, clspai_status *status)
{
    /* The Mat speaks of all the unknowns, and the options of schur of the leading block alone. */
    int describes_block = !settings_name(settings, "schur");
    MatNullSpace space;
    PetscInt block;

    PetscFunctionBegin;
    PetscCall(MatGetBlockSize(a, &block));
    PetscCall(MatGetNearNullSpace(a, &space));
    /* A block larger than the library takes is left for it to find. */
    if (describes_block && block > 1 && !settings_value(settings, "block") && options && *status == CLSPAI_OK)
        (void)clspai_options_set_integer(context, options, "block", block);
    if (describes_block && space && !settings_value(settings, "modes") && !settings_value(settings, "coordinates"))
        PetscCall(give_modes(a, space, context, options, status));
    if (coordinates->dimensions > 1 && !settings_value(settings, "coordinates"))
        PetscCall(give_coordinates(a, coordinates, context, options, status));
    PetscFunctionReturn(PETSC_SUCCESS);
}
