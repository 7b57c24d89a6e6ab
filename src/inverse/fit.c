#include "inverse/fit.h"

#include "base/scalar.h"
#include "inverse/tiers.h"

static enum trial trial_of(const struct run *run, const struct size_class *size_class)
{
    if (size_class->tier != TIER_SCRATCH)
        return TRIAL_FAST;
    return size_class->is_gram ? tuning_after_fast(run->method, run->problem->options) : TRIAL_LAST;
}

/* Gives a trial the rows that have been rejected so far, and its own batches of `first_try`, which may be NULL. The
 * rows that it rejects are then listed, and counted in the tally. */
static clspai_status run_trial(const struct run *run, enum trial trial, const struct schedule *first_try,
                               int32_t tally[TALLY_COUNT])
{
    struct fitter *fitter = run->fitter;
    struct row_set rejected = {fitter->rejected, 0, tally[TALLY_REJECTED]};
    bool has_run = rejected.count > 0;
    clspai_status status = CLSPAI_OK;

    if (rejected.count > 0) {
        TRY(schedule_make(run->problem->a, run->problem->statistics, run->m, run->method, trial, rejected,
                          &fitter->later_try));
        TRY(buffer_zero(fitter->tally, TALLY_REJECTED * sizeof *tally, sizeof *tally));
        for (int k = 0; k < fitter->later_try.count; k++)
            TRY(tiers_fit(run, &fitter->later_try.batches[k]));
    }
    for (int k = 0; first_try && k < first_try->count; k++) {
        const struct batch *batch = &first_try->batches[k];

        if (trial_of(run, &batch->size_class) != trial)
            continue;
        TRY(tiers_fit(run, batch));
        has_run = true;
        if (batch->size_class.tier == TIER_ITEM)
            TRY(buffer_copy(fitter->tally, TALLY_REJECTED * sizeof *tally, fitter->tally,
                            TALLY_REJECTED_BY_ITEM * sizeof *tally, sizeof *tally));
    }
    if (has_run)
        TRY(buffer_read(fitter->tally, 0, TALLY_COUNT * sizeof *tally, tally));
done:
    return status;
}

static clspai_status run_scratch_trials(const struct run *run, const struct schedule *first_try,
                                        int32_t tally[TALLY_COUNT])
{
    clspai_status status = CLSPAI_OK;

    for (enum trial trial = tuning_after_fast(run->method, run->problem->options); trial <= TRIAL_LAST; trial++)
        TRY(run_trial(run, trial, first_try, tally));
done:
    return status;
}

/* From the tally of the fast trial. */
static void count_by_tier(const struct schedule *first_try, const int32_t tally[TALLY_COUNT],
                          int64_t by_tier[TIER_COUNT])
{
    by_tier[TIER_ITEM] = -tally[TALLY_REJECTED_BY_ITEM];
    by_tier[TIER_TEAM] = tally[TALLY_REJECTED_BY_ITEM] - tally[TALLY_REJECTED];
    by_tier[TIER_SCRATCH] = tally[TALLY_REJECTED];
    for (int k = 0; k < first_try->count; k++)
        by_tier[first_try->batches[k].size_class.tier] += first_try->batches[k].fitted;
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

clspai_status fit_prepare(const struct problem *problem, const struct device_csr *m, bool has_pattern_of_a,
                          struct fitter *fitter)
{
    struct device *device = m->start->device;
    struct row_set rows = {NULL, problem->range.first, problem->range.last - problem->range.first};
    clspai_status status;

    fitter->has_pattern_of_a = has_pattern_of_a && rows.count == m->rows;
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

    fitter->products.is_current = false;
    TRY(buffer_zero(fitter->tally, 0, sizeof tally));
    if (problem->range.last - problem->range.first < m->rows)
        TRY(buffer_zero(m->value, 0, (size_t)m->entries * scalar_size(m->scalar)));
    TRY(run_trial(&run, TRIAL_FAST, &fitter->first_try, tally));
    count_by_tier(&fitter->first_try, tally, counts->by_tier);
    TRY(run_scratch_trials(&run, &fitter->first_try, tally));
    /* Only isai rejects rows in the last trial. */
    counts->fallback = tally[TALLY_REJECTED];
    run.method = METHOD_SPAI;
    TRY(run_scratch_trials(&run, NULL, tally));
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
    problem->workspace->enough = MAX(problem->workspace->enough,
                                     tiers_bytes_for_row(problem->a, problem->statistics, problem->options, longest));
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
    row_products_free(&fitter->products);
    buffer_release(fitter->tally);
    buffer_release(fitter->rejected);
    *fitter = (struct fitter){0};
}
