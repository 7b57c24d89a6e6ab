#include "precond/stage.h"

/* Longer rows are sorted by a work-group; shorter ones are ranked entry by entry. */
enum { LONGEST_RANKED = 128 };

static clspai_status find_program(const struct device_csr *a, struct program **out)
{
    return program_find(a->start->device, "stage.cl", a->scalar, out, "-DLONGEST_RANKED=%d", LONGEST_RANKED);
}

static clspai_status begin_moving(const struct device_csr *from, struct stage *stage)
{
    struct device *device = from->start->device;
    clspai_status status;

    TRY(device_csr_begin(device, from->rows, from->scalar, &stage->matrix));
    TRY(buffer_create(device, (size_t)from->entries * sizeof(int32_t), &stage->source));
done:
    return status;
}

clspai_status stage_transpose(const struct device_csr *from, struct stage *out)
{
    int shift = device_csr_writer_shift(from);
    int64_t lanes = (int64_t)from->rows << shift;
    struct stage stage = {0};
    struct device_csr *to = &stage.matrix;
    struct buffer *unsorted = NULL;
    struct program *program;
    int32_t longest;
    clspai_status status;

    TRY(find_program(from, &program));
    TRY(begin_moving(from, &stage));
    TRY(buffer_zero(to->start, 0, (size_t)to->rows * sizeof(int32_t)));
    /* Until the last step, `source` holds the order in which the entries reached their columns. */
    TRY(LAUNCH(program, "count_columns", from->entries, INT(from->entries), BUFFER(from->column), BUFFER(to->start),
               BUFFER(stage.source)));
    TRY(device_csr_allot(to, from->value != NULL, &longest));
    TRY(buffer_create(program->device, (size_t)from->entries * sizeof(int64_t), &unsorted));
    TRY(LAUNCH(program, "scatter_to_columns", lanes, INT(from->rows), INT(shift), PATTERN(from), BUFFER(stage.source),
               BUFFER(to->start), BUFFER(unsorted)));
    if (longest > LONGEST_RANKED)
        TRY(LAUNCH(program, "sort_long_rows", to->rows, INT(to->rows), BUFFER(to->start), BUFFER(unsorted)));
    TRY(LAUNCH(program, "place_in_order", lanes, INT(to->rows), INT(shift), BUFFER(unsorted), BUFFER(from->value),
               MATRIX(to), BUFFER(stage.source)));
    *out = stage;
    stage = (struct stage){0};
done:
    buffer_release(unsorted);
    stage_free(&stage);
    return status;
}

clspai_status stage_permute(const struct device_csr *from, struct buffer *row_of, struct stage *out)
{
    struct stage stage = {0};
    struct device_csr *to = &stage.matrix;
    struct program *program;
    clspai_status status;

    TRY(find_program(from, &program));
    TRY(begin_moving(from, &stage));
    TRY(LAUNCH(program, "permute_rows", to->rows, INT(to->rows), BUFFER(row_of), PATTERN(from), PATTERN(to),
               BUFFER(NULL)));
    TRY(device_csr_allot(to, from->value != NULL, NULL));
    TRY(LAUNCH(program, "permute_rows", to->rows, INT(to->rows), BUFFER(row_of), PATTERN(from), PATTERN(to),
               BUFFER(stage.source)));
    if (from->value)
        TRY(stage_update(&stage, from));
    *out = stage;
    stage = (struct stage){0};
done:
    stage_free(&stage);
    return status;
}

clspai_status stage_scale(const struct device_csr *from, struct buffer *row_scale, struct buffer *column_scale,
                          struct stage *out)
{
    struct stage stage = {.row_scale = buffer_retain(row_scale), .column_scale = buffer_retain(column_scale)};
    clspai_status status;

    TRY(device_csr_like(from, from->scalar, &stage.matrix));
    TRY(stage_update(&stage, from));
    *out = stage;
    stage = (struct stage){0};
done:
    stage_free(&stage);
    return status;
}

clspai_status stage_update(struct stage *stage, const struct device_csr *from)
{
    int shift = device_csr_writer_shift(from);
    struct program *program;
    clspai_status status;

    TRY(find_program(from, &program));
    if (stage->source)
        TRY(LAUNCH(program, "gather_values", from->entries, INT(from->entries), BUFFER(stage->source),
                   BUFFER(from->value), BUFFER(stage->matrix.value)));
    else
        TRY(LAUNCH(program, "scale_values", (int64_t)from->rows << shift, INT(from->rows), INT(shift), MATRIX(from),
                   BUFFER(stage->row_scale), BUFFER(stage->column_scale), BUFFER(stage->matrix.value)));
done:
    return status;
}

void stage_free(struct stage *stage)
{
    device_csr_free(&stage->matrix);
    buffer_release(stage->source);
    buffer_release(stage->row_scale);
    buffer_release(stage->column_scale);
    *stage = (struct stage){0};
}
