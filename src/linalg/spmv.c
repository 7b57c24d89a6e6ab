#include "linalg/spmv.h"

/* A work-group takes several rounds of rows, to spread the cost of its sum, while that leaves the device full. */
enum { MOST_ROUNDS = 4, GROUPS_TO_FILL_A_UNIT = 32 };

/* Fewer than three entries a work-item do not repay the sum across a row's work-items. */
static int lane_shift(const struct device_csr *a)
{
    int shift = device_csr_lane_shift(a);

    return shift - (shift > 0 && a->entries < (int64_t)a->rows * (3 << shift));
}

static void choose_mapping(struct spmv *product)
{
    const struct device *device = product->program->device;
    const struct packed *matrix = &product->matrix;
    int64_t items, tiles;

    if (device->serial) {
        product->groups = team_count(device, ((int64_t)matrix->csr.rows + matrix->csr.entries) / 4);
        return;
    }
    product->shift = matrix->slices.start ? 0 : lane_shift(&matrix->csr);
    items = matrix->slices.start ? (int64_t)matrix->slices.rows * 32 : (int64_t)matrix->csr.rows << product->shift;
    tiles = (items + device->group - 1) / device->group;
    product->rounds = (int)MAX(1, MIN(tiles / GROUPS_TO_FILL_A_UNIT / MAX(device->info.compute_units, 1), MOST_ROUNDS));
    product->groups = (int)((tiles + product->rounds - 1) / product->rounds);
}

clspai_status spmv_create(const struct device_csr *a, enum packing packing, clspai_scalar vectors, struct spmv *out)
{
    struct spmv product = {.factor = 1};
    clspai_status status;

    TRY(pack_create(a, packing, &product.matrix));
    TRY(pack_find_program(a->start->device,
                          product.matrix.slices.start ? "linalg/spmv_slices.cl" : "linalg/spmv_rows.cl", vectors,
                          product.matrix.csr.scalar, &product.program));
    choose_mapping(&product);
    *out = product;
    product = (struct spmv){0};
done:
    spmv_free(&product);
    return status;
}

clspai_status spmv_run(const struct spmv *product, struct operands operands)
{
    struct program *program = product->program;
    const struct packed *matrix = &product->matrix;
    int64_t items = (int64_t)product->groups * team_size(program->device);
    clspai_status status;

#define OPERANDS                                                                                                       \
    REAL(product->factor), REAL(product->conjugates ? -1 : 1), BUFFER(operands.x), BUFFER(operands.y),                 \
        BUFFER(operands.w), BUFFER(operands.sums ? operands.sums->written : NULL), BUFFER(operands.halt)
    if (operands.sums)
        TRY(sums_open(operands.sums, program->device, product->groups));
    if (matrix->slices.start)
        TRY(LAUNCH(program, "multiply_slices", items, INT(matrix->csr.rows), INT(product->rounds),
                   PATTERN(&matrix->slices), BUFFER(matrix->column), BUFFER(matrix->csr.value), OPERANDS));
    else
        TRY(LAUNCH(program, "multiply_rows", items, INT(matrix->csr.rows), INT(product->shift), INT(product->rounds),
                   MATRIX(&matrix->csr), OPERANDS));
    if (operands.sums)
        TRY(sums_close(operands.sums, program->scalar));
#undef OPERANDS
done:
    return status;
}

void spmv_free(struct spmv *product)
{
    pack_free(&product->matrix);
    *product = (struct spmv){0};
}
