#include "inverse/tiers.h"

#include "base/scalar.h"

_Static_assert(SPAI == METHOD_SPAI && ISAI == METHOD_ISAI && FSAI == METHOD_FSAI,
               "the kernels number the methods alike");

/* Slices that are interleaved: as many as a GPU reads in one access. */
enum { INTERLEAVED = 32 };

/* Kernels index a slice's integers in 32 bits. */
enum { WIDEST_SLICE = INT32_MAX / 8 };

/* To match FIT in kernels/inverse/fit/fit.cl. */
#define FIT(run, batch, rows)                                                                                          \
    INT((rows).first), INT((rows).count), BUFFER((rows).list), BUFFER((batch)->supernode), MATRIX((run)->problem->a),  \
        BUFFER((run)->problem->statistics->weight), BUFFER((run)->problem->statistics->lower_end),                     \
        REAL((run)->problem->statistics->is_negative ? -1 : 1), PRODUCTS(&(run)->fitter->products), MATRIX((run)->m),  \
        BUFFER((run)->fitter->tally), BUFFER((run)->fitter->rejected)

static clspai_status find_program(const struct run *run, const struct batch *batch, struct program **out)
{
    const struct size_class *size_class = &batch->size_class;
    /* A CPU's kernel loses nothing by asking at run time, and is slow to compile. */
    bool shares = batch->supernode || run->device->serial;
    bool shares_a = batch->supernode && size_class->is_tensor && run->fitter->has_pattern_of_a;

    if (size_class->tier == TIER_SCRATCH)
        return program_find(run->device, size_class->file, run->m->scalar, out, "-DMETHOD=%d -DTHREADS=%d -DLANES=%d",
                            run->method, size_class->threads, size_class->lanes);
    return program_find(
        run->device, size_class->file, run->m->scalar, out,
        "-DMETHOD=%d -DTHREADS=%d -DORDER=%d -DSIDE=%d -DROWS=%d -DLOOKS_UP=%d -DSHARES=%d -DSHARES_A=%d", run->method,
        size_class->threads, size_class->order, size_class->side, size_class->rows_a_team, size_class->looks_up, shares,
        shares_a);
}

/* The part of `rows` that begins `done` rows in, at most `most` long. */
static struct row_set part_of(struct row_set rows, int64_t done, int64_t most)
{
    return (struct row_set){rows.list, (int32_t)(rows.first + done), (int32_t)MIN(most, rows.count - done)};
}

static clspai_status fit_fast(const struct run *run, const struct batch *batch, struct program *program)
{
    const struct size_class *size_class = &batch->size_class;
    int32_t reach = size_class->looks_up ? MAX(run->fitter->products.longest_left_out, SHORT_ROW) : size_class->reach;
    double order = size_class->order, reads = order * MIN(run->problem->statistics->longest, reach);
    double row_work = order * order * order + reads * (run->method == METHOD_SPAI ? order * order / 4 : 8);
    int64_t step = tuning_tasks_a_launch(run->device, row_work);
    clspai_status status = CLSPAI_OK;

    for (int64_t done = 0; done < batch->rows.count; done += step) {
        struct row_set rows = part_of(batch->rows, done, step);
        int64_t teams = ((int64_t)rows.count + size_class->rows_a_team - 1) / size_class->rows_a_team;

        TRY(LAUNCH(program, "fit", teams * size_class->lanes, FIT(run, batch, rows)));
    }
done:
    return status;
}

/* For rows of up to n entries: see kernels/inverse/fit/slice.cl. */
struct slice_size {
    int64_t width, height, scalars, integers;
    int64_t listed; /* the entries of A that kernels/inverse/fit/columns.cl may list */
    size_t bytes;
};

static struct slice_size slice_size_of(const struct device_csr *a, enum method method, bool is_gram, int64_t n,
                                       int64_t listed)
{
    struct slice_size size = {.width = MIN(MAX(n + 1, 2), WIDEST_SLICE + 1)};

    if (is_gram) {
        size.listed = listed;
        size.scalars = 2 * (size.width + 4) * size.width + size.listed;
        size.integers = 3 * size.width + 6 * size.listed + 1;
    } else {
        size.height = method == METHOD_SPAI ? EQUATIONS_HELD(n, (int64_t)a->rows) : n;
        size.scalars = (size.height + 3) * size.width;
        size.integers = 5 * size.width + 8;
    }
    size.bytes = (size_t)size.scalars * scalar_size(a->scalar) + (size_t)size.integers * sizeof(int32_t);
    return size;
}

size_t tiers_bytes_for_row(const struct device_csr *a, const struct statistics *statistics,
                           const struct options *options, int32_t entries)
{
    enum method method = options->method == METHOD_ISAI ? METHOD_SPAI : (enum method)options->method;
    int64_t gram = method == METHOD_SPAI
                       ? tuning_gram_entries(tuning_after_fast(method, options), entries, statistics->longest)
                       : 0;

    return MAX(slice_size_of(a, method, false, entries, 0).bytes,
               gram ? slice_size_of(a, method, true, gram, MIN(gram * statistics->longest_sparse, a->entries)).bytes
                    : 0);
}

