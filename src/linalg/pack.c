#include "linalg/pack.h"

#include "base/scalar.h"

enum {
    FEWEST_ENTRIES = 1 << 20, /* a smaller matrix stays in the cache */
    FEWEST_ROWS = 1 << 15,    /* with fewer, slices leave a GPU idle */
    WIDEST_SLICE = 256,       /* one work-item walks a whole row */
    MOST_PADDING_PERCENT = 25
};

/* For each slice: its longest row, and whether its columns must be written out. */
struct leaders {
    struct buffer *row, *is_scattered;
};

bool pack_is_worthwhile(const struct device_csr *a)
{
    return a->entries >= FEWEST_ENTRIES && a->rows >= FEWEST_ROWS;
}

clspai_status pack_find_program(struct device *device, const char *file, clspai_scalar scalar, clspai_scalar stored,
                                int depth, int columns, struct program **out)
{
    return program_find(device, file, scalar, out,
                        "-DSTORED_SINGLE=%d -DSTORED_COMPLEX=%d -DHEIGHT=%d -DDEPTH=%d -DCOLUMNS=%d",
                        scalar_is_single(stored), scalar_is_complex(stored), SLICE_HEIGHT, depth, columns);
}

/* Leaves *slices empty where they would not suit the matrix. */
static clspai_status lay_out_slices(struct program *program, const struct device_csr *a, struct leaders *leaders,
                                    struct device_csr *slices)
{
    struct device *device = program->device;
    int32_t count = (a->rows - 1) / SLICE_HEIGHT + 1, widest;
    int shift = device_csr_lane_shift(a);
    clspai_status status;

    TRY(device_csr_begin(device, count, a->cols, CLSPAI_FLOAT, slices));
    TRY(buffer_create(device, (size_t)count * sizeof(int32_t), &leaders->row));
    TRY(buffer_create(device, (size_t)count * sizeof(int32_t), &leaders->is_scattered));
    TRY(LAUNCH(program, "find_leaders", count, INT(a->rows), BUFFER(a->start), BUFFER(slices->start),
               BUFFER(leaders->row), BUFFER(leaders->is_scattered)));
    TRY(device_csr_allot(slices, false, &widest));
    if (widest > WIDEST_SLICE ||
        (int64_t)slices->entries * SLICE_HEIGHT * 100 > (int64_t)a->entries * (100 + MOST_PADDING_PERCENT))
        device_csr_free(slices);
    else
        TRY(LAUNCH(program, "find_scattered", (int64_t)a->rows << shift, INT(a->rows), INT(shift), PATTERN(a),
                   BUFFER(leaders->row), BUFFER(leaders->is_scattered)));
done:
    return status;
}

static clspai_status fill_slices(struct program *program, const struct device_csr *a, const struct leaders *leaders,
                                 struct buffer *lost, struct packed *packed)
{
    size_t places = (size_t)packed->slices.entries * SLICE_HEIGHT;
    int shift = device_csr_lane_shift(a);
    clspai_status status;

    TRY(buffer_create(program->device, places * scalar_size(packed->csr.scalar), &packed->csr.value));
    TRY(buffer_create(program->device, places * sizeof(int32_t), &packed->column));
    TRY(LAUNCH(program, "fill_slices", (int64_t)packed->slices.rows * SLICE_HEIGHT << shift, INT(a->rows), INT(shift),
               MATRIX(a), BUFFER(leaders->row), BUFFER(leaders->is_scattered), PATTERN(&packed->slices),
               BUFFER(packed->column), BUFFER(packed->csr.value), BUFFER(lost)));
done:
    return status;
}

/* Leaves *out alone if a copy would gain nothing, or if `stored` cannot hold the values. */
static clspai_status copy_as(const struct device_csr *a, clspai_scalar stored, struct packed *out)
{
    struct device *device = a->start->device;
    struct packed packed = {.csr = {.rows = a->rows, .cols = a->cols, .entries = a->entries, .scalar = stored}};
    struct leaders leaders = {0};
    struct buffer *lost = NULL;
    struct program *program;
    int32_t is_lost = 0;
    clspai_status status;

    if (device->serial && stored == a->scalar)
        return CLSPAI_OK;
    TRY(pack_find_program(device, "linalg/pack.cl", a->scalar, stored, 0, 1, &program));
    TRY(buffer_create(device, sizeof is_lost, &lost));
    TRY(buffer_zero(lost, 0, sizeof is_lost));
    if (!device->serial)
        TRY(lay_out_slices(program, a, &leaders, &packed.slices));
    if (packed.slices.start) {
        TRY(fill_slices(program, a, &leaders, lost, &packed));
    } else if (stored != a->scalar) {
        TRY(device_csr_like(a, stored, &packed.csr));
        TRY(LAUNCH(program, "narrow_values", a->entries, INT(a->entries), BUFFER(a->value), BUFFER(packed.csr.value),
                   BUFFER(lost)));
    }
    if (stored != a->scalar)
        TRY(buffer_read(lost, 0, sizeof is_lost, &is_lost));
    if (packed.csr.value && !is_lost) {
        *out = packed;
        packed = (struct packed){0};
    }
done:
    buffer_release(lost);
    buffer_release(leaders.row);
    buffer_release(leaders.is_scattered);
    pack_free(&packed);
    return status == CLSPAI_ERROR_MEMORY ? CLSPAI_OK : status;
}

clspai_status pack_create(const struct device_csr *a, enum packing packing, struct packed *out)
{
    struct packed packed = {0};
    clspai_status status = CLSPAI_OK;

    if (packing == PACK_IN_SINGLE && !scalar_is_single(a->scalar))
        TRY(copy_as(a, scalar_of(scalar_is_complex(a->scalar), true), &packed));
    if (packing != PACK_NOTHING && !packed.csr.value)
        TRY(copy_as(a, a->scalar, &packed));
    if (!packed.csr.value)
        packed.csr = device_csr_share(a);
    *out = packed;
done:
    return status;
}

void pack_free(struct packed *packed)
{
    device_csr_free(&packed->csr);
    device_csr_free(&packed->slices);
    buffer_release(packed->column);
    *packed = (struct packed){0};
}
