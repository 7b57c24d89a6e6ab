#include "inverse/row_products.h"

#include "base/scalar.h"
#include "inverse/tuning.h"

/* The table has room for this many rows, or for sqrt(entries) / 2 if that is more. A row that it leaves out therefore
 * has at most about 4 sqrt(entries). */
enum { LEAST_WIDTH = 1024 };

/* Takes as many of the longest rows as there is room for. longer[k] rows have more than 2^k entries. */
static int32_t choose_rows(const struct device_csr *a, const int32_t longer[LENGTH_BITS], struct row_products *table)
{
    int bits = ilogb(SHORT_ROW);

    while (longer[bits] > MAX(LEAST_WIDTH, sqrt(a->entries) / 2))
        bits++;
    table->longest_left_out = 1 << bits;
    table->placed = longer[MIN(bits, ilogb(DENSE_ROW))];
    return longer[bits];
}

static clspai_status list_pairs(struct program *program, const struct device_csr *a, const struct device_csr *m,
                                struct row_products *table)
{
    struct device *device = program->device;
    struct buffer *counts = NULL, *rows = NULL, *wanted = NULL;
    int32_t longer[LENGTH_BITS] = {0};
    int64_t width, slots;
    clspai_status status;

    TRY(buffer_upload(device, longer, sizeof longer, &counts));
    TRY(LAUNCH(program, "count_lengths", a->rows, INT(a->rows), BUFFER(a->start), BUFFER(counts)));
    TRY(buffer_read(counts, 0, sizeof longer, longer));
    for (int bits = LENGTH_BITS - 1; bits > 0; bits--)
        longer[bits - 1] += longer[bits];
    width = choose_rows(a, longer, table);
    slots = table->placed + width * (width - 1) / 2;
    TRY(buffer_ensure(device, (size_t)a->rows * sizeof(int32_t), &table->place));
    TRY(buffer_ensure(device, 2 * (size_t)slots * sizeof(int32_t), &table->pairs));
    TRY(buffer_ensure(device, 2 * (size_t)slots * scalar_size(a->scalar), &table->values));
    TRY(buffer_create(device, (size_t)width * sizeof(int32_t), &rows));
    TRY(buffer_create(device, (size_t)slots * sizeof(int32_t), &wanted));
    TRY(buffer_zero(wanted, 0, (size_t)slots * sizeof(int32_t)));
    TRY(buffer_zero(counts, 0, sizeof longer));
    TRY(LAUNCH(program, "place_rows", a->rows, INT(a->rows), BUFFER(a->start), INT(table->longest_left_out), INT(width),
               BUFFER(counts), BUFFER(table->place), BUFFER(rows), BUFFER(table->pairs)));
    TRY(LAUNCH(program, "mark_pairs", width > 1 ? m->rows : 0, INT(m->rows), PATTERN(m), BUFFER(a->start),
               PRODUCTS(table), BUFFER(wanted)));
    TRY(LAUNCH(program, "list_pairs", width, INT(width), BUFFER(rows), INT(table->placed), BUFFER(wanted),
               BUFFER(counts), BUFFER(table->pairs)));
    TRY(buffer_read(counts, 0, sizeof table->pair_count, &table->pair_count));
    table->is_listed = true;
done:
    buffer_release(counts);
    buffer_release(rows);
    buffer_release(wanted);
    return status;
}

clspai_status row_products_take(const struct device_csr *a, const struct statistics *statistics,
                                const struct device_csr *m, struct row_products *table)
{
    struct device *device = a->start->device;
    int lanes = tuning_lanes(device, device->group);
    /* Each term may take a search of some twenty steps. */
    int64_t step = tuning_tasks_a_launch(device, 20.0 * DD_OPERATION * statistics->longest);
    struct program *program;
    clspai_status status;

    if (table->is_current)
        return CLSPAI_OK;
    TRY(program_find(device, "inverse/row_products.cl", a->scalar, &program, "-DLANES=%d", lanes));
    if (!table->is_listed)
        TRY(list_pairs(program, a, m, table));
    for (int64_t first = 0; first < table->pair_count; first += step)
        TRY(LAUNCH(program, "multiply_pairs", MIN(step, table->pair_count - first) * lanes, INT(first),
                   BUFFER(table->pairs), MATRIX(a), BUFFER(statistics->weight), BUFFER(table->place),
                   INT(table->placed), BUFFER(table->values)));
    table->is_current = true;
done:
    return status;
}

void row_products_free(struct row_products *table)
{
    buffer_release(table->place);
    buffer_release(table->pairs);
    buffer_release(table->values);
    *table = (struct row_products){0};
}
