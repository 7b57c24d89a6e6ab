#include "precond/fit.h"

#include "base/scalar.h"

_Static_assert(SPAI == METHOD_SPAI && ISAI == METHOD_ISAI && FSAI == METHOD_FSAI,
               "the kernels number the methods alike");

/* Slices that are interleaved: as many as a GPU reads in one access. */
enum { INTERLEAVED = 32 };

/* Kernels index a slice's integers in 32 bits. */
enum { WIDEST_SLICE = INT32_MAX / 8 };

struct run {
    const struct problem *problem;
    struct device *device;
    struct device_csr *m;
    struct fitter *fitter;
    enum method method;
};

/* To match FIT in kernels/fit/fit.cl. */
#define FIT(run, rows)                                                                                                 \
    INT((rows).first), INT((rows).count), BUFFER((rows).list), MATRIX((run)->problem->a),                              \
        BUFFER((run)->problem->survey->weight), BUFFER((run)->problem->survey->lower_end),                             \
        REAL((run)->problem->survey->is_negative ? -1 : 1), MATRIX((run)->m), BUFFER((run)->fitter->tally),            \
        BUFFER((run)->fitter->rejected)

static clspai_status find_program(const struct run *run, const struct size_class *size_class, struct program **out)
{
    if (size_class->tier == TIER_SCRATCH)
        return program_find(run->device, size_class->file, run->m->scalar, out, "-DMETHOD=%d -DTHREADS=%d -DLANES=%d",
                            run->method, size_class->threads, size_class->lanes);
    return program_find(run->device, size_class->file, run->m->scalar, out,
                        "-DMETHOD=%d -DTHREADS=%d -DORDER=%d -DSIDE=%d -DROWS=%d", run->method, size_class->threads,
                        size_class->order, size_class->side, size_class->rows_a_team);
}

/* The part of `rows` that begins `done` rows in, at most `most` long. */
static struct row_set part_of(struct row_set rows, int64_t done, int64_t most)
{
    return (struct row_set){rows.list, (int32_t)(rows.first + done), (int32_t)MIN(most, rows.count - done)};
}

static int64_t rows_a_launch(const struct device *device, double row_work)
{
    double most = device->info.compute_units * MAX(1, tuning_launch_budget(device) / MAX(row_work, 1));

    return (int64_t)MIN(most, INT32_MAX);
}

static clspai_status fit_fast(const struct run *run, const struct batch *batch, struct program *program)
{
    const struct size_class *size_class = &batch->size_class;
    double order = size_class->order, reads = order * MIN(run->problem->survey->longest, size_class->reach);
    double row_work = order * order * order + reads * (run->method == METHOD_SPAI ? order * order / 4 : 8);
    int64_t step = rows_a_launch(run->device, row_work);
    clspai_status status = CLSPAI_OK;

    for (int64_t done = 0; done < batch->rows.count; done += step) {
        struct row_set rows = part_of(batch->rows, done, step);
        int64_t teams = ((int64_t)rows.count + size_class->rows_a_team - 1) / size_class->rows_a_team;

        TRY(LAUNCH(program, "fit", teams * size_class->lanes, FIT(run, rows)));
    }
done:
    return status;
}

/* The order of kernels/fit/bordered.cl. A GPU reserves the array for every work-item that it could run. */
static int bordered_order(const struct device *device)
{
    return device->serial ? 65 : 17;
}

static clspai_status fit_bordered(const struct run *run, const struct batch *batch)
{
    const struct survey *survey = run->problem->survey;
    struct device *device = run->device;
    double row_work = (double)batch->longest * batch->longest * DENSE_ROW;
    int64_t step = rows_a_launch(device, row_work);
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "fit/bordered.cl", run->m->scalar, &program, "-DMETHOD=%d -DTHREADS=%d -DORDER=%d", SPAI,
                     device->serial ? 1 : MIN(32, device->group), bordered_order(device)));
    for (int64_t done = 0; done < batch->rows.count; done += step) {
        struct row_set rows = part_of(batch->rows, done, step);

        TRY(LAUNCH(program, "fit", rows.count, FIT(run, rows), BUFFER(survey->dense_rows),
                   BUFFER(survey->dense_products)));
    }
done:
    return status;
}

/* For rows of up to n entries: see kernels/fit/slice.cl. */
struct slice_size {
    int64_t width, height, scalars, integers;
    size_t bytes;
};

static struct slice_size slice_size_of(const struct device_csr *a, enum method method, int64_t n)
{
    struct slice_size size = {.width = MIN(MAX(n + 1, 2), WIDEST_SLICE + 1)};

