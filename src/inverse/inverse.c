#include "inverse/inverse.h"

#include "base/clock.h"
#include "base/memory.h"
#include "inverse/adaptive.h"
#include "inverse/pattern.h"
#include "inverse/scaling.h"

/* A -> inward -> X, which is fitted -> outward -> M. Jacobi and none use only `fitted`. */
struct recipe {
    struct row_range range;
    struct device_scaling scaling;
    struct chain inward, outward;
    struct statistics statistics;
    struct workspace workspace;
    struct fitter fitter;
    struct device_csr fitted, unfiltered;
};

static struct problem problem_of(const struct preconditioner *preconditioner, const struct device_csr *a)
{
    struct recipe *recipe = preconditioner->recipe;

    return (struct problem){chain_end(&recipe->inward, a), &recipe->statistics, &preconditioner->options, recipe->range,
                            &recipe->workspace};
}

static clspai_status make_static_pattern(struct preconditioner *preconditioner, const struct problem *problem)
{
    struct device *device = preconditioner->device;
    struct recipe *recipe = preconditioner->recipe;
    const struct csr *given = problem->options->pattern;
    struct device_csr uploaded = {0};
    struct chain permuted = {0};
    clspai_status status;

    if (given && (given->rows != problem->a->rows || given->cols != given->rows))
        FAIL(device->log, CLSPAI_ERROR_UNSUITABLE, "the pattern is %d x %d, but the matrix is %d x %d", given->rows,
             given->cols, problem->a->rows, problem->a->rows);
    if (given) {
        TRY(device_csr_upload_pattern(device, given, &uploaded));
        TRY(device_scaling_apply_to_pattern(&recipe->scaling, &uploaded, &permuted));
    }
    TRY(pattern_create(problem->a, problem->statistics, given ? chain_end(&permuted, &uploaded) : NULL,
                       problem->options, problem->range, problem->workspace, &recipe->fitted,
                       &preconditioner->rows.capped));
done:
    chain_free(&permuted);
    device_csr_free(&uploaded);
    return status;
}

static clspai_status build_fitted(struct preconditioner *preconditioner, const struct device_csr *a,
                                  const struct csr *host)
{
    const struct options *options = &preconditioner->options;
    struct recipe *recipe = preconditioner->recipe;
    struct problem problem;
    clspai_status status;

    TRY(device_scaling_create(a, host, options, &recipe->scaling));
    TRY(device_scaling_apply(&recipe->scaling, a, &recipe->inward));
    problem = problem_of(preconditioner, a);
    TRY(statistics_take(problem.a, (enum method)options->method, recipe->range, &recipe->statistics));
    do
        status = options->adaptive
                     ? adaptive_grow(&problem, device_scaling_transposed(&recipe->scaling, &recipe->inward, a),
                                     &recipe->fitted, &preconditioner->rows)
                     : make_static_pattern(preconditioner, &problem);
    while (workspace_retreats(&recipe->workspace, status));
    TRY(status);
    TRY(fit_prepare(&problem, &recipe->fitted, &recipe->fitter));
    TRY(fit_values(&problem, &recipe->fitted, &recipe->fitter, &preconditioner->rows));
    if (options->filter > 0) {
        recipe->unfiltered = recipe->fitted;
        recipe->fitted = (struct device_csr){0};
        TRY(pattern_filter(problem.a, problem.statistics, &recipe->unfiltered, options, &recipe->fitted));
        TRY(fit_prepare(&problem, &recipe->fitted, &recipe->fitter));
    }
    TRY(device_scaling_undo(&recipe->scaling, &recipe->fitted, &recipe->outward));
done:
    return status;
}

static clspai_status conclude(struct preconditioner *preconditioner, double began)
{
    clspai_status status = device_finish(preconditioner->device);

    preconditioner->is_negative = preconditioner->recipe->statistics.is_negative;
    preconditioner->workspace_bytes = preconditioner->recipe->workspace.largest;
    preconditioner->setup_seconds = device_clock(preconditioner->device) - began;
    return status;
}

clspai_status preconditioner_build(const struct device_csr *a, const struct csr *host, const struct options *options,
                                   const struct row_range *range, struct preconditioner **out)
{
    struct device *device = a->start->device;
    struct preconditioner *preconditioner = NULL;
    struct recipe *recipe;
    double began = device_clock(device);
    int group = device->group;
    clspai_status status;

    TRY(allocate(device->log, &preconditioner, 1));
    preconditioner->device = device;
    preconditioner->options = *options;
    preconditioner->is_factor = options->method == METHOD_FSAI;
    TRY(options_resolve(device->log, &preconditioner->options));
    TRY(allocate(device->log, &preconditioner->recipe, 1));
    recipe = preconditioner->recipe;
    recipe->range = range ? *range : (struct row_range){0, a->rows};
    recipe->workspace.limit = options->memory;
    if (method_is_diagonal(options->method)) {
        TRY(pattern_diagonal(a, &recipe->fitted));
        TRY(statistics_fill_diagonal(a, (enum method)options->method, &recipe->fitted));
        preconditioner->rows.by_tier[TIER_ITEM] = recipe->range.last - recipe->range.first;
    } else {
        TRY(build_fitted(preconditioner, a, host));
    }
    preconditioner->m = device_csr_share(chain_end(&recipe->outward, &recipe->fitted));
    if (preconditioner->is_factor)
        TRY(gather_transpose(&preconditioner->m, &preconditioner->transposed));
    preconditioner->options.pattern = NULL;
    TRY(conclude(preconditioner, began));
    *out = preconditioner;
    preconditioner = NULL;
done:
    preconditioner_destroy(preconditioner);
    /* A kernel that could not be launched has narrowed the work-groups. */
    return device->group < group ? preconditioner_build(a, host, options, range, out) : status;
}

