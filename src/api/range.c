/* A range of M's rows, from a piece of A. The piece is a small square matrix, and the range is part of its M. */
#include "api/handles.h"
#include "api/plan.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"

#include <string.h>

struct clspai_range {
    clspai_context *context;
    clspai_preconditioner *preconditioner; /* NULL for an empty range */
    struct options options;                /* resolved */
    struct compact m;                      /* the piece's numbering; only the range's rows count */
    int32_t entries_of_a;                  /* in the range's rows */
};

static clspai_status require_enough(struct log *log, const struct compact *piece, const struct options *options)
{
    bool fsai = options->method == METHOD_FSAI;

    if (options->method == METHOD_AUTO)
        return failure(log, CLSPAI_ERROR_ARGUMENT,
                       "ranges must agree on a method, so --method auto needs clspai_range_plan first");
    if (!method_is_diagonal(options->method) && !fsai && options->scale != SCALE_NONE &&
        piece->last - piece->first < piece->order)
        return failure(log, CLSPAI_ERROR_UNSUITABLE,
                       "--scale %s needs the whole matrix in one process, but this one has a piece of it",
                       options_word(options, OPTION_SCALE));
    return compact_require_levels(log, piece, plan_levels(options), fsai);
}

/* On the right the caller's rows are columns. This turns them into the rows that the device takes, and back. */
static clspai_status turn(const clspai_range *range, struct csr *a)
{
    struct csr turned;
    clspai_status status = CLSPAI_OK;

    if (range->options.side == SIDE_RIGHT) {
        TRY(csr_transpose(&range->context->log, a, &turned));
        csr_free(a);
        *a = turned;
    }
done:
    return status;
}

/* The piece's matrix by rows: itself, or its transpose in `turned`. */
static clspai_status rows_of(const clspai_range *range, const clspai_piece *piece, struct csr *turned,
                             const struct csr **out)
{
    *out = range->options.side == SIDE_RIGHT ? turned : &piece->compact.a;
    return *out == turned ? csr_transpose(&range->context->log, &piece->compact.a, turned) : CLSPAI_OK;
}

static clspai_status download(clspai_range *range)
{
    struct csr m = {0};
    clspai_status status;

    TRY(device_csr_download(&inverse_of(range->preconditioner->built)->m, &m));
    TRY(turn(range, &m));
    csr_free(&range->m.a);
    range->m.a = m;
    m = (struct csr){0};
done:
    csr_free(&m);
    return status;
}

static clspai_status renumber_pattern(const clspai_range *range, const struct compact *piece, const struct csr *pattern,
                                      struct csr *out)
{
    struct log *log = &range->context->log;
    struct csr copy = {0};
    clspai_status status;

    TRY(csr_copy(log, pattern, &copy));
    TRY(turn(range, &copy));
    TRY(compact_pattern(log, piece, &copy, range->options.method == METHOD_FSAI, out));
    TRY(turn(range, out));
done:
    csr_free(&copy);
    return status;
}

static clspai_status build(clspai_range *range, const clspai_piece *piece)
{
    clspai_context *context = range->context;
    struct row_range rows = {range->m.first, range->m.last};
    struct options options = range->options;
    struct csr turned = {0}, pattern = {0};
    struct device_csr uploaded = {0};
    struct device *device = NULL;
    const struct csr *a;
    clspai_status status;

    if (options.pattern && !method_is_diagonal(options.method)) {
        TRY(renumber_pattern(range, &piece->compact, options.pattern, &pattern));
        options.pattern = &pattern;
    }
    TRY(rows_of(range, piece, &turned, &a));
    TRY(context_device(context, &device));
    context->log.global_rows = range->m.global;
    TRY(device_csr_upload(device, a, scalar_of(a->is_complex, options.precision == PRECISION_SINGLE), &uploaded));
    TRY(create_on_device(context, &(struct subject){&uploaded, a, .range = &rows}, &options, &range->preconditioner));
    TRY(download(range));
done:
    context->log.global_rows = NULL;
    csr_free(&turned);
    csr_free(&pattern);
    device_csr_free(&uploaded);
    if (device)
        buffers_trim(device);
    return status;
}