/* The slices that one launch works on. */
struct slices {
    struct slice_size size;
    int32_t count, stride;
};

/* To match SLICES in kernels/inverse/fit/slice.cl. */
#define SLICES(run, slices)                                                                                            \
    BUFFER((run)->problem->workspace->buffer), INT((slices).size.width), LONG((slices).size.scalars),                  \
        LONG((slices).size.integers), INT((slices).stride)

static clspai_status prepare_scratch(const struct run *run, const struct batch *batch, struct slices *slices)
{
    const struct problem *problem = run->problem;
    const struct size_class *size_class = &batch->size_class;
    int64_t wanted = MIN((batch->rows.count + INTERLEAVED - 1LL) / INTERLEAVED * INTERLEAVED,
                         tuning_scratch_rows(run->device, size_class));
    clspai_status status;

    slices->size = slice_size_of(problem->a, run->method, size_class->is_gram, batch->longest, batch->most_listed);
    if (slices->size.width > WIDEST_SLICE)
        FAIL(run->device->log, CLSPAI_ERROR_MEMORY, "a row of %d entries fits no device's memory; lower --max-entries",
             batch->longest);
    TRY(workspace_reserve(run->device, problem->workspace, slices->size.bytes, wanted, &slices->count));
    slices->stride =
        run->device->serial || size_class->lanes > 1 || size_class->is_gram ? 1 : MIN(slices->count, INTERLEAVED);
    slices->count -= slices->count % slices->stride;
done:
    return status;
}

static clspai_status fit_gram(const struct run *run, const struct batch *batch, struct program *program,
                              struct slices slices)
{
    double n = batch->longest, row_work = DD_OPERATION * n * (n * n + (double)slices.size.listed);
    int64_t step = MIN(slices.count, tuning_tasks_a_launch(run->device, row_work));
    clspai_status status = CLSPAI_OK;

    for (int64_t done = 0; done < batch->rows.count; done += step) {
        struct row_set rows = part_of(batch->rows, done, step);

        TRY(LAUNCH(program, "fit", (int64_t)rows.count * batch->size_class.lanes, FIT(run, batch, rows),
                   SLICES(run, slices), INT(slices.size.listed)));
    }
done:
    return status;
}

/* Launches until no row is unfinished. Asking stalls the queue, so it is skipped where one launch must do. */
static clspai_status fit_resumably(const struct run *run, const struct batch *batch, struct program *program,
                                   struct slices slices)
{
    int lanes = batch->size_class.lanes;
    int64_t budget = tuning_scratch_budget(run->device);
    double n = batch->longest;
    double equations =
        run->method == METHOD_SPAI ? 2 * n * run->problem->statistics->longest + (double)slices.size.height : n;
    bool takes_one_launch = equations * (double)slices.size.width * (n / lanes + 2) * 2 < (double)budget;
    int32_t unfinished = 0;
    clspai_status status = CLSPAI_OK;

    for (int64_t done = 0; done < batch->rows.count; done += unfinished ? 0 : slices.count) {
        struct row_set rows = part_of(batch->rows, done, slices.count);

        TRY(LAUNCH(program, "fit", (int64_t)rows.count * lanes, FIT(run, batch, rows), SLICES(run, slices),
                   LONG(budget), INT(unfinished > 0), INT(run->m->rows)));
        if (!takes_one_launch)
            TRY(buffer_read(run->fitter->tally, TALLY_UNFINISHED * sizeof unfinished, sizeof unfinished, &unfinished));
        if (unfinished)
            TRY(buffer_zero(run->fitter->tally, TALLY_UNFINISHED * sizeof unfinished, sizeof unfinished));
    }
done:
    return status;
}

static clspai_status fit_scratch(const struct run *run, const struct batch *batch, struct program *program)
{
    struct slices slices;
    clspai_status status;

    TRY(prepare_scratch(run, batch, &slices));
    TRY((batch->size_class.is_gram ? fit_gram : fit_resumably)(run, batch, program, slices));
done:
    return status;
}

clspai_status tiers_fit(const struct run *run, const struct batch *batch)
{
    struct program *program;
    bool can_launch;
    clspai_status status;

    TRY(find_program(run, batch, &program));
    if (run->method == METHOD_SPAI &&
        (batch->size_class.looks_up || (batch->size_class.is_gram && run->problem->statistics->longest > DENSE_ROW)))
        TRY(row_products_take(run->problem->a, run->problem->statistics, run->m, &run->fitter->products));
    if (batch->size_class.tier == TIER_SCRATCH)
        return fit_scratch(run, batch, program);
    TRY(program_can_launch(program, "fit", &can_launch));
    if (can_launch)
        TRY(fit_fast(run, batch, program));
    else
        TRY(LAUNCH(program, "reject_all", batch->rows.count, FIT(run, batch, batch->rows)));
done:
    return status;
}
