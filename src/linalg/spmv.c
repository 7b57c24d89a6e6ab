#include "linalg/spmv.h"

#include "base/knob.h"
#include "base/memory.h"
#include "linalg/gather.h"

/* In slices, a work-group takes several rounds of rows, to spread the cost of its sum, while the device stays full. */
enum { MOST_ROUNDS = 4, GROUPS_TO_FILL_A_UNIT = 32 };

struct spmv {
    struct linop linop;
    struct packed matrix;
    bool conjugates;
    struct program *program;
    struct buffer *tiles; /* see kernels/linalg/spmv_rows.cl */
    int rounds, groups;
};

static clspai_status map_slices(struct spmv *spmv, struct program **out)
{
    struct device *device = spmv->linop.device;
    int64_t tiles = ((int64_t)spmv->matrix.slices.rows * 32 + device->group - 1) / device->group;

    spmv->rounds = (int)MAX(1, MIN(tiles / GROUPS_TO_FILL_A_UNIT / MAX(device->info.compute_units, 1), MOST_ROUNDS));
    spmv->groups = (int)((tiles + spmv->rounds - 1) / spmv->rounds);
    return pack_find_program(device, "linalg/spmv_slices.cl", spmv->linop.vectors, spmv->matrix.csr.scalar,
                             SLICE_HEIGHT / 32, out);
}

static clspai_status map_rows(struct spmv *spmv, struct program **out)
{
    struct device *device = spmv->linop.device;
    const struct device_csr *a = &spmv->matrix.csr;
    int64_t work = (int64_t)a->rows + a->entries;
    int depth = (int)knob("DEPTH", spmv->linop.vectors == CLSPAI_COMPLEX_DOUBLE ? 4 : 8);
    int span = device->group * depth * 15 / 16;
    struct program *program;
    clspai_status status;

    TRY(pack_find_program(device, "linalg/spmv_rows.cl", spmv->linop.vectors, a->scalar, depth, &program));
    spmv->groups = device->serial ? team_count(device, work / 4) : (int)(work / span + 1);
    if (!device->serial) {
        TRY(buffer_ensure(device, ((size_t)spmv->groups + 1) * 2 * sizeof(int32_t), &spmv->tiles));
        TRY(LAUNCH(program, "find_tiles", spmv->groups + 1, INT(a->rows), INT(spmv->groups), INT(span),
                   BUFFER(a->start), BUFFER(spmv->tiles)));
    }
    *out = program;
done:
    return status;
}

/* Does so again once the device has narrowed its work-groups. */
static clspai_status find_program(struct spmv *spmv)
{
    if (spmv->program && spmv->program->group == spmv->linop.device->group)
        return CLSPAI_OK;
    return (spmv->matrix.slices.start ? map_slices : map_rows)(spmv, &spmv->program);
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
        TRY(LAUNCH(spmv->program, "multiply_rows", items, INT(self->rows), BUFFER(spmv->tiles), MATRIX(&matrix->csr),
                   OPERANDS));
    if (sums)
        TRY(sums_close(sums, self->vectors));
#undef OPERANDS
done:
    return status;
}

static void release(struct linop *self)
{
    pack_free(&((struct spmv *)self)->matrix);
    buffer_release(((struct spmv *)self)->tiles);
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

clspai_status spmv_create_for(const struct device_csr *a, clspai_operation operation, clspai_scalar vectors,
                              struct linop **out)
{
    struct gather transposed = {0};
    clspai_status status;

    if (operation != CLSPAI_PLAIN)
        TRY(gather_transpose(a, &transposed));
    TRY(spmv_create(operation == CLSPAI_PLAIN ? a : &transposed.matrix, PACK_NOTHING, vectors,
                    operation == CLSPAI_ADJOINT, out));
done:
    gather_free(&transposed);
    return status;
}
