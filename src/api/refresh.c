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

clspai_status require_same_shape(const struct device_csr *old, const struct device_csr *shape, bool has_moved,
                                 const char *noun)
{
    struct log *log = old->start->device->log;

    if (shape->rows != old->rows || shape->cols != old->rows || shape->entries != old->entries)
        return failure(
            log, CLSPAI_ERROR_UNSUITABLE,
            "a refresh needs the pattern that this %s was built from, %d x %d with %lld %s, but this matrix is "
            "%d x %d with %d; keep zeros as stored entries, or build a new %s",
            noun, old->rows, old->rows, COUNTED(old->entries, "entry", "entries"), shape->rows, shape->cols,
            shape->entries, noun);
    if (scalar_is_complex(shape->scalar) && !scalar_is_complex(old->scalar))
        return failure(log, CLSPAI_ERROR_UNSUITABLE,
                       "this %s is real, so it cannot take complex values; build a new %s", noun, noun);
    if (has_moved)
        return failure(
            log, CLSPAI_ERROR_UNSUITABLE,
            "a refresh needs the pattern that this %s was built from, but entries have moved; build a new %s", noun,
            noun);
    return CLSPAI_OK;
}

clspai_status require_same_pattern(const struct device_csr *old, int32_t **indices, const struct csr *a,
                                   const char *noun)
{
    struct device_csr shape = {.rows = a->rows, a->cols, csr_entries(a), scalar_of(a->is_complex, false)};
    size_t starts = (size_t)old->rows + 1;
    bool has_moved;
    clspai_status status;

    TRY(require_same_shape(old, &shape, false, noun));
    if (!*indices)
        TRY(download_indices(old, indices));
    has_moved = memcmp(*indices, a->start, starts * sizeof *a->start) != 0 ||
                memcmp(*indices + starts, a->column, (size_t)old->entries * sizeof *a->column) != 0;
    TRY(require_same_shape(old, &shape, has_moved, noun));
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
    preconditioner->refreshes++;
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
    struct csr mirrored = {0};
    const struct csr *meant;
    double began = clock_now();
    clspai_status status;

    REQUIRE(context, a != NULL);
    old = &preconditioner->a;
    TRY(require_built(preconditioner));
    TRY(matrix_as_meant(&context->log, a, &preconditioner->built->options, &mirrored, &meant));
    TRY(require_same_pattern(old, &preconditioner->indices, meant, "M"));
    if (old->value->is_callers) {
        TRY(device_csr_like(old, old->scalar, &own));
        device_csr_free(old);
        *old = own;
    }
    TRY(device_csr_upload_values(meant, old));
    preconditioner->upload_seconds = clock_now() - began;
    TRY(refresh_on_device(preconditioner));
done:
    csr_free(&mirrored);
    return status;
}
