#include "api/handles.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/scalar.h"

#include <string.h>

static clspai_status download_indices(const struct device_csr *a, int32_t **out)
{
    size_t starts = (size_t)a->rows + 1;
    int32_t *indices = NULL;
    clspai_status status;

    TRY(allocate(a->start->device->log, &indices, starts + (size_t)a->entries));
    TRY(buffer_read(a->start, 0, starts * sizeof *indices, indices));
    TRY(buffer_read(a->column, 0, (size_t)a->entries * sizeof *indices, indices + starts));
    *out = indices;
    indices = NULL;
done:
    free(indices);
    return status;
}

static clspai_status require_same_pattern(clspai_preconditioner *preconditioner, const struct csr *a)
{
    struct log *log = &preconditioner->context->log;
    const struct device_csr *old = &preconditioner->a;
    size_t starts = (size_t)old->rows + 1;
    clspai_status status;

    if (a->rows != old->rows || a->cols != old->rows || csr_entries(a) != old->entries)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "a refresh needs the pattern that M was built from, %d x %d with %lld %s, but this matrix is %d x %d "
             "with %d; keep zeros as stored entries, or build a new M",
             old->rows, old->rows, COUNTED(old->entries, "entry", "entries"), a->rows, a->cols, csr_entries(a));
    if (a->is_complex && !scalar_is_complex(old->scalar))
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "M is real, so it cannot take complex values; build a new M");
    if (!preconditioner->indices)
        TRY(download_indices(old, &preconditioner->indices));
    if (memcmp(preconditioner->indices, a->start, starts * sizeof *a->start) != 0 ||
        memcmp(preconditioner->indices + starts, a->column, (size_t)old->entries * sizeof *a->column) != 0)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "a refresh needs the pattern that M was built from, but entries have moved; build a new M");
done:
    return status;
}

clspai_status require_built(const clspai_preconditioner *preconditioner)
{
    if (preconditioner->a.value)
        return CLSPAI_OK;
    return failure(&preconditioner->context->log, CLSPAI_ERROR_ARGUMENT,
                   "this M was loaded and not built, so it cannot be refreshed; build one with it as the pattern");
}

clspai_status refresh_on_device(clspai_preconditioner *preconditioner)
{
    const struct device *device = preconditioner->context->device;
    double compiled = device->compile_seconds;
    clspai_status status;

    forget_operators(preconditioner);
    TRY_NARROWING(device, preconditioner->built->kind->refresh(preconditioner->built, &preconditioner->a));
done:
    preconditioner->is_spoilt = status != CLSPAI_OK;
    preconditioner->compile_seconds = device->compile_seconds - compiled;
    if (status == CLSPAI_OK && preconditioner->built->rows.zero > 0)
        preconditioner_warn(preconditioner->built);
    return status;
}

/* Leaves the device's pool as it is, so that the next refresh allocates nothing. */
clspai_status clspai_preconditioner_refresh(clspai_preconditioner *preconditioner, const clspai_matrix *a)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    struct device_csr *old, own;
    double began = clock_now();
    clspai_status status;

    REQUIRE(context, a != NULL);
    old = &preconditioner->a;
    TRY(require_built(preconditioner));
    TRY(require_same_pattern(preconditioner, &a->csr));
    if (old->value->is_callers) {
        TRY(device_csr_like(old, old->scalar, &own));
        device_csr_free(old);
        *old = own;
    }
    TRY(device_csr_upload_values(&a->csr, old));
    preconditioner->upload_seconds = clock_now() - began;
    TRY(refresh_on_device(preconditioner));
done:
    return status;
}