    size.height = method == METHOD_SPAI ? EQUATIONS_HELD(n, (int64_t)a->rows) : n;
    size.scalars = (size.height + 3) * size.width;
    size.integers = 5 * size.width + 8;
    size.bytes = (size_t)size.scalars * scalar_size(a->scalar) + (size_t)size.integers * sizeof(int32_t);
    return size;
}

size_t fit_bytes_for_row(const struct device_csr *a, enum method method, int32_t entries)
{
    return slice_size_of(a, method == METHOD_ISAI ? METHOD_SPAI : method, entries).bytes;
}

/* Launches until no row is unfinished. Asking stalls the queue, so it is skipped where one launch must do. */
static clspai_status fit_scratch(const struct run *run, const struct batch *batch, struct program *program)
{
    const struct problem *problem = run->problem;
    int lanes = batch->size_class.lanes;
    int64_t n = batch->longest, budget = tuning_scratch_budget(run->device);
    struct slice_size size = slice_size_of(run->m, run->method, n);
    double equations =
        run->method == METHOD_SPAI ? 2.0 * (double)n * problem->survey->longest + (double)size.height : (double)n;
    bool takes_one_launch = equations * (double)size.width * ((double)n / lanes + 2) * 2 < (double)budget;
    int32_t slices, stride, unfinished = 0;
    clspai_status status;

    if (size.width > WIDEST_SLICE)
        FAIL(run->device->log, CLSPAI_ERROR_MEMORY, "a row of %d entries fits no device's memory; lower --max-entries",
             batch->longest);
    TRY(workspace_reserve(run->device, problem->workspace, size.bytes,
                          MIN((batch->rows.count + INTERLEAVED - 1LL) / INTERLEAVED * INTERLEAVED,
                              tuning_scratch_rows(run->device, &batch->size_class)),
                          &slices));
    stride = run->device->serial || lanes > 1 ? 1 : MIN(slices, INTERLEAVED);
    slices -= slices % stride;
    for (int64_t done = 0; done < batch->rows.count; done += unfinished ? 0 : slices) {
        struct row_set rows = part_of(batch->rows, done, slices);

        TRY(LAUNCH(program, "fit", (int64_t)rows.count * lanes, FIT(run, rows), BUFFER(problem->workspace->buffer),
                   INT(size.width), LONG(size.scalars), LONG(size.integers), INT(stride), LONG(budget),
                   INT(unfinished > 0), BUFFER(problem->survey->dense_total), INT(run->m->rows)));
        if (!takes_one_launch)
            TRY(buffer_read(run->fitter->tally, TALLY_UNFINISHED * sizeof unfinished, sizeof unfinished, &unfinished));
        if (unfinished)
            TRY(buffer_zero(run->fitter->tally, TALLY_UNFINISHED * sizeof unfinished, sizeof unfinished));
    }
done:
    return status;
}

/* Scratch reads all but one of a row's dense rows in full, so short rows first try a kernel that reads none. */
static bool is_bordered(const struct run *run, const struct schedule *schedule, const struct batch *batch)
{
    return run->problem->survey->dense_products && run->problem->options->kernel != KERNEL_SCRATCH &&
           schedule == &run->fitter->first_try && batch->size_class.tier == TIER_SCRATCH &&
           batch->longest < bordered_order(run->device);
}

static enum tier tier_of(const struct run *run, const struct schedule *schedule, int k)
{
    return is_bordered(run, schedule, &schedule->batches[k]) ? TIER_ITEM : schedule->batches[k].size_class.tier;
}

static clspai_status fit_batch(const struct run *run, const struct batch *batch)
{
    struct program *program;
    bool can_launch;
    clspai_status status;

    TRY(find_program(run, &batch->size_class, &program));
    if (batch->size_class.tier == TIER_SCRATCH)
        return fit_scratch(run, batch, program);
    TRY(program_can_launch(program, "fit", &can_launch));
    if (can_launch)
        TRY(fit_fast(run, batch, program));
    else
        TRY(LAUNCH(program, "reject_all", batch->rows.count, FIT(run, batch->rows)));
done:
    return status;
}

/* Adds to by_tier the rows that each tier kept. The rejected ones are then listed, and counted in the tally. */
static clspai_status run_schedule(const struct run *run, const struct schedule *schedule, int32_t tally[TALLY_COUNT],
                                  int64_t by_tier[TIER_COUNT])
{
    clspai_status status;

    tally[TALLY_REJECTED] = 0;
    TRY(buffer_zero(run->fitter->tally, TALLY_REJECTED * sizeof *tally, sizeof *tally));
    for (int k = 0; k < schedule->count; k++) {
        const struct batch *batch = &schedule->batches[k];
        enum tier tier = tier_of(run, schedule, k);

        TRY(is_bordered(run, schedule, batch) ? fit_bordered(run, batch) : fit_batch(run, batch));
        by_tier[tier] += batch->rows.count;
        if (k + 1 == schedule->count || tier_of(run, schedule, k + 1) != tier) {
            by_tier[tier] += tally[TALLY_REJECTED];
            TRY(buffer_read(run->fitter->tally, 0, TALLY_COUNT * sizeof *tally, tally));
            by_tier[tier] -= tally[TALLY_REJECTED];
        }
    }
done:
    return status;
}

