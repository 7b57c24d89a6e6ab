#include "precond/frame.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "sparse/scaling.h"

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

static clspai_status upload_permutation(struct device *device, int32_t rows, const int32_t *row_of, struct frame *frame)
{
    int32_t *place_of = NULL;
    clspai_status status;

    TRY(allocate(device->log, &place_of, rows));
    for (int32_t i = 0; i < rows; i++)
        place_of[row_of[i]] = i;
    TRY(buffer_upload(device, row_of, (size_t)rows * sizeof *row_of, &frame->row_of));
    TRY(buffer_upload(device, place_of, (size_t)rows * sizeof *place_of, &frame->place_of));
done:
    free(place_of);
    return status;
}

clspai_status frame_create(const struct device_csr *a, const struct csr *host, const struct options *options,
                           struct frame *frame)
{
    struct device *device = a->start->device;
    struct scaling scaling = {0};
    struct csr copy = {0};
    clspai_status status = CLSPAI_OK;

    frame->is_right = options->side == SIDE_RIGHT;
    frame->is_factor = options->method == METHOD_FSAI;
    if (options->scale == SCALE_NONE)
        goto done;
    if (!host) {
        TRY(device_csr_download(a, &copy));
        host = &copy;
    }
    if (options->scale == SCALE_MATCH)
        TRY(scaling_match(device->log, host, &scaling));
    else
        TRY(scaling_equilibrate(device->log, host, frame->is_factor, &scaling));
    TRY(upload_scale(a, scaling.row_scale, &frame->row_scale));
    TRY(upload_scale(a, scaling.column_scale, &frame->column_scale));
    if (scaling.row_of)
        TRY(upload_permutation(device, a->rows, scaling.row_of, frame));
done:
    scaling_free(&scaling);
    csr_free(&copy);
    return status;
}

void frame_free(struct frame *frame)
{
    buffer_release(frame->row_scale);
    buffer_release(frame->column_scale);
    buffer_release(frame->row_of);
    buffer_release(frame->place_of);
    *frame = (struct frame){0};
}

const struct device_csr *chain_end(const struct chain *chain, const struct device_csr *from)
{
    return chain->count > 0 ? &chain->stages[chain->count - 1].matrix : from;
}

static clspai_status transpose(struct chain *chain, const struct device_csr *from)
{
    from = chain_end(chain, from);
    return stage_transpose(from, &chain->stages[chain->count++]);
}

static clspai_status permute(struct chain *chain, const struct device_csr *from, struct buffer *row_of)
{
    from = chain_end(chain, from);
    return row_of ? stage_permute(from, row_of, &chain->stages[chain->count++]) : CLSPAI_OK;
}

static clspai_status scale(struct chain *chain, const struct device_csr *from, struct buffer *by_row,
                           struct buffer *by_column)
{
    from = chain_end(chain, from);
    return by_column ? stage_scale(from, by_row, by_column, &chain->stages[chain->count++]) : CLSPAI_OK;
}

clspai_status frame_enter(const struct frame *frame, const struct device_csr *a, struct chain *chain)
{
    clspai_status status;

    TRY(permute(chain, a, frame->row_of));
    TRY(scale(chain, a, frame->row_scale, frame->column_scale));
    if (frame->is_right)
        TRY(transpose(chain, a));
done:
    return status;
}

const struct device_csr *frame_transposed(const struct frame *frame, const struct chain *inward,
                                          const struct device_csr *a)
{
    if (!frame->is_right)
        return NULL;
    return inward->count > 1 ? &inward->stages[inward->count - 2].matrix : a;
}

/* Columns are permuted as the rows of the transpose, which keeps every row sorted. */

clspai_status frame_enter_pattern(const struct frame *frame, const struct device_csr *pattern, struct chain *chain)
{
    clspai_status status;

    if (frame->is_right || frame->row_of)
        TRY(transpose(chain, pattern));
    TRY(permute(chain, pattern, frame->row_of));
    if (!frame->is_right && frame->row_of)
        TRY(transpose(chain, pattern));
done:
    return status;
}

clspai_status frame_leave(const struct frame *frame, const struct device_csr *fitted, struct chain *chain)
{
    clspai_status status;

    if (frame->is_factor)
        return scale(chain, fitted, NULL, frame->column_scale);
    if (!frame->is_right && frame->place_of)
        TRY(transpose(chain, fitted));
    if (!frame->is_right && !frame->place_of)
        return scale(chain, fitted, frame->column_scale, frame->row_scale);
    TRY(scale(chain, fitted, frame->row_scale, frame->column_scale));
    TRY(permute(chain, fitted, frame->place_of));
    TRY(transpose(chain, fitted));
done:
    return status;
}

clspai_status chain_update(struct chain *chain, const struct device_csr *from)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < chain->count; k++)
        TRY(stage_update(&chain->stages[k], k > 0 ? &chain->stages[k - 1].matrix : from));
done:
    return status;
}

void chain_free(struct chain *chain)
{
    while (chain->count > 0)
        stage_free(&chain->stages[--chain->count]);
}