clspai_status clspai_range_create(clspai_context *context, const clspai_piece *piece, const clspai_options *options,
                                  clspai_range **out)
{
    const struct compact *a = piece ? &piece->compact : NULL;
    clspai_range *range = NULL;
    clspai_status status;

    REQUIRE(context, piece != NULL && out != NULL);
    TRY(allocate(&context->log, &range, 1));
    *range = (clspai_range){context, .options = options_of(options),
                            .m = {.order = a->order, .first = a->first, .last = a->last},
                            .entries_of_a = a->a.start[a->last] - a->a.start[a->first]};
    TRY(options_resolve(&context->log, &range->options));
    TRY(require_enough(&context->log, a, &range->options));
    TRY(allocate(&context->log, &range->m.global, a->a.rows));
    memcpy(range->m.global, a->global, (size_t)a->a.rows * sizeof *a->global);
    TRY(a->first < a->last ? build(range, piece)
                           : csr_create(&context->log, a->a.rows, a->a.rows, 0, false, &range->m.a));
    range->options.pattern = NULL;
    *out = range;
    range = NULL;
done:
    clspai_range_destroy(range);
    return status;
}

void clspai_range_destroy(clspai_range *range)
{
    if (!range)
        return;
    clspai_preconditioner_destroy(range->preconditioner);
    compact_free(&range->m);
    free(range);
}

clspai_status clspai_range_refresh(clspai_range *range, const clspai_piece *piece)
{
    clspai_context *context = range ? range->context : NULL;
    const struct compact *a = piece ? &piece->compact : NULL;
    struct csr turned = {0};
    const struct csr *rows;
    clspai_status status = CLSPAI_OK;

    REQUIRE(context, piece != NULL);
    if (a->first != range->m.first || a->last != range->m.last || a->a.rows != range->m.a.rows ||
        memcmp(a->global, range->m.global, (size_t)a->a.rows * sizeof *a->global) != 0)
        FAIL(&context->log, CLSPAI_ERROR_UNSUITABLE,
             "a refresh needs the range, the rows and the pattern that M was built from; build a new M");
    if (!range->preconditioner)
        goto done;
    TRY(rows_of(range, piece, &turned, &rows));
    context->log.global_rows = range->m.global;
    TRY(clspai_preconditioner_refresh(range->preconditioner, &(clspai_matrix){.csr = *rows}));
    TRY(download(range));
done:
    context->log.global_rows = NULL;
    csr_free(&turned);
    return status;
}

int64_t clspai_range_entries(const clspai_range *range)
{
    return range ? range->m.a.start[range->m.last] - range->m.a.start[range->m.first] : 0;
}

clspai_status clspai_range_export(const clspai_range *range, clspai_index index, void *row_starts, void *columns,
                                  clspai_scalar scalar, void *values)
{
    clspai_context *context = range ? range->context : NULL;
    clspai_status status;

    REQUIRE(context, index_is_valid(index) && scalar_is_valid(scalar));
    if (range->preconditioner)
        TRY(require_sound(range->preconditioner));
    TRY(compact_export(&context->log, &range->m, (struct array_format){index, 0, scalar}, row_starts, columns, values));
done:
    return status;
}

clspai_status clspai_range_describe(const clspai_range *range, clspai_report **out)
{
    clspai_context *context = range ? range->context : NULL;
    const clspai_preconditioner *preconditioner = range ? range->preconditioner : NULL;
    clspai_report *report = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(preconditioner ? clspai_preconditioner_describe(preconditioner, &report)
                       : report_create(&context->log, &report));
    report_integer(report, range->m.last - range->m.first, "rows");
    report_integer(report, clspai_range_entries(range), "entries");
    if (preconditioner)
        report_real(report, (double)clspai_range_entries(range) / MAX(range->entries_of_a, 1), "fill");
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}
