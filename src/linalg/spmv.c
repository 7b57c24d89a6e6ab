#include "linalg/spmv.h"

#include "base/memory.h"

/* A work-group takes several rounds of rows, to spread the cost of its sum, while that leaves the device full. */
enum { MOST_ROUNDS = 4, GROUPS_TO_FILL_A_UNIT = 32 };

struct spmv {
    struct linop linop;
    struct packed matrix;
    bool conjugates;
    struct program *program;
    int shift, rounds, groups;
};

/* Fewer than three entries a work-item do not repay the sum across a row's work-items. */
static int lane_shift(const struct device_csr *a)
{
    int shift = device_csr_lane_shift(a);

    return shift - (shift > 0 && a->entries < (int64_t)a->rows * (3 << shift));
}

static void choose_mapping(struct spmv *spmv)
{
    const struct device *device = spmv->program->device;
    const struct packed *matrix = &spmv->matrix;
    int64_t items, tiles;

    if (device->serial) {
        spmv->groups = team_count(device, ((int64_t)matrix->csr.rows + matrix->csr.entries) / 4);
        return;
    }
    spmv->shift = matrix->slices.start ? 0 : lane_shift(&matrix->csr);
    items = matrix->slices.start ? (int64_t)matrix->slices.rows * 32 : (int64_t)matrix->csr.rows << spmv->shift;
    tiles = (items + device->group - 1) / device->group;
    spmv->rounds = (int)MAX(1, MIN(tiles / GROUPS_TO_FILL_A_UNIT / MAX(device->info.compute_units, 1), MOST_ROUNDS));
    spmv->groups = (int)((tiles + spmv->rounds - 1) / spmv->rounds);
}

/* Does so again once the device has narrowed its work-groups. */
static clspai_status find_program(struct spmv *spmv)
{
    struct device *device = spmv->linop.device;
    clspai_status status = CLSPAI_OK;

    if (spmv->program && spmv->program->group == device->group)
        goto done;
    TRY(pack_find_program(device, spmv->matrix.slices.start ? "linalg/spmv_slices.cl" : "linalg/spmv_rows.cl",
                          spmv->linop.vectors, spmv->matrix.csr.scalar, &spmv->program));
    choose_mapping(spmv);
done:
    return status;
}

static clspai_status apply(struct linop *self, const struct operands *operands)
{
    struct spmv *spmv = (struct spmv *)self;
    const struct packed *matrix = &spmv->matrix;
    struct sums *sums = operands->sums;
    int64_t items;
    clspai_status status;

    TRY(find_program(spmv));
    items = (int64_t)spmv->groups * team_size(self->device);
#define OPERANDS                                                                                                       \
    REAL(operands->alpha), REAL(operands->beta), REAL(spmv->conjugates ? -1 : 1), BUFFER(operands->x),                 \
        BUFFER(operands->y), BUFFER(operands->z), BUFFER(operands->w), BUFFER(sums ? sums->written : NULL),            \
        BUFFER(operands->halt)
    if (sums)
        TRY(sums_open(sums, self->device, spmv->groups));
    if (matrix->slices.start)
        TRY(LAUNCH(spmv->program, "multiply_slices", items, INT(self->rows), INT(self->cols), INT(spmv->rounds),
                   PATTERN(&matrix->slices), BUFFER(matrix->column), BUFFER(matrix->csr.value), OPERANDS));
    else
        TRY(LAUNCH(spmv->program, "multiply_rows", items, INT(self->rows), INT(spmv->shift), INT(spmv->rounds),
                   MATRIX(&matrix->csr), OPERANDS));
    if (sums)
        TRY(sums_close(sums, self->vectors));
#undef OPERANDS
done:
    return status;
}

static void release(struct linop *self)
{
    pack_free(&((struct spmv *)self)->matrix);
}

clspai_status spmv_create(const struct device_csr *a, enum packing packing, clspai_scalar vectors, bool conjugates,
                          struct linop **out)
{
    struct device *device = a->start->device;
    struct spmv *spmv = NULL;
    clspai_status status;

    TRY(allocate(device->log, &spmv, 1));
    *spmv = (struct spmv){{apply, release, device, a->rows, a->cols, vectors, .factor = 1}, .conjugates = conjugates};
    TRY(pack_create(a, packing, &spmv->matrix));
    spmv->linop.bytes = device_csr_bytes(&spmv->matrix.csr);
    spmv->linop.is_rounded = spmv->matrix.csr.scalar != a->scalar;
    *out = &spmv->linop;
    spmv = NULL;
done:
    operator_destroy((struct linop *)spmv);
    return status;
}
