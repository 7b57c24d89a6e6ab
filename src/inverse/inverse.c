#include "inverse/inverse.h"

#include "base/memory.h"
#include "base/report.h"
#include "inverse/adaptive.h"
#include "inverse/pattern.h"
#include "inverse/scaling.h"

/* A -> inward -> X, which is fitted -> outward -> M. fsai fits the Hermitian part of an X that is not its own. Jacobi
 * and none use only `fitted`. */
struct recipe {
    struct row_range range;
    struct device_scaling scaling;
    struct chain inward, outward;
    struct statistics statistics;
    struct workspace workspace;
    struct fitter fitter;
    struct device_csr hermitian, fitted, unfiltered;
    struct buffer *marks;
    bool is_refreshed;
};

static struct problem problem_of(const struct inverse *inverse, const struct device_csr *a)
{
    struct recipe *recipe = inverse->recipe;

    return (struct problem){recipe->hermitian.start ? &recipe->hermitian : chain_end(&recipe->inward, a),
                            &recipe->statistics, &inverse->base.options, recipe->range, &recipe->workspace};
}

/* Takes the statistics of the matrix to fit, once the inward chain is up to date. `judged` are those of A, or NULL. */
static clspai_status take_statistics(struct inverse *inverse, const struct device_csr *a,
                                     const struct statistics *judged)
{
    struct recipe *recipe = inverse->recipe;
    const struct device_csr *x = chain_end(&recipe->inward, a);
    enum method method = (enum method)inverse->base.options.method;
    struct statistics *statistics = &recipe->statistics;
    clspai_status status = CLSPAI_OK;

    if (method != METHOD_FSAI || x != a || !judged || !judged->seems_definite) {
        TRY(statistics_take(x, method, recipe->range, statistics));
        judged = statistics;
    }
    if (judged->is_inexact || recipe->hermitian.start) {
        TRY(statistics_hermitian_part(x, judged, recipe->range, &recipe->marks, &recipe->hermitian));
        TRY(statistics_take(&recipe->hermitian, method, recipe->range, statistics));
    } else if (judged != statistics) {
        *statistics = statistics_share(judged);
    }
done:
    return status;
}

/* Where X has no zero on its diagonal, a whole column of the fit does not vanish but by chance. */
static clspai_status count_zero_columns(struct inverse *inverse)
{
    struct recipe *recipe = inverse->recipe;
    const struct device_csr *fitted = &recipe->fitted;

    inverse->base.rows.unused = 0;
    if (!recipe->statistics.has_zero_diagonal || recipe->range.last - recipe->range.first < fitted->rows)
        return CLSPAI_OK;
    return statistics_zero_columns(fitted, &recipe->marks, &inverse->base.rows.unused);
}

static clspai_status make_static_pattern(struct inverse *inverse, const struct problem *problem)
{
    struct device *device = inverse->base.device;
    struct recipe *recipe = inverse->recipe;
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
                       &inverse->base.rows.capped));
done:
    chain_free(&permuted);
    device_csr_free(&uploaded);
    return status;
}

static clspai_status build_fitted(struct inverse *inverse, const struct subject *subject)
{
    const struct device_csr *a = subject->a;
    const struct options *options = &inverse->base.options;
    struct recipe *recipe = inverse->recipe;
    struct problem problem;
    clspai_status status;

    TRY(device_scaling_create(a, subject->host, options, &recipe->scaling));
    TRY(device_scaling_apply(&recipe->scaling, a, &recipe->inward));
    TRY(take_statistics(inverse, a, subject->statistics));
    problem = problem_of(inverse, a);
    do
        status = options->adaptive
                     ? adaptive_grow(&problem, device_scaling_transposed(&recipe->scaling, &recipe->inward, a),
                                     &recipe->fitted, &inverse->base.rows)
                     : make_static_pattern(inverse, &problem);
    while (workspace_retreats(&recipe->workspace, status));
    TRY(status);
    TRY(fit_prepare(&problem, &recipe->fitted,
                    pattern_keeps_all(problem.statistics, options) && options->power == 1 && !inverse->base.rows.capped,
                    &recipe->fitter));
    TRY(fit_values(&problem, &recipe->fitted, &recipe->fitter, &inverse->base.rows));
    if (options->filter > 0) {
        recipe->unfiltered = recipe->fitted;
        recipe->fitted = (struct device_csr){0};
        TRY(pattern_filter(problem.a, problem.statistics, &recipe->unfiltered, options, &recipe->fitted));
        TRY(fit_prepare(&problem, &recipe->fitted, false, &recipe->fitter));
    }
    TRY(count_zero_columns(inverse));
    TRY(device_scaling_undo(&recipe->scaling, &recipe->fitted, &recipe->outward));
done:
    return status;
}