/* Sends the rejected rows through the scratch tier. */
static clspai_status retry(const struct run *run, int32_t tally[TALLY_COUNT], int64_t by_tier[TIER_COUNT])
{
    struct row_set rows = {run->fitter->rejected, 0, tally[TALLY_REJECTED]};
    clspai_status status = CLSPAI_OK;

    if (rows.count == 0)
        goto done;
    TRY(schedule_make(run->problem->a, run->problem->survey, run->m, run->method, true, rows, &run->fitter->later_try));
    TRY(run_schedule(run, &run->fitter->later_try, tally, by_tier));
done:
    return status;
}

clspai_status fit_refuse_indefinite(const struct problem *problem, const int32_t tally[TALLY_COUNT])
{
    if (!tally[TALLY_INDEFINITE])
        return CLSPAI_OK;
    return failure(
        problem->a->start->device->log, CLSPAI_ERROR_UNSUITABLE,
        "fsai needs a definite matrix, but the submatrix for row %lld is indefinite or singular; use --method "
        "spai%s",
        log_row(problem->a->start->device->log, INT32_MAX - tally[TALLY_INDEFINITE]),
        scalar_is_single(problem->a->scalar) ? ", or --precision double" : "");
}

clspai_status fit_prepare(const struct problem *problem, const struct device_csr *m, struct fitter *fitter)
{
    struct device *device = m->start->device;
    struct row_set rows = {NULL, problem->range.first, problem->range.last - problem->range.first};
    clspai_status status;

    TRY(buffer_ensure(device, TALLY_COUNT * sizeof(int32_t), &fitter->tally));
    TRY(buffer_ensure(device, (size_t)rows.count * sizeof(int32_t), &fitter->rejected));
    TRY(schedule_make(problem->a, problem->survey, m, (enum method)problem->options->method,
                      problem->options->kernel == KERNEL_SCRATCH, rows, &fitter->first_try));
done:
    return status;
}

static clspai_status fit_all_rows(const struct problem *problem, struct device_csr *m, struct fitter *fitter,
                                  struct row_counts *counts)
{
    struct run run = {problem, m->start->device, m, fitter, (enum method)problem->options->method};
    int32_t tally[TALLY_COUNT] = {0};
    clspai_status status;

    for (int tier = 0; tier < TIER_COUNT; tier++)
        counts->by_tier[tier] = 0;
    TRY(buffer_zero(fitter->tally, 0, sizeof tally));
    if (problem->range.last - problem->range.first < m->rows)
        TRY(buffer_zero(m->value, 0, (size_t)m->entries * scalar_size(m->scalar)));
    TRY(run_schedule(&run, &fitter->first_try, tally, counts->by_tier));
    if (problem->options->kernel != KERNEL_SCRATCH)
        TRY(retry(&run, tally, counts->by_tier));
    /* Only isai rejects rows in the scratch tier. */
    counts->fallback = tally[TALLY_REJECTED];
    run.method = METHOD_SPAI;
    TRY(retry(&run, tally, counts->by_tier));
    counts->zero = tally[TALLY_ZERO];
    TRY(fit_refuse_indefinite(problem, tally));
done:
    return status;
}

clspai_status fit_values(const struct problem *problem, struct device_csr *m, struct fitter *fitter,
                         struct row_counts *counts)
{
    int32_t longest = 0;
    clspai_status status;

    for (int k = 0; k < fitter->first_try.count; k++)
        longest = MAX(longest, fitter->first_try.batches[k].longest);
    problem->workspace->enough = fit_bytes_for_row(m, (enum method)problem->options->method, longest);
    do
        status = fit_all_rows(problem, m, fitter, counts);
    while (workspace_retreats(problem->workspace, status));
    buffer_offer(&problem->workspace->buffer); /* it is kept only to spare a refresh an allocation */
    return status;
}

void fitter_free(struct fitter *fitter)
{
    schedule_free(&fitter->first_try);
    schedule_free(&fitter->later_try);
    buffer_release(fitter->tally);
    buffer_release(fitter->rejected);
    *fitter = (struct fitter){0};
}
