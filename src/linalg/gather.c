#include "linalg/gather.h"

/* Longer rows are sorted by merging runs; shorter ones are ranked entry by entry. */
enum { LONGEST_RANKED = 128, FIRST_RUN = 32 };

static clspai_status find_program(const struct device_csr *a, struct program **out)
{
    return program_find(a->start->device, "linalg/gather.cl", a->scalar, out, "-DLONGEST_RANKED=%d", LONGEST_RANKED);
}

static clspai_status begin_moving(const struct device_csr *from, bool transposes, struct gather *gather)
{
    struct device *device = from->start->device;
    clspai_status status;

    TRY(device_csr_begin(device, transposes ? from->cols : from->rows, transposes ? from->rows : from->cols,
                         from->scalar, &gather->matrix));
    TRY(buffer_create(device, (size_t)from->entries * sizeof(int32_t), &gather->source));
done:
    return status;
}

static clspai_status sort_long_rows(struct program *program, const struct device_csr *a, int32_t longest,
                                    struct buffer *entries)
{
    struct device *device = program->device;
    size_t most_pieces = (size_t)a->entries / LONGEST_RANKED + (size_t)(a->entries / device->group);
    struct buffer *pieces = NULL, *sides[2] = {entries, NULL};
    int32_t count;
    clspai_status status;

    TRY(buffer_create(device, (most_pieces + 1) * 2 * sizeof count, &pieces));
    TRY(buffer_create(device, (size_t)a->entries * sizeof(int64_t), &sides[1]));
    TRY(buffer_zero(pieces, 0, sizeof count));
    TRY(LAUNCH(program, "list_pieces", a->rows, INT(a->rows), BUFFER(a->start), BUFFER(pieces)));
    TRY(buffer_read(pieces, 0, sizeof count, &count));
    for (int64_t run = FIRST_RUN, side = 0; run / 2 < longest || side; run *= 2, side = !side)
        TRY(LAUNCH(program, "merge_runs", (int64_t)count * device->group, BUFFER(pieces), BUFFER(a->start), LONG(run),
                   INT(run == FIRST_RUN), BUFFER(sides[side]), BUFFER(sides[!side])));
done:
    buffer_release(pieces);
    buffer_release(sides[1]);
    return status;
}

clspai_status gather_transpose(const struct device_csr *from, struct gather *out)
{
    int shift = device_csr_writer_shift(from);
    struct gather gather = {0};
    struct device_csr *to = &gather.matrix;
    struct buffer *unsorted = NULL;
    struct program *program;
    int32_t longest;
    clspai_status status;

    TRY(find_program(from, &program));
    TRY(begin_moving(from, true, &gather));
    TRY(buffer_zero(to->start, 0, (size_t)to->rows * sizeof(int32_t)));
    /* Until the last step, `source` holds the order in which the entries reached their columns. */
    TRY(LAUNCH(program, "count_columns", from->entries, INT(from->entries), BUFFER(from->column), BUFFER(to->start),
               BUFFER(gather.source)));
    TRY(device_csr_allot(to, from->value != NULL, &longest));
    TRY(buffer_create(program->device, (size_t)from->entries * sizeof(int64_t), &unsorted));
    TRY(LAUNCH(program, "scatter_to_columns", (int64_t)from->rows << shift, INT(from->rows), INT(shift), PATTERN(from),
               BUFFER(gather.source), BUFFER(to->start), BUFFER(unsorted)));
    if (longest > LONGEST_RANKED)
        TRY(sort_long_rows(program, to, longest, unsorted));
    shift = device_csr_writer_shift(to);
    TRY(LAUNCH(program, "place_in_order", (int64_t)to->rows << shift, INT(to->rows), INT(shift), BUFFER(unsorted),
               BUFFER(from->value), MATRIX(to), BUFFER(gather.source)));
    *out = gather;
    gather = (struct gather){0};
done:
    buffer_release(unsorted);
    gather_free(&gather);
    return status;
}

clspai_status device_csr_transpose(const struct device_csr *from, struct device_csr *out)
{
    struct gather transposed = {0};
    clspai_status status;

    TRY(gather_transpose(from, &transposed));
    *out = device_csr_share(&transposed.matrix);
done:
    gather_free(&transposed);
    return status;
}

clspai_status gather_permute(const struct device_csr *from, struct buffer *row_of, struct gather *out)
{
    struct gather gather = {0};
    struct device_csr *to = &gather.matrix;
    struct program *program;
    clspai_status status;

    TRY(find_program(from, &program));
    TRY(begin_moving(from, false, &gather));
    TRY(LAUNCH(program, "permute_rows", to->rows, INT(to->rows), BUFFER(row_of), PATTERN(from), PATTERN(to),
               BUFFER(NULL)));
    TRY(device_csr_allot(to, from->value != NULL, NULL));
    TRY(LAUNCH(program, "permute_rows", to->rows, INT(to->rows), BUFFER(row_of), PATTERN(from), PATTERN(to),
               BUFFER(gather.source)));
    if (from->value)
        TRY(gather_update(&gather, from));
    *out = gather;
    gather = (struct gather){0};
done:
    gather_free(&gather);
    return status;
}

clspai_status gather_scale(const struct device_csr *from, struct buffer *row_scale, struct buffer *column_scale,
                           struct gather *out)
{
    struct gather gather = {.row_scale = buffer_retain(row_scale), .column_scale = buffer_retain(column_scale)};
    clspai_status status;

    TRY(device_csr_like(from, from->scalar, &gather.matrix));
    TRY(gather_update(&gather, from));
    *out = gather;
    gather = (struct gather){0};
done:
    gather_free(&gather);
    return status;
}

clspai_status gather_update(struct gather *gather, const struct device_csr *from)
{
    int shift = device_csr_writer_shift(from);
    struct program *program;
    clspai_status status;

    TRY(find_program(from, &program));
    if (gather->source)
        TRY(LAUNCH(program, "gather_values", from->entries, INT(from->entries), BUFFER(gather->source),
                   BUFFER(from->value), BUFFER(gather->matrix.value)));
    else
        TRY(LAUNCH(program, "scale_values", (int64_t)from->rows << shift, INT(from->rows), INT(shift), MATRIX(from),
                   BUFFER(gather->row_scale), BUFFER(gather->column_scale), BUFFER(gather->matrix.value)));
done:
    return status;
}

void gather_free(struct gather *gather)
{
    device_csr_free(&gather->matrix);
    buffer_release(gather->source);
    buffer_release(gather->row_scale);
    buffer_release(gather->column_scale);
    *gather = (struct gather){0};
}