static clspai_status conclude(struct inverse *inverse, double began)
{
    struct preconditioner *base = &inverse->base;
    clspai_status status = CLSPAI_OK;

    if (inverse->transposed.source)
        TRY(gather_update(&inverse->transposed, &inverse->m));
    else if (base->options.method == METHOD_FSAI)
        TRY(gather_transpose(&inverse->m, &inverse->transposed));
    TRY(device_finish(base->device));
    if (inverse->recipe) {
        inverse->is_negative = inverse->recipe->statistics.is_negative;
        base->workspace_bytes = inverse->recipe->workspace.largest;
    }
    base->options.pattern = NULL;
    base->entries = inverse->m.entries;
    base->bytes = device_csr_bytes(&inverse->m);
    base->setup_seconds = device_clock(base->device) - began;
done:
    return status;
}

/* A pattern that the old values chose does not follow from the new ones, so the settings now call it M's own. */
static void keep_pattern(struct inverse *inverse)
{
    struct options *options = &inverse->base.options;

    if (options->adaptive || options->threshold > 0 || options->filter > 0 || inverse->base.rows.capped > 0) {
        options->given &= ~(OPTION_BIT(OPTION_ADAPTIVE) | OPTION_BIT(OPTION_EPS) | OPTION_BIT(OPTION_STEP) |
                            OPTION_BIT(OPTION_POWER) | OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_FILTER));
        options->given |= OPTION_BIT(OPTION_PATTERN);
        options->adaptive = false;
        options->threshold = options->filter = 0;
    }
    device_csr_free(&inverse->recipe->unfiltered);
}

static clspai_status refresh(struct preconditioner *self, const struct device_csr *a)
{
    struct inverse *inverse = (struct inverse *)self;
    struct recipe *recipe = inverse->recipe;
    enum method method = (enum method)self->options.method;
    double began = device_clock(self->device);
    clspai_status status;

    if (method_is_diagonal(method)) {
        TRY(statistics_fill_diagonal(a, method, &recipe->fitted));
    } else {
        struct problem problem;

        keep_pattern(inverse);
        recipe->is_refreshed = true;
        TRY(chain_update(&recipe->inward, a));
        TRY(take_statistics(inverse, a, NULL));
        problem = problem_of(inverse, a);
        TRY(fit_values(&problem, &recipe->fitted, &recipe->fitter, &self->rows));
        TRY(count_zero_columns(inverse));
        TRY(chain_update(&recipe->outward, &recipe->fitted));
    }
    TRY(conclude(inverse, began));
done:
    return status;
}

static clspai_status make_operator(struct preconditioner *self, struct application use, struct linop **out)
{
    struct inverse *inverse = (struct inverse *)self;
    const struct device_csr *transposed = &inverse->transposed.matrix;
    struct linop *left = NULL, *right = NULL;
    clspai_status status;

    if (use.operation != CLSPAI_PLAIN && !transposed->start)
        TRY(gather_transpose(&inverse->m, &inverse->transposed));
    if (self->options.method == METHOD_FSAI) {
        /* M is its own adjoint, and its transpose is G^T conj(G). */
        TRY(spmv_create(transposed, use.packing, use.vectors, use.operation != CLSPAI_TRANSPOSE, &left));
        TRY(spmv_create(&inverse->m, use.packing, use.vectors, use.operation == CLSPAI_TRANSPOSE, &right));
        TRY(operator_compose(&left, &right, true, out));
        (*out)->factor = inverse->is_negative ? -1 : 1;
    } else {
        TRY(spmv_create(use.operation == CLSPAI_PLAIN ? &inverse->m : transposed, use.packing, use.vectors,
                        use.operation == CLSPAI_ADJOINT, out));
        (*out)->is_hermitian = method_is_diagonal(self->options.method);
    }
done:
    operator_destroy(left);
    operator_destroy(right);
    return status;
}

