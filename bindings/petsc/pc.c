/* The PC type "clspai", which PETSc registers when it loads this library. */
#include "convert.h"
#include "hermitian.h"
#include "hierarchy.h"
#include "inverse.h"
#include "view.h"

#include <petsc/private/pcimpl.h>

struct data {
    struct settings settings;
    struct inverse inverse; /* M is one of these two */
    struct hierarchy hierarchy;
    struct coordinates coordinates;
    struct held held;
    struct outcome outcome; /* of the last set-up */
    PetscBool has_warned;   /* that M does not suit the KSP */
};

/* M, for programs that want it: PetscObjectQuery((PetscObject)pc, "clspai_matrix", ...). */
static PetscErrorCode publish(PC pc, Mat m)
{
    return PetscObjectCompose((PetscObject)pc, "clspai_matrix", (PetscObject)m);
}

/* Options that contradict are the caller's error. The rest is a failure of the PC, which a SNES or a TS may outlive. */
static PetscErrorCode report_failure(PC pc, const struct outcome *outcome)
{
    PetscFunctionBegin;
    pc->failedreason = outcome->status == CLSPAI_ERROR_MEMORY ? PC_FACTOR_OUTMEMORY : PC_SETUP_ERROR;
    PetscCheck(outcome->status != CLSPAI_ERROR_ARGUMENT, COMM(pc), PETSC_ERR_ARG_INCOMP, "%s", outcome->message);
    PetscCheck(!pc->erroriffailure, COMM(pc), PETSC_ERR_LIB, "clspai failed: %s", outcome->message);
    PetscCall(PetscFPrintf(COMM(pc), PETSC_STDERR, "clspai: error: %s\n", outcome->message));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static int wants_hierarchy(const struct settings *settings)
{
    return settings_name(settings, "multilevel") || settings_name(settings, "schur");
}

/* A build also follows a refresh that failed: auto may have a method that suits the new values. */
static PetscErrorCode set_up_inverse(struct data *data, Mat a, int may_refresh)
{
    struct inverse *inverse = &data->inverse;

    PetscFunctionBegin;
    PetscCall(may_refresh && inverse->range ? inverse_refresh(inverse, a, &data->outcome) : inverse_free(inverse));
    if (!inverse->m)
        PetscCall(inverse_build(inverse, a, &data->settings, &data->outcome));
    if (inverse->m)
        PetscCall(inverse_warn(inverse));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_up_hierarchy(struct data *data, Mat a, Mat original, int may_refresh)
{
    struct hierarchy *hierarchy = &data->hierarchy;

    PetscFunctionBegin;
    PetscCall(may_refresh && hierarchy->scatter ? hierarchy_refresh(hierarchy, a, &data->outcome)
                                                : hierarchy_free(hierarchy));
    if (!hierarchy->scatter)
        PetscCall(hierarchy_build(hierarchy, a, original, &data->coordinates, &data->settings, &data->outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_up(PC pc)
{
    struct data *data = pc->data;
    int may_refresh = pc->flag == SAME_NONZERO_PATTERN && data->settings.refresh;
    Mat a = NULL;

    PetscFunctionBegin;
    PetscCall(publish(pc, NULL));
    PetscCall(convert_to_aij(pc->pmat, &a));
    PetscCall(MatGetNonzeroState(pc->pmat, &pc->matnonzerostate));
    /* OpenCL compilers raise floating-point exceptions in the normal course of their work. */
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    PetscCall(wants_hierarchy(&data->settings) ? set_up_hierarchy(data, a, pc->pmat, may_refresh)
                                               : set_up_inverse(data, a, may_refresh));
    PetscCall(PetscFPTrapPop());
    PetscCall(held_find(a, &data->held));
    PetscCall(MatDestroy(&a));
    PetscCall(publish(pc, data->inverse.m));
    pc->failedreason = PC_NOERROR;
    if (data->outcome.status != CLSPAI_OK)
        PetscCall(report_failure(pc, &data->outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Only now is the KSP known. If it needs another M than auto took, M is built again, and later set-ups remember. */
static PetscErrorCode before_solve(PC pc, KSP ksp, Vec b, Vec x)
{
    struct data *data = pc->data;
    struct inverse *inverse = &data->inverse;
    const PetscBool *needs_hermitian = &data->settings.needs_hermitian;

    PetscFunctionBegin;
#if PETSC_VERSION_LT(3, 23, 0)
    /* PETSc calls this function in place of the one from PCSetPreSolve. */
    if (pc->presolve)
        PetscCall(pc->presolve(pc, ksp));
#endif
    PetscCall(ksp_needs_hermitian(ksp, &data->settings.needs_hermitian));
    if (inverse->m && settings_name(&data->settings, "auto") &&
        (*needs_hermitian ? !inverse_is_hermitian(inverse) : inverse->is_last_resort)) {
        PetscCall(inverse_free(inverse));
        PetscCall(set_up(pc));
    }
    if (!*needs_hermitian)
        PetscFunctionReturn(PETSC_SUCCESS);
    if ((inverse->m ? !inverse_is_hermitian(inverse) : settings_name(&data->settings, "schur")) && !data->has_warned) {
        data->has_warned = PETSC_TRUE;
        PetscCall(PetscFPrintf(COMM(pc), PETSC_STDERR,
                               "clspai: -ksp_type %s needs a Hermitian M, which %s is not; leave -pc_clspai_method "
                               "out, or use -ksp_type gmres\n",
                               ((PetscObject)ksp)->type_name, settings_value(&data->settings, "method")));
    }
    PetscCall(held_solve_first(&data->held, ksp, b, x));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode after_solve(PC pc, KSP ksp, Vec b, Vec x)
{
    struct data *data = pc->data;

    (void)b, (void)x;
    return data->settings.needs_hermitian ? held_restore(&data->held, ksp) : PETSC_SUCCESS;
}

/* MINRES takes only a positive M. To CG the sign is all one. */
static PetscScalar sign_of_m(PC pc)
{
    const struct data *data = pc->data;

    return data->inverse.is_negative && !data->settings.needs_hermitian ? -1 : 1;
}

/* A KSP looks for a PC's failure once it meets a norm that is not finite. */
static PetscErrorCode mark_failed(Vec y)
{
    PetscScalar *values;
    PetscInt count;

    PetscFunctionBegin;
    PetscCall(VecGetLocalSize(y, &count));
    PetscCall(VecGetArrayWrite(y, &values));
    for (PetscInt i = 0; i < count; i++)
        values[i] = INFINITY;
    PetscCall(VecRestoreArrayWrite(y, &values));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode apply(PC pc, Vec x, Vec y)
{
    const struct data *data = pc->data;
    const struct inverse *inverse = &data->inverse;

    PetscFunctionBegin;
    if (data->hierarchy.scatter) {
        PetscCall(hierarchy_apply(&data->hierarchy, CLSPAI_PLAIN, x, y));
    } else if (!inverse->m) {
        PetscCall(mark_failed(y));
    } else if (!inverse->work) {
        PetscCall(MatMult(inverse->m, x, y));
    } else {
        PetscCall(MatMult(inverse->m, x, inverse->work));
        /* G^H w = conj(G^T conj(w)); with real scalars, conjugating does nothing. */
        PetscCall(VecConjugate(inverse->work));
        PetscCall(MatMultTranspose(inverse->m, inverse->work, y));
        PetscCall(VecConjugate(y));
        PetscCall(VecScale(y, sign_of_m(pc)));
        PetscCall(held_align(&data->held, inverse->is_negative ? -1 : 1, y));
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode apply_transpose(PC pc, Vec x, Vec y)
{
    const struct data *data = pc->data;
    const struct inverse *inverse = &data->inverse;

    PetscFunctionBegin;
    if (data->hierarchy.scatter) {
        PetscCall(hierarchy_apply(&data->hierarchy, CLSPAI_TRANSPOSE, x, y));
    } else if (!inverse->m) {
        PetscCall(mark_failed(y));
    } else if (!inverse->work) {
        PetscCall(MatMultTranspose(inverse->m, x, y));
    } else {
        /* (G^H G)^T x = G^T conj(G conj(x)) */
        PetscCall(VecCopy(x, y));
        PetscCall(VecConjugate(y));
        PetscCall(MatMult(inverse->m, y, inverse->work));
        PetscCall(VecConjugate(inverse->work));
        PetscCall(MatMultTranspose(inverse->m, inverse->work, y));
        PetscCall(VecScale(y, sign_of_m(pc)));
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode view(PC pc, PetscViewer viewer)
{
    const struct data *data = pc->data;
    PetscBool is_ascii;

    PetscFunctionBegin;
    PetscCall(PetscObjectTypeCompare((PetscObject)viewer, PETSCVIEWERASCII, &is_ascii));
    if (is_ascii && data->inverse.m)
        PetscCall(inverse_view(&data->inverse, viewer));
    else if (is_ascii && data->hierarchy.scatter)
        PetscCall(hierarchy_view(&data->hierarchy, viewer));
    else if (is_ascii && data->outcome.status != CLSPAI_OK)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  the set-up failed: %s\n", data->outcome.message));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode drop_m(PC pc)
{
    struct data *data = pc->data;

    PetscFunctionBegin;
    PetscCall(publish(pc, NULL));
    PetscCall(inverse_free(&data->inverse));
    PetscCall(hierarchy_free(&data->hierarchy));
    PetscCall(VecDestroy(&data->held.inverse));
    data->held.is_solved = PETSC_FALSE;
    data->outcome.status = CLSPAI_OK;
    data->has_warned = PETSC_FALSE;
    pc->failedreason = PC_NOERROR;
    pc->setupcalled = PETSC_FALSE;
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode reset(PC pc)
{
    struct coordinates *coordinates = &((struct data *)pc->data)->coordinates;

    PetscFunctionBegin;
    PetscCall(drop_m(pc));
    PetscCall(PetscFree(coordinates->values));
    *coordinates = (struct coordinates){0};
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* They count when M is next built. A refresh does not read them, so a moving mesh may give them at every step. */
static PetscErrorCode set_coordinates(PC pc, PetscInt dimensions, PetscInt count, PetscReal values[])
{
    struct coordinates *coordinates = &((struct data *)pc->data)->coordinates;

    PetscFunctionBegin;
    PetscCall(PetscFree(coordinates->values));
    *coordinates = (struct coordinates){dimensions, count, NULL};
    PetscCall(PetscMalloc1(dimensions * count, &coordinates->values));
    PetscCall(PetscArraycpy(coordinates->values, values, dimensions * count));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode set_from_options(PC pc, OptionItems items)
{
    PetscBool changed;

    PetscFunctionBegin;
    PetscCall(settings_read(&((struct data *)pc->data)->settings, items, &changed));
    if (changed)
        PetscCall(drop_m(pc));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode destroy(PC pc)
{
    PetscFunctionBegin;
    PetscCall(reset(pc));
    PetscCall(settings_free(&((struct data *)pc->data)->settings));
    PetscCall(PetscFree(pc->data));
    PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", NULL));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode create(PC pc)
{
    struct data *data;

    PetscFunctionBegin;
    PetscCall(PetscNew(&data));
    pc->data = data;
    PetscCall(settings_create(&data->settings));
    pc->ops->setfromoptions = set_from_options;
    pc->ops->setup = set_up;
    pc->ops->presolve = before_solve;
    pc->ops->postsolve = after_solve;
    pc->ops->apply = apply;
    pc->ops->applytranspose = apply_transpose;
    pc->ops->view = view;
    pc->ops->reset = reset;
    pc->ops->destroy = destroy;
    PetscCall(PetscObjectComposeFunction((PetscObject)pc, "PCSetCoordinates_C", set_coordinates));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* PETSc derives this name from the file's. */
CLSPAI_API PetscErrorCode PetscDLLibraryRegister_clspai_petsc(void)
{
    return PCRegister("clspai", create);
}
