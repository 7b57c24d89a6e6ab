#include "inverse/dense_rows.h"

#include "base/scalar.h"
#include "inverse/tuning.h"

clspai_status dense_rows_multiply(const struct device_csr *a, const struct statistics *statistics,
                                  struct dense_rows *dense)
{
    struct device *device = a->start->device;
    struct program *program;
    int32_t count;
    /* Each term may take a search of some twenty steps. */
    int64_t pairs, step = tuning_tasks_a_launch(device, 20.0 * DD_OPERATION * statistics->longest);
    clspai_status status;

    if (statistics->longest <= DENSE_ROW || dense->is_current)
        return CLSPAI_OK;
    TRY(program_find(device, "inverse/dense_rows.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_ensure(device, (size_t)a->rows * sizeof count, &dense->place));
    TRY(buffer_ensure(device, (size_t)(a->entries / DENSE_ROW) * sizeof count, &dense->list));
    TRY(buffer_ensure(device, sizeof count, &dense->count));
    TRY(buffer_zero(dense->count, 0, sizeof count));
    TRY(LAUNCH(program, "list_dense_rows", a->rows, INT(a->rows), BUFFER(a->start), BUFFER(dense->place),
               BUFFER(dense->count), BUFFER(dense->list)));
    TRY(buffer_read(dense->count, 0, sizeof count, &count));
    dense->width = count <= MOST_DENSE_ROWS ? count : 1;
    pairs = (int64_t)count * dense->width;
    TRY(buffer_ensure(device, 2 * (size_t)pairs * scalar_size(a->scalar), &dense->products));
    for (int64_t first = 0; first < pairs; first += step)
        TRY(LAUNCH(program, "multiply_dense_rows", MIN(step, pairs - first) * program->group, INT(first),
                   INT(dense->width), MATRIX(a), BUFFER(statistics->weight), BUFFER(dense->list),
                   BUFFER(dense->products)));
    dense->is_current = true;
done:
    return status;
}

void dense_rows_free(struct dense_rows *dense)
{
    buffer_release(dense->place);
    buffer_release(dense->count);
    buffer_release(dense->list);
    buffer_release(dense->products);
    *dense = (struct dense_rows){0};
}