static void describe(const struct preconditioner *self, clspai_report *report)
{
    if (self->options.method == METHOD_FSAI)
        report_boolean(report, ((const struct inverse *)self)->is_negative, "negative_definite");
}

static void release(struct preconditioner *self)
{
    struct inverse *inverse = (struct inverse *)self;
    struct recipe *recipe = inverse->recipe;

    device_csr_free(&inverse->m);
    gather_free(&inverse->transposed);
    if (!recipe)
        return;
    device_scaling_free(&recipe->scaling);
    chain_free(&recipe->inward);
    chain_free(&recipe->outward);
    statistics_free(&recipe->statistics);
    workspace_free(&recipe->workspace);
    fitter_free(&recipe->fitter);
    buffer_release(recipe->marks);
    device_csr_free(&recipe->hermitian);
    device_csr_free(&recipe->fitted);
    device_csr_free(&recipe->unfiltered);
    free(recipe);
}

static const struct preconditioner_kind kind = {make_operator, refresh, describe, release};

void inverse_release_workspace(struct inverse *inverse)
{
    workspace_free(&inverse->recipe->workspace);
}

struct inverse *inverse_of(struct preconditioner *preconditioner)
{
    return preconditioner->kind == &kind ? (struct inverse *)preconditioner : NULL;
}

/* Sets *out even if it then fails. */
static clspai_status create(const struct device_csr *a, const struct options *options, struct inverse **out)
{
    struct device *device = a->start->device;
    bool is_hermitian = options->method == METHOD_FSAI || method_is_diagonal(options->method);
    clspai_status status;

    TRY(allocate(device->log, out, 1));
    (*out)->base = (struct preconditioner){&kind, device, *options, a->rows, a->scalar, .is_hermitian = is_hermitian};
    TRY(options_resolve(device->log, &(*out)->base.options));
done:
    return status;
}

clspai_status inverse_build(const struct subject *subject, const struct options *options, struct inverse **out)
{
    const struct device_csr *a = subject->a;
    struct device *device = a->start->device;
    struct inverse *inverse = NULL;
    struct recipe *recipe;
    double began = device_clock(device);
    int group = device->group;
    clspai_status status;

    TRY(create(a, options, &inverse));
    TRY(allocate(device->log, &inverse->recipe, 1));
    recipe = inverse->recipe;
    recipe->range = subject->range ? *subject->range : (struct row_range){0, a->rows};
    recipe->workspace.limit = options->memory;
    if (method_is_diagonal(options->method)) {
        TRY(pattern_diagonal(a, &recipe->fitted));
        TRY(statistics_fill_diagonal(a, (enum method)options->method, &recipe->fitted));
        inverse->base.rows.by_tier[TIER_ITEM] = recipe->range.last - recipe->range.first;
    } else {
        TRY(build_fitted(inverse, subject));
    }
    inverse->m = device_csr_share(chain_end(&recipe->outward, &recipe->fitted));
    TRY(conclude(inverse, began));
    *out = inverse;
    inverse = NULL;
done:
    inverse_destroy(inverse);
    /* A kernel that could not be launched has narrowed the work-groups. */
    return device->group < group ? inverse_build(subject, options, out) : status;
}

clspai_status inverse_adopt(const struct device_csr *m, const struct options *options, bool is_negative,
                            struct inverse **out)
{
    struct inverse *inverse = NULL;
    double began = device_clock(m->start->device);
    clspai_status status;

    TRY(create(m, options, &inverse));
    inverse->m = device_csr_share(m);
    inverse->is_negative = is_negative;
    TRY(conclude(inverse, began));
    *out = inverse;
    inverse = NULL;
done:
    inverse_destroy(inverse);
    return status;
}

clspai_status inverse_kept_scaling(const struct inverse *inverse, struct scaling *out)
{
    const struct recipe *recipe = inverse->recipe;

    if (!recipe || !recipe->scaling.row_scale || !(recipe->is_refreshed || recipe->scaling.row_of))
        return CLSPAI_OK;
    return device_scaling_download(&recipe->scaling, &inverse->m, out);
}

clspai_status inverse_unfiltered(struct inverse *inverse, struct csr *out)
{
    const struct recipe *recipe = inverse->recipe;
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