clspai_status preconditioner_repeat(const struct device_csr *a, const struct csr *host, const struct csr *pattern,
                                    struct preconditioner **preconditioner)
{
    struct options options = (*preconditioner)->options;
    struct row_range range = (*preconditioner)->recipe->range;
    bool is_chosen = (*preconditioner)->is_chosen;
    double *seconds = NULL;
    clspai_status status;

    options.pattern = pattern;
    TRY(allocate(a->start->device->log, &seconds, options.repeat));
    for (int k = 0; k < options.repeat; k++) {
        preconditioner_destroy(*preconditioner);
        *preconditioner = NULL;
        TRY(preconditioner_build(a, host, &options, &range, preconditioner));
        (*preconditioner)->is_chosen = is_chosen;
        seconds[k] = (*preconditioner)->setup_seconds;
    }
    if (options.repeat > 0)
        (*preconditioner)->setup_seconds = clock_median(seconds, options.repeat);
done:
    free(seconds);
    return status;
}

clspai_status preconditioner_adopt(const struct device_csr *m, const struct options *options, bool is_factor,
                                   bool is_negative, struct preconditioner **out)
{
    struct device *device = m->start->device;
    struct preconditioner *preconditioner = NULL;
    double began = device_clock(device);
    clspai_status status;

    TRY(allocate(device->log, &preconditioner, 1));
    *preconditioner = (struct preconditioner){.device = device,
                                              .options = *options,
                                              .m = device_csr_share(m),
                                              .is_factor = is_factor,
                                              .is_negative = is_negative};
    preconditioner->options.pattern = NULL;
    TRY(options_resolve(device->log, &preconditioner->options));
    if (is_factor)
        TRY(gather_transpose(m, &preconditioner->transposed));
    TRY(device_finish(device));
    preconditioner->setup_seconds = device_clock(device) - began;
    *out = preconditioner;
    preconditioner = NULL;
done:
    preconditioner_destroy(preconditioner);
    return status;
}

/* A pattern that the old values chose does not follow from the new ones, so the settings now call it M's own. */
static void keep_pattern(struct preconditioner *preconditioner)
{
    struct options *options = &preconditioner->options;

    if (options->adaptive || options->threshold > 0 || options->filter > 0 || preconditioner->rows.capped > 0) {
        options->given &= ~(1U << OPTION_ADAPTIVE | 1U << OPTION_EPS | 1U << OPTION_STEP | 1U << OPTION_POWER |
                            1U << OPTION_THRESHOLD | 1U << OPTION_FILTER);
        options->given |= 1U << OPTION_PATTERN;
        options->adaptive = false;
        options->threshold = options->filter = 0;
    }
    device_csr_free(&preconditioner->recipe->unfiltered);
}

clspai_status preconditioner_refresh(struct preconditioner *preconditioner, const struct device_csr *a)
{
    struct recipe *recipe = preconditioner->recipe;
    enum method method = (enum method)preconditioner->options.method;
    double began = device_clock(preconditioner->device);
    clspai_status status;

    if (!recipe)
        return failure(preconditioner->device->log, CLSPAI_ERROR_ARGUMENT,
                       "this M was loaded and not built, so it cannot be refreshed; build one with it as the pattern");
    if (method_is_diagonal(method)) {
        TRY(statistics_fill_diagonal(a, method, &recipe->fitted));
    } else {
        struct problem problem = problem_of(preconditioner, a);

        keep_pattern(preconditioner);
        TRY(chain_update(&recipe->inward, a));
        TRY(statistics_take(problem.a, method, recipe->range, &recipe->statistics));
        TRY(fit_values(&problem, &recipe->fitted, &recipe->fitter, &preconditioner->rows));
        TRY(chain_update(&recipe->outward, &recipe->fitted));
    }
    if (preconditioner->transposed.source)
        TRY(gather_update(&preconditioner->transposed, &preconditioner->m));
    TRY(conclude(preconditioner, began));
done:
    return status;
}

clspai_status preconditioner_transposed(struct preconditioner *preconditioner, const struct device_csr **out)
{
    *out = &preconditioner->transposed.matrix;
    return preconditioner->transposed.source ? CLSPAI_OK
                                             : gather_transpose(&preconditioner->m, &preconditioner->transposed);
}

clspai_status preconditioner_unfiltered(struct preconditioner *preconditioner, struct csr *out)
{
    const struct recipe *recipe = preconditioner->recipe;
    struct chain outward = {0};
    clspai_status status = CLSPAI_OK;

    if (!recipe || !recipe->unfiltered.start)
        goto done;
    TRY(device_scaling_undo(&recipe->scaling, &recipe->unfiltered, &outward));
    TRY(device_csr_download(chain_end(&outward, &recipe->unfiltered), out));
done:
    chain_free(&outward);
    return status;
}

static void recipe_destroy(struct recipe *recipe)
{
    if (!recipe)
        return;
    device_scaling_free(&recipe->scaling);
    chain_free(&recipe->inward);
    chain_free(&recipe->outward);
    statistics_free(&recipe->statistics);
    workspace_free(&recipe->workspace);
    fitter_free(&recipe->fitter);
    device_csr_free(&recipe->fitted);
    device_csr_free(&recipe->unfiltered);
    free(recipe);
}

void preconditioner_destroy(struct preconditioner *preconditioner)
{
    if (!preconditioner)
        return;
    device_csr_free(&preconditioner->m);
    gather_free(&preconditioner->transposed);
    recipe_destroy(preconditioner->recipe);
    free(preconditioner);
}
