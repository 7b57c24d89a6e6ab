#include "linalg/spmv.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "linalg/gather.h"

#include <math.h>

/* In slices, a work-group takes several rounds of rows, to spread the cost of its sum, while the device stays full. */
enum { MOST_ROUNDS = 4, GROUPS_TO_FILL_A_UNIT = 32 };

/* How a product with one width of block is launched. */
struct mapping {
    struct program *program;
    struct buffer *tiles; /* see kernels/linalg/spmv_rows.cl */
    int rounds, groups;
};

struct spmv {
    struct linop linop;
    struct packed matrix;
    bool conjugates;
    struct mapping mappings[4]; /* for 1, 2, 4 and 8 columns, each made on first use */
};

static clspai_status map_slices(const struct spmv *spmv, int columns, struct mapping *mapping)
{
    struct device *device = spmv->linop.device;
    int across = scalar_is_complex(spmv->linop.vectors) ? columns : MAX(columns / 2, 1);
    int64_t tiles = ((int64_t)spmv->matrix.slices.rows * 32 * across + device->group - 1) / device->group;

    mapping->rounds = (int)MAX(1, MIN(tiles / GROUPS_TO_FILL_A_UNIT / MAX(device->info.compute_units, 1), MOST_ROUNDS));
    mapping->groups = (int)((tiles + mapping->rounds - 1) / mapping->rounds);
    return pack_find_program(device, "linalg/spmv_slices.cl", spmv->linop.vectors, spmv->matrix.csr.scalar,
                             SLICE_HEIGHT / 32, columns, &mapping->program);
}

static clspai_status map_rows(const struct spmv *spmv, int columns, struct mapping *mapping)
{
    struct device *device = spmv->linop.device;
    const struct device_csr *a = &spmv->matrix.csr;
    int64_t work = (int64_t)a->rows + a->entries;
    int depth = (spmv->linop.vectors == CLSPAI_COMPLEX_DOUBLE ? 4 : 8) / (columns > 1 ? 2 : 1);
    int span = device->group * depth * 15 / 16;
    struct program *program;
    clspai_status status;

    TRY(pack_find_program(device, "linalg/spmv_rows.cl", spmv->linop.vectors, a->scalar, depth, columns, &program));
    mapping->groups = device->serial ? team_count(device, work / 4) : (int)(work / span + 1);
    if (!device->serial) {
        TRY(buffer_ensure(device, ((size_t)mapping->groups + 1) * 2 * sizeof(int32_t), &mapping->tiles));
        TRY(LAUNCH(program, "find_tiles", mapping->groups + 1, INT(a->rows), INT(mapping->groups), INT(span),
                   BUFFER(a->start), BUFFER(mapping->tiles)));
    }
    mapping->program = program;
done:
    return status;
}

static clspai_status apply(struct linop *self, const struct operands *operands)
{
    struct spmv *spmv = (struct spmv *)self;
    struct mapping *mapping = &spmv->mappings[ilogb(operands->columns)];
    const struct packed *matrix = &spmv->matrix;
    struct sums *sums = operands->sums;
    int64_t items;
    clspai_status status;

    /* It maps again once the device has narrowed its work-groups. */
    if (!mapping->program || mapping->program->group != self->device->group)
        TRY((matrix->slices.start ? map_slices : map_rows)(spmv, operands->columns, mapping));
    items = (int64_t)mapping->groups * team_size(self->device);
#define OPERANDS                                                                                                       \
    REAL(operands->alpha), REAL(operands->beta), REAL(spmv->conjugates ? -1 : 1), BUFFER(operands->x),                 \
        BUFFER(operands->y), BUFFER(operands->z), BUFFER(operands->w), BUFFER(sums ? sums->written : NULL),            \
        BUFFER(operands->halt)
    if (sums)
        TRY(sums_open_block(sums, self->device, mapping->groups, operands->columns));
    if (matrix->slices.start)
        TRY(LAUNCH(mapping->program, "multiply_slices", items, INT(self->rows), INT(self->cols), INT(mapping->rounds),
                   PATTERN(&matrix->slices), BUFFER(matrix->column), BUFFER(matrix->csr.value), OPERANDS));
    else
        TRY(LAUNCH(mapping->program, "multiply_rows", items, INT(self->rows), INT(self->cols), BUFFER(mapping->tiles),
                   MATRIX(&matrix->csr), OPERANDS));
    if (sums)
        TRY(sums_close(sums, self->vectors));
#undef OPERANDS
done:
    return status;
}

static void release(struct linop *self)
{
    struct spmv *spmv = (struct spmv *)self;

    pack_free(&spmv->matrix);
    for (int k = 0; k < COUNT(spmv->mappings); k++)
        buffer_release(spmv->mappings[k].tiles);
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
    struct device_csr transposed = {0};
    clspai_status status;

    if (operation != CLSPAI_PLAIN)
        TRY(device_csr_transpose(a, &transposed));
    TRY(spmv_create(operation == CLSPAI_PLAIN ? a : &transposed, PACK_NOTHING, vectors, operation == CLSPAI_ADJOINT,
                    out));
done:
    device_csr_free(&transposed);
    return status;
}
