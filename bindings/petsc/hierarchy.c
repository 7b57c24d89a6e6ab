#include "hierarchy.h"

#include "rows.h"

/* `out` is set on the first rank alone. */
static PetscErrorCode gather_matrix(clspai_context *context, Mat a, clspai_matrix **out, clspai_status *status)
{
    PetscInt count, *wanted;
    PetscMPIInt rank;
    struct rows rows;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_rank(COMM(a), &rank));
    PetscCall(rows_take(a, &rows));
    count = rank == 0 ? rows.layout->N - rows.count : 0;
    PetscCall(PetscMalloc1(count, &wanted));
    for (PetscInt k = 0; k < count; k++)
        wanted[k] = rows.count + k;
    PetscCall(rows_fetch(&rows, count, wanted));
    if (rank == 0 && *status == CLSPAI_OK)
        *status = clspai_matrix_create(context, rows.count, rows.count, INDEX_TYPE, 0, rows.start, rows.column,
                                       SCALAR_TYPE, rows.value, out);
    PetscCall(PetscFree(wanted));
    PetscCall(rows_free(&rows));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode conclude(struct hierarchy *hierarchy, Mat a, clspai_status status, struct outcome *outcome)
{
    PetscFunctionBegin;
    PetscCall(outcome_agree(COMM(a), hierarchy->device->context, status, outcome));
    if (outcome->status != CLSPAI_OK)
        PetscCall(hierarchy_free(hierarchy));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode hierarchy_build(struct hierarchy *hierarchy, Mat a, Mat original, const struct coordinates *coordinates,
                               const struct settings *settings, struct outcome *outcome)
{
    clspai_matrix *whole = NULL, *pattern = NULL;
    clspai_options *options = NULL;
    clspai_status status = CLSPAI_OK;
    clspai_context *context;
    PetscMPIInt rank;
    Vec x;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_rank(COMM(a), &rank));
    PetscCall(hierarchy_free(hierarchy));
    PetscCall(shared_device_find(settings->device, &hierarchy->device));
    context = hierarchy->device->context;
    PetscCall(MatCreateVecs(a, &x, NULL));
    PetscCall(VecScatterCreateToZero(x, &hierarchy->scatter, &hierarchy->whole));
    PetscCall(VecDestroy(&x));
    if (rank == 0)
        status = settings_to_options(settings, context, &options, &pattern);
    PetscCall(hints_give(original, coordinates, settings, context, options, &status));
    PetscCall(gather_matrix(context, a, &whole, &status));
    if (whole && (status = shared_device_open(hierarchy->device)) == CLSPAI_OK) {
        clspai_context_set_notice_handler(context, print_notice, NULL);
        status = clspai_preconditioner_create(context, whole, options, &hierarchy->m);
        clspai_context_set_notice_handler(context, NULL, NULL);
    }
    clspai_matrix_destroy(whole);
    clspai_matrix_destroy(pattern);
    clspai_options_destroy(options);
    PetscCall(conclude(hierarchy, a, status, outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode hierarchy_refresh(struct hierarchy *hierarchy, Mat a, struct outcome *outcome)
{
    clspai_status status = CLSPAI_OK;
    clspai_matrix *whole = NULL;

    PetscFunctionBegin;
    PetscCall(gather_matrix(hierarchy->device->context, a, &whole, &status));
    if (whole)
        status = clspai_preconditioner_refresh(hierarchy->m, whole);
    clspai_matrix_destroy(whole);
    hierarchy->refreshes++;
    PetscCall(conclude(hierarchy, a, status, outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode hierarchy_free(struct hierarchy *hierarchy)
{
    PetscFunctionBegin;
    PetscCall(VecScatterDestroy(&hierarchy->scatter));
    PetscCall(VecDestroy(&hierarchy->whole));
    clspai_preconditioner_destroy(hierarchy->m);
    *hierarchy = (struct hierarchy){0};
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode apply_whole(const struct hierarchy *hierarchy, clspai_operation operation)
{
    PetscScalar *values;

    PetscFunctionBegin;
    PetscCall(VecGetArray(hierarchy->whole, &values));
    /* The first use may compile kernels. */
    PetscCall(PetscFPTrapPush(PETSC_FP_TRAP_OFF));
    if (clspai_preconditioner_apply(hierarchy->m, operation, SCALAR_TYPE, values, values) != CLSPAI_OK) {
        print_notice(NULL, clspai_context_message(hierarchy->device->context));
        values[0] = INFINITY;
    }
    PetscCall(PetscFPTrapPop());
    PetscCall(VecRestoreArray(hierarchy->whole, &values));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode hierarchy_apply(const struct hierarchy *hierarchy, clspai_operation operation, Vec x, Vec y)
{
    PetscFunctionBegin;
    PetscCall(VecScatterBegin(hierarchy->scatter, x, hierarchy->whole, INSERT_VALUES, SCATTER_FORWARD));
    PetscCall(VecScatterEnd(hierarchy->scatter, x, hierarchy->whole, INSERT_VALUES, SCATTER_FORWARD));
    if (hierarchy->m)
        PetscCall(apply_whole(hierarchy, operation));
    PetscCall(VecScatterBegin(hierarchy->scatter, hierarchy->whole, y, INSERT_VALUES, SCATTER_REVERSE));
    PetscCall(VecScatterEnd(hierarchy->scatter, hierarchy->whole, y, INSERT_VALUES, SCATTER_REVERSE));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* NaN past the last level. */
static double level_number(const clspai_report *report, int level, const char *key)
{
    char name[64];

    snprintf(name, sizeof name, "levels.%d.%s", level, key);
    return clspai_report_number(report, name);
}

/* Only the first rank has anything to say, and the viewer prints only what that one says. */
PetscErrorCode hierarchy_view(const struct hierarchy *hierarchy, PetscViewer viewer)
{
    clspai_report *report = NULL;
    char settings[MESSAGE_SIZE];

    PetscFunctionBegin;
    if (!hierarchy->m || clspai_preconditioner_describe(hierarchy->m, &report) != CLSPAI_OK)
        PetscFunctionReturn(PETSC_SUCCESS);
    spell_for_petsc(clspai_report_text(report, "settings"), settings);
    PetscCall(PetscViewerASCIIPrintf(viewer, "  clspai %s: %s\n", clspai_version(), settings));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  M = a hierarchy of complexity %.2f, refreshed %" PetscInt_FMT " %s\n",
                                     clspai_report_number(report, "complexity"), hierarchy->refreshes,
                                     hierarchy->refreshes == 1 ? "time" : "times"));
    for (int k = 0; !isnan(level_number(report, k, "rows")); k++)
        PetscCall(PetscViewerASCIIPrintf(viewer, "  level %d: %.0f rows, %.0f entries\n", k,
                                         level_number(report, k, "rows"), level_number(report, k, "entries")));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  rank 0 holds it all: at most %.0f bytes on device %d (%s)\n",
                                     clspai_report_number(report, "memory.peak"), hierarchy->device->index,
                                     clspai_report_text(report, "device")));
    clspai_report_destroy(report);
    PetscFunctionReturn(PETSC_SUCCESS);
}
