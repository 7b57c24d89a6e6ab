#include "inverse/fit.h"

#include "base/scalar.h"
#include "inverse/tiers.h"

/* Adds to by_tier the rows that each tier kept. The rejected ones are then listed, and counted in the tally. */
static clspai_status run_schedule(const struct run *run, const struct schedule *schedule, int32_t tally[TALLY_COUNT],
                                  int64_t by_tier[TIER_COUNT])
{
    clspai_status status;

    tally[TALLY_REJECTED] = 0;
    TRY(buffer_zero(run->fitter->tally, TALLY_REJECTED * sizeof *tally, sizeof *tally));
    for (int k = 0; k < schedule->count; k++) {
        const struct batch *batch = &schedule->batches[k];
        enum tier tier = batch->size_class.tier;

        TRY(tiers_fit(run, batch));
        by_tier[tier] += batch->rows.count;
        if (k + 1 == schedule->count || batch[1].size_class.tier != tier) {
            by_tier[tier] += tally[TALLY_REJECTED];
            TRY(buffer_read(run->fitter->tally, 0, TALLY_COUNT * sizeof *tally, tally));
            by_tier[tier] -= tally[TALLY_REJECTED];
        }
    }
done:
    return status;
}

/* Gives the rejected rows each trial from `trial` on. */
static clspai_status retry(const struct run *run, enum trial trial, int32_t tally[TALLY_COUNT],
                           int64_t by_tier[TIER_COUNT])
{
    struct schedule *schedule = &run->fitter->later_try;
    clspai_status status = CLSPAI_OK;

    for (; trial <= TRIAL_LAST && tally[TALLY_REJECTED] > 0; trial++) {
        struct row_set rows = {run->fitter->rejected, 0, tally[TALLY_REJECTED]};

        TRY(schedule_make(run->problem->a, run->problem->statistics, run->m, run->method, trial, rows, schedule));
        TRY(run_schedule(run, schedule, tally, by_tier));
    }
done:
    return status;
}

static clspai_status refuse_indefinite(const struct problem *problem, const int32_t tally[TALLY_COUNT])
{
    struct log *log = problem->a->start->device->log;

    if (!tally[TALLY_INDEFINITE])
        return CLSPAI_OK;
    return failure(
        log, CLSPAI_ERROR_UNSUITABLE,
        "fsai needs a definite matrix, but the submatrix for row %lld is indefinite or singular; use --method spai%s",
        log_row(log, INT32_MAX - tally[TALLY_INDEFINITE]),
        scalar_is_single(problem->a->scalar) ? ", or --precision double" : "");
}

clspai_status fit_prepare(const struct problem *problem, const struct device_csr *m, struct fitter *fitter)
{
    struct device *device = m->start->device;
    struct row_set rows = {NULL, problem->range.first, problem->range.last - problem->range.first};
    clspai_status status;

    TRY(buffer_ensure(device, TALLY_COUNT * sizeof(int32_t), &fitter->tally));
    TRY(buffer_ensure(device, (size_t)rows.count * sizeof(int32_t), &fitter->rejected));
    TRY(schedule_make(problem->a, problem->statistics, m, (enum method)problem->options->method,
                      problem->options->kernel == KERNEL_SCRATCH ? TRIAL_LAST : TRIAL_FAST, rows, &fitter->first_try));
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
    fitter->dense.is_current = false;
    TRY(buffer_zero(fitter->tally, 0, sizeof tally));
    if (problem->range.last - problem->range.first < m->rows)
        TRY(buffer_zero(m->value, 0, (size_t)m->entries * scalar_size(m->scalar)));
    TRY(run_schedule(&run, &fitter->first_try, tally, counts->by_tier));
    if (problem->options->kernel != KERNEL_SCRATCH)
        TRY(retry(&run, tuning_after_fast(run.method, problem->options), tally, counts->by_tier));
    /* Only isai rejects rows in the last trial. */
    counts->fallback = tally[TALLY_REJECTED];
    run.method = METHOD_SPAI;
    TRY(retry(&run, tuning_after_fast(METHOD_SPAI, problem->options), tally, counts->by_tier));
    counts->zero = tally[TALLY_ZERO];
    TRY(refuse_indefinite(problem, tally));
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
    problem->workspace->enough = tiers_bytes_for_row(problem->a, problem->statistics, problem->options, longest);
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
    dense_rows_free(&fitter->dense);
    buffer_release(fitter->tally);
    buffer_release(fitter->rejected);
    *fitter = (struct fitter){0};
}
