#include "multilevel/modes.h"

#include "base/scalar.h"
#include "multilevel/constants.cl"

#include <string.h>

/* Rotations about a far origin would be translations but for their last digits. */
static void centre(struct csr *table, size_t column)
{
    size_t count = (size_t)csr_entries(table), stride = (size_t)table->cols;
    double least = INFINITY, most = -INFINITY;

    for (size_t p = column; p < count; p += stride) {
        least = fmin(least, table->value[p]);
        most = fmax(most, table->value[p]);
    }
    for (size_t p = column; p < count; p += stride)
        table->value[p] -= least / 2 + most / 2;
}

/* Brings the largest of every stride-th value from `first` to 1. Returns whether any is not zero. */
static bool normalise(struct csr *table, size_t first, size_t stride)
{
    size_t count = (size_t)csr_entries(table);
    double largest = 0;

    for (size_t p = first; p < count; p += stride)
        largest = fmax(largest, csr_magnitude(table, p));
    for (size_t p = first; p < count && largest > 0; p += stride)
        csr_set_value(table, p, csr_value(table, p) / largest);
    return largest > 0;
}

static bool repeats_in_runs(const struct csr *table, int32_t run)
{
    size_t cols = (size_t)table->cols;
    bool repeats = table->rows > run && table->rows % run == 0;

    for (size_t p = 0; repeats && p < (size_t)csr_entries(table); p++)
        repeats = p / cols % (size_t)run == 0 || table->value[p] == table->value[p - cols];
    return repeats;
}

/* Finite-element codes list a place for each unknown, which repeats each node's. */
static void keep_one_row_a_node(struct csr *table)
{
    size_t cols = (size_t)table->cols;
    int32_t run = 1;

    while (run < table->rows && run <= MOST_MODES &&
           memcmp(table->value, table->value + (size_t)run * cols, cols * sizeof *table->value) == 0)
        run++;
    if (run == 1 || run > MOST_MODES || !repeats_in_runs(table, run))
        return;
    table->rows /= run;
    for (size_t node = 1; node < (size_t)table->rows; node++)
        memcpy(table->value + node * cols, table->value + node * (size_t)run * cols, cols * sizeof *table->value);
}

clspai_status modes_fill_in(struct log *log, enum option option, const struct csr *table, struct csr *out)
{
    if (option == OPTION_COORDINATES && table->is_complex)
        return failure(log, CLSPAI_ERROR_INPUT, "the coordinates are complex, but must be real");
    if (option == OPTION_COORDINATES && (table->cols < 2 || table->cols > 3))
        return failure(log, CLSPAI_ERROR_INPUT,
                       "the coordinates are %d x %d, but need a row of 2 or 3 numbers for each node", table->rows,
                       table->cols);
    if (table->cols < 1 || table->cols > MOST_MODES)
        return failure(log, CLSPAI_ERROR_INPUT,
                       "the modes are %d x %d, but need a column each, and number from 1 to %d", table->rows,
                       table->cols, MOST_MODES);
    return csr_fill_in(log, table, out);
}

clspai_status modes_prepare(struct log *log, enum option option, struct csr *full)
{
    bool is_coordinates = option == OPTION_COORDINATES;

    if (is_coordinates)
        keep_one_row_a_node(full);
    for (int32_t j = 0; j < full->cols; j++)
        if (is_coordinates)
            centre(full, (size_t)j);
        else if (!normalise(full, (size_t)j, (size_t)full->cols))
            return failure(log, CLSPAI_ERROR_INPUT, "column %d of the modes is zero", j + 1);
    if (is_coordinates)
        normalise(full, 0, 1);
    return CLSPAI_OK;
}

