#include "view.h"

static PetscErrorCode view_counts(const struct inverse *inverse, PetscViewer viewer)
{
    static const char *const names[] = {"entries", "rows_capped", "rows_fallback", "rows_zero", "rows_unconverged"};
    double total[PETSC_STATIC_ARRAY_LENGTH(names)] = {0};

    PetscFunctionBegin;
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(names); k++)
        PetscCall(inverse_total(inverse, names[k], &total[k]));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  M = %s, with %.0f %s, refreshed %" PetscInt_FMT " %s\n",
                                     inverse->work ? (inverse->is_negative ? "-G^H G" : "G^H G") : "one matrix",
                                     total[0], total[0] == 1 ? "entry" : "entries", inverse->refreshes,
                                     inverse->refreshes == 1 ? "time" : "times"));
    PetscCall(PetscViewerASCIIPrintf(viewer, "  rows capped %.0f, fallback %.0f, zero %.0f, unconverged %.0f\n",
                                     total[1], total[2], total[3], total[4]));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode view_ranks(const struct inverse *inverse, PetscViewer viewer)
{
    const clspai_report *report = inverse->report;
    const char *device = clspai_report_text(report, "device");
    PetscInt own, order, most;
    PetscViewerFormat format;
    PetscMPIInt rank;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_rank(COMM(inverse->m), &rank));
    PetscCall(MatGetLocalSize(inverse->m, &own, NULL));
    PetscCall(MatGetSize(inverse->m, &order, NULL));
    most = own + inverse->fetched_count;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPIU_INT, MPI_MAX, COMM(inverse->m)));
    PetscCall(PetscViewerASCIIPrintf(viewer,
                                     "  overlap %" PetscInt_FMT ": a rank holds at most %" PetscInt_FMT
                                     " of the %" PetscInt_FMT " rows of A\n",
                                     inverse->levels, most, order));
    PetscCall(PetscViewerGetFormat(viewer, &format));
    PetscCall(PetscViewerASCIIPushSynchronized(viewer));
    if (device && (rank == 0 || format == PETSC_VIEWER_ASCII_INFO_DETAIL))
        PetscCall(PetscViewerASCIISynchronizedPrintf(
            viewer,
            "  rank %d: %" PetscInt_FMT " own %s, %" PetscInt_FMT " fetched, at most %.0f bytes on device %d (%s)\n",
            rank, own, own == 1 ? "row" : "rows", inverse->fetched_count, clspai_report_number(report, "memory.peak"),
            inverse->device->index, device));
    PetscCall(PetscViewerFlush(viewer));
    PetscCall(PetscViewerASCIIPopSynchronized(viewer));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode inverse_view(const struct inverse *inverse, PetscViewer viewer)
{
    char settings[MESSAGE_SIZE];

    PetscFunctionBegin;
    spell_for_petsc(clspai_report_text(inverse->plan, "settings"), settings);
    PetscCall(PetscViewerASCIIPrintf(viewer, "  clspai %s: %s\n", clspai_version(), settings));
    PetscCall(view_counts(inverse, viewer));
    PetscCall(view_ranks(inverse, viewer));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode inverse_warn(const struct inverse *inverse)
{
    const char *lines = inverse->is_right ? "columns" : "rows";
    double capped = 0, zero = 0;

    PetscFunctionBegin;
    PetscCall(inverse_total(inverse, "rows_capped", &capped));
    PetscCall(inverse_total(inverse, "rows_zero", &zero));
    if (capped > 0 && inverse->refreshes == 0)
        PetscCall(PetscFPrintf(
            COMM(inverse->m), PETSC_STDERR,
            "clspai: %.0f of M's %s kept only their largest entries; -pc_clspai_max_entries raises that cap\n", capped,
            lines));
    if (zero > 0)
        PetscCall(PetscFPrintf(COMM(inverse->m), PETSC_STDERR,
                               "clspai: %.0f of M's %s came out zero, which makes M singular and useless in a solver\n",
                               zero, lines));
    PetscFunctionReturn(PETSC_SUCCESS);
}
