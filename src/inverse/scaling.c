#include "inverse/scaling.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <float.h>

static clspai_status upload_scale(const struct device_csr *a, const double *scale, struct buffer **out)
{
    struct device *device = a->start->device;
    clspai_scalar real = scalar_of(false, scalar_is_single(a->scalar));
    clspai_status status;

    for (int32_t i = 0; real == CLSPAI_FLOAT && i < a->rows; i++)
        if (scale[i] > FLT_MAX || scale[i] < FLT_MIN)
            FAIL(device->log, CLSPAI_ERROR_UNSUITABLE,
                 "scaling this matrix takes a factor of %.1e, outside the range of single precision; use --precision "
                 "double",
                 scale[i]);
    TRY(buffer_upload_values(device, real, (size_t)a->rows, CLSPAI_DOUBLE, scale, out));
done:
    return status;
}

static clspai_status upload_permutation(struct device *device, int32_t rows, const int32_t *row_of,
                                        struct device_scaling *scaling)
{
    int32_t *place_of = NULL;
    clspai_status status;

    TRY(allocate(device->log, &place_of, rows));
    for (int32_t i = 0; i < rows; i++)
        place_of[row_of[i]] = i;
    TRY(buffer_upload(device, row_of, (size_t)rows * sizeof *row_of, &scaling->row_of));
    TRY(buffer_upload(device, place_of, (size_t)rows * sizeof *place_of, &scaling->place_of));
done:
    free(place_of);
    return status;
}

clspai_status device_scaling_create(const struct device_csr *a, const struct csr *host, const struct options *options,
                                    struct device_scaling *scaling)
{
    struct device *device = a->start->device;
    struct scaling found = {0};
    struct csr copy = {0};
    clspai_status status = CLSPAI_OK;

    scaling->is_right = options->side == SIDE_RIGHT;
    scaling->is_symmetric = options->method == METHOD_FSAI;
    if (options->scale == SCALE_NONE)
        goto done;
    if (!host) {
        TRY(device_csr_download(a, &copy));
        host = &copy;
    }
    if (options->scale == SCALE_MATCH)
        TRY(scaling_match(device->log, host, &found));
    else
        TRY(scaling_equilibrate(device->log, host, scaling->is_symmetric, &found));
    TRY(upload_scale(a, found.row_scale, &scaling->row_scale));
    TRY(upload_scale(a, found.column_scale, &scaling->column_scale));
    if (found.row_of)
        TRY(upload_permutation(device, a->rows, found.row_of, scaling));
done:
    scaling_free(&found);
    csr_free(&copy);
    return status;
}

void device_scaling_free(struct device_scaling *scaling)
{
    buffer_release(scaling->row_scale);
    buffer_release(scaling->column_scale);
    buffer_release(scaling->row_of);
    buffer_release(scaling->place_of);
    *scaling = (struct device_scaling){0};
}

clspai_status device_scaling_download(const struct device_scaling *scaling, const struct device_csr *like,
                                      struct scaling *out)
{
    struct log *log = like->start->device->log;
    clspai_scalar real = scalar_of(false, scalar_is_single(like->scalar));
    size_t rows = (size_t)like->rows;
    struct scaling host = {0};
    clspai_status status;

    TRY(allocate(log, &host.row_scale, rows));
    TRY(allocate(log, &host.column_scale, rows));
    TRY(buffer_read_values(scaling->row_scale, real, rows, CLSPAI_DOUBLE, host.row_scale));
    TRY(buffer_read_values(scaling->column_scale, real, rows, CLSPAI_DOUBLE, host.column_scale));
    if (scaling->row_of) {
        TRY(allocate(log, &host.row_of, rows));
        TRY(buffer_read(scaling->row_of, 0, rows * sizeof *host.row_of, host.row_of));
    }
    *out = host;
    host = (struct scaling){0};
done:
    scaling_free(&host);
    return status;
}

const struct device_csr *chain_end(const struct chain *chain, const struct device_csr *from)
{
    return chain->count > 0 ? &chain->gathers[chain->count - 1].matrix : from;
}

static clspai_status transpose(struct chain *chain, const struct device_csr *from)
{
    from = chain_end(chain, from);
    return gather_transpose(from, &chain->gathers[chain->count++]);
}

static clspai_status permute(struct chain *chain, const struct device_csr *from, struct buffer *row_of)
{
    from = chain_end(chain, from);
    return row_of ? gather_permute(from, row_of, &chain->gathers[chain->count++]) : CLSPAI_OK;
}

static clspai_status scale(struct chain *chain, const struct device_csr *from, struct buffer *by_row,
                           struct buffer *by_column)
{
    from = chain_end(chain, from);
    return by_column ? gather_scale(from, by_row, by_column, &chain->gathers[chain->count++]) : CLSPAI_OK;
}

clspai_status device_scaling_apply(const struct device_scaling *scaling, const struct device_csr *a,
                                   struct chain *chain)
{
    clspai_status status;

    TRY(permute(chain, a, scaling->row_of));
    TRY(scale(chain, a, scaling->row_scale, scaling->column_scale));
    if (scaling->is_right)
        TRY(transpose(chain, a));
done:
    return status;
}

const struct device_csr *device_scaling_transposed(const struct device_scaling *scaling, const struct chain *inward,
                                                   const struct device_csr *a)
{
    if (!scaling->is_right)
        return NULL;
    return inward->count > 1 ? &inward->gathers[inward->count - 2].matrix : a;
}

/* Columns are permuted as the rows of the transpose, which keeps every row sorted. */

clspai_status device_scaling_apply_to_pattern(const struct device_scaling *scaling, const struct device_csr *pattern,
                                              struct chain *chain)
{
    clspai_status status;

    if (scaling->is_right || scaling->row_of)
        TRY(transpose(chain, pattern));
    TRY(permute(chain, pattern, scaling->row_of));
    if (!scaling->is_right && scaling->row_of)
        TRY(transpose(chain, pattern));
done:
    return status;
}

clspai_status device_scaling_undo(const struct device_scaling *scaling, const struct device_csr *fitted,
                                  struct chain *chain)
{
    clspai_status status;

    if (scaling->is_symmetric)
        return scale(chain, fitted, NULL, scaling->column_scale);
    if (!scaling->is_right && scaling->place_of)
        TRY(transpose(chain, fitted));
    if (!scaling->is_right && !scaling->place_of)
        return scale(chain, fitted, scaling->column_scale, scaling->row_scale);
    TRY(scale(chain, fitted, scaling->row_scale, scaling->column_scale));
    TRY(permute(chain, fitted, scaling->place_of));
    TRY(transpose(chain, fitted));
done:
    return status;
}

clspai_status chain_update(struct chain *chain, const struct device_csr *from)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < chain->count; k++)
        TRY(gather_update(&chain->gathers[k], k > 0 ? &chain->gathers[k - 1].matrix : from));
done:
    return status;
}

void chain_free(struct chain *chain)
{
    while (chain->count > 0)
        gather_free(&chain->gathers[--chain->count]);
}