clspai_status modes_validate(struct log *log, const struct options *options, int32_t rows, bool is_complex)
{
    const struct csr *coordinates = options->coordinates, *modes = options->modes;
    const char *matrix = options->method == METHOD_SCHUR ? "the leading block" : "the matrix";
    int32_t nodes = coordinates ? coordinates->rows : 1;

    if (options->block > 0 && rows % options->block != 0)
        return failure(log, CLSPAI_ERROR_INPUT, "--block %d does not divide the %d rows of %s", options->block, rows,
                       matrix);
    if (coordinates && options->block > 0 && nodes != rows / options->block)
        return failure(log, CLSPAI_ERROR_INPUT, "the coordinates have %d rows, but %s has %d nodes of --block %d",
                       nodes, matrix, rows / options->block, options->block);
    if (coordinates && (nodes == 0 || rows % nodes != 0 || rows / nodes > MOST_MODES))
        return failure(log, CLSPAI_ERROR_INPUT,
                       "the coordinates have %d rows, but need one for each node, and the %d rows of %s are not the "
                       "same number (up to %d) at each of those",
                       nodes, rows, matrix, MOST_MODES);
    if (modes && modes->rows != rows)
        return failure(log, CLSPAI_ERROR_INPUT, "the modes have %d rows, but %s has %d", modes->rows, matrix, rows);
    if (modes && modes->is_complex && !is_complex)
        return failure(log, CLSPAI_ERROR_INPUT, "the modes are complex, but the matrix is real");
    return CLSPAI_OK;
}

static clspai_status upload(const struct csr *table, struct device *device, clspai_scalar scalar, struct buffer **out)
{
    return buffer_upload_values(device, scalar, (size_t)csr_entries(table), scalar_of(table->is_complex, false),
                                table->value, out);
}

static clspai_status make_rigid_modes(const struct device_csr *a, const struct csr *coordinates,
                                      struct unknowns *unknowns)
{
    struct device *device = a->start->device;
    int block = unknowns->block, dimensions = coordinates ? coordinates->cols : 0;
    int rotations = block <= dimensions ? block * (block - 1) / 2 : 0; /* meshers give a plane mesh a z too */
    struct buffer *uploaded = NULL;
    struct program *program;
    clspai_status status;

    unknowns->mode_count = block + rotations;
    TRY(program_find(device, "multilevel/prolongator.cl", a->scalar, &program, NO_DEFINES));
    if (rotations > 0)
        TRY(upload(coordinates, device, scalar_of(false, scalar_is_single(a->scalar)), &uploaded));
    TRY(buffer_create(device, (size_t)a->rows * (size_t)unknowns->mode_count * scalar_size(a->scalar),
                      &unknowns->modes));
    TRY(LAUNCH(program, "make_rigid_modes", a->rows, INT(a->rows), INT(block), INT(unknowns->mode_count),
               INT(dimensions), BUFFER(uploaded), BUFFER(unknowns->modes)));
done:
    buffer_release(uploaded);
    return status;
}

clspai_status unknowns_create(const struct subject *subject, struct options *options, struct unknowns *out)
{
    const struct device_csr *a = subject->a;
    struct traits traits;
    clspai_status status = CLSPAI_OK;

    if (subject->traits)
        traits = *subject->traits;
    else
        TRY(traits_sample(a, &traits));
    bool finds_block = options->block == 0 && !options->coordinates;

    if (finds_block)
        options->block = a->rows % traits.block == 0 ? traits.block : 1;
    else if (options->block == 0)
        options->block = a->rows / options->coordinates->rows;
    /* With the translations alone, aggregates take up to five times the iterations of a split. */
    bool has_modes = options->modes || (options->block > 1 && options->coordinates);

    if (options->coarsen == COARSEN_AUTO)
        options->coarsen = has_modes ? COARSEN_AGGREGATE : COARSEN_SPLIT;
    *out = (struct unknowns){.block = options->block, .by_size = traits.by_size, .is_mild = traits.is_mild};
    if (options->coarsen == COARSEN_SPLIT) {
        /* A split needs no whole nodes, only to tell the kinds of unknown apart. */
        out->block = finds_block ? traits.block : options->block;
        goto done;
    }
    if (options->modes) {
        out->mode_count = options->modes->cols;
        TRY(upload(options->modes, a->start->device, a->scalar, &out->modes));
    } else {
        TRY(make_rigid_modes(a, options->coordinates, out));
    }
done:
    return status;
}
