#include "api/parts.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/build.h"
#include "sparse/properties.h"

clspai_status require_system(struct log *log, const struct csr *a)
{
    if (a->rows != a->cols)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "the matrix is %d x %d, but only a square one has an inverse",
                       a->rows, a->cols);
    if (csr_entries(a) == 0)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "the matrix has no entries, so there is nothing to invert");
    return CLSPAI_OK;
}

clspai_status require_sound(const clspai_preconditioner *preconditioner)
{
    if (preconditioner->is_spoilt)
        return failure(&preconditioner->context->log, CLSPAI_ERROR_ARGUMENT,
                       "the last refresh of M failed; refresh it with values that suit it, or build another");
    return CLSPAI_OK;
}

/* Builds M again as many times as its options say, with the `pattern` that they had; setup_seconds is then the median
 * of those builds. A failure may leave NULL. */
static clspai_status repeat(const struct subject *subject, const struct csr *pattern, struct preconditioner **m)
{
    struct options options = (*m)->options;
    bool is_chosen = (*m)->is_chosen;
    double *seconds = NULL;
    clspai_status status;

    options.pattern = pattern;
    TRY(allocate((*m)->device->log, &seconds, options.repeat));
    for (int k = 0; k < options.repeat; k++) {
        preconditioner_destroy(*m);
        *m = NULL;
        TRY(preconditioner_build(subject, &options, m));
        (*m)->is_chosen = is_chosen;
        seconds[k] = (*m)->setup_seconds;
    }
    if (options.repeat > 0)
        (*m)->setup_seconds = clock_median(seconds, options.repeat);
done:
    free(seconds);
    return status;
}

clspai_status create_on_device(clspai_context *context, const struct subject *subject, const struct options *options,
                               clspai_preconditioner **out)
{
    struct device *device = context->device;
    clspai_preconditioner *preconditioner = NULL;
    double compiled = device->compile_seconds;
    clspai_status status;

    if (!subject->host || subject->range)
        TRY(require_unmirrored(&context->log, options));
    TRY(allocate(&context->log, &preconditioner, 1));
    preconditioner->context = context;
    preconditioner->a = device_csr_share(subject->a);
    device->bytes_peak = device->bytes_held;
    TRY(preconditioner_build(subject, options, &preconditioner->built));
    TRY(repeat(subject, options->pattern, &preconditioner->built));
    preconditioner->compile_seconds = device->compile_seconds - compiled;
    preconditioner->peak_bytes = device->bytes_peak;
    preconditioner_warn(preconditioner->built);
    *out = preconditioner;
    preconditioner = NULL;
done:
    clspai_preconditioner_destroy(preconditioner);
    return status;
}

clspai_status clspai_preconditioner_validate(clspai_context *context, const clspai_matrix *a,
                                             const clspai_options *options)
{
    struct options values = options_of(options);
    clspai_status status;

    REQUIRE(context, true);
    TRY(options_resolve(&context->log, &values));
    if (a)
        TRY(require_system(&context->log, &a->csr));
done:
    return status;
}

clspai_status clspai_preconditioner_create(clspai_context *context, const clspai_matrix *a,
                                           const clspai_options *options, clspai_preconditioner **out)
{
    struct options values = options_of(options);
    struct device_csr uploaded = {0};
    struct device *device = NULL;
    struct csr mirrored = {0};
    const struct csr *host;
    double began, upload_seconds;
    clspai_status status;

    REQUIRE(context, a != NULL && out != NULL);
    TRY(clspai_preconditioner_validate(context, a, options));
    TRY(matrix_as_meant(&context->log, a, &values, &mirrored, &host));
    TRY(context_device(context, &device));
    began = clock_now();
    TRY(device_csr_upload(device, host, scalar_of(host->is_complex, values.precision == PRECISION_SINGLE), &uploaded));
    upload_seconds = clock_now() - began;
    TRY(create_on_device(context, &(struct subject){.a = &uploaded, .host = host}, &values, out));
    (*out)->upload_seconds = upload_seconds;
done:
    csr_free(&mirrored);
    device_csr_free(&uploaded);
    if (device)
        buffers_trim(device);
    return status;
}

static clspai_status load_matrix(struct device *device, const clspai_matrix *m, const struct options *options,
                                 clspai_preconditioner *preconditioner)
{
    struct device_csr uploaded = {0};
    struct inverse *inverse;
    double began = clock_now();
    clspai_status status;

    TRY(device_csr_upload(device, &m->csr, scalar_of(m->csr.is_complex, options->precision == PRECISION_SINGLE),
                          &uploaded));
    preconditioner->upload_seconds = clock_now() - began;
    TRY(inverse_adopt(&uploaded, options, options->method == METHOD_FSAI && m->is_negative, &inverse));
    preconditioner->built = &inverse->base;
    inverse->base.is_hermitian |= csr_is_symmetric(&m->csr, true);
done:
    device_csr_free(&uploaded);
    return status;
}

clspai_status clspai_preconditioner_load(clspai_context *context, const clspai_matrix *m, const clspai_options *options,
                                         clspai_preconditioner **out)
{
    struct options values;
    clspai_preconditioner *preconditioner = NULL;
    struct device *device = NULL;
    double compiled;
    clspai_status status;

    REQUIRE(context, m != NULL && out != NULL);
    if (m->part_count == 0 && (m->csr.rows != m->csr.cols || csr_entries(&m->csr) == 0 || m->is_pattern))
        FAIL(&context->log, CLSPAI_ERROR_UNSUITABLE, "a preconditioner is square and has values, but M is %d x %d%s",
             m->csr.rows, m->csr.cols, m->csr.rows == m->csr.cols ? " and has none" : "");
    TRY(options_for_saved(&context->log, m, options, &values));
    TRY(context_device(context, &device));
    TRY(allocate(&context->log, &preconditioner, 1));
    preconditioner->context = context;
    compiled = device->compile_seconds;
    device->bytes_peak = device->bytes_held;
    TRY_NARROWING(device, m->part_count > 0 ? parts_load(device, m, &values, &preconditioner->built)
                                            : load_matrix(device, m, &values, preconditioner));
    if (m->scaling.row_scale)
        TRY(scaling_copy(&context->log, &m->scaling, m->csr.rows, &preconditioner->scaling));
    preconditioner->compile_seconds = device->compile_seconds - compiled;
    preconditioner->peak_bytes = device->bytes_peak;
    *out = preconditioner;
    preconditioner = NULL;
done:
    clspai_preconditioner_destroy(preconditioner);
    if (device)
        buffers_trim(device);
    return status;
}

void clspai_preconditioner_destroy(clspai_preconditioner *preconditioner)
{
    if (!preconditioner)
        return;
    forget_operators(preconditioner);
    preconditioner_destroy(preconditioner->built);
    device_csr_free(&preconditioner->a);
    buffers_trim(preconditioner->context->device);
    scaling_free(&preconditioner->scaling);
    free(preconditioner->indices);
    free(preconditioner);
}

clspai_status clspai_preconditioner_describe(const clspai_preconditioner *preconditioner, clspai_report **out)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    clspai_report *report = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(report_create(&context->log, &report));
    preconditioner_describe(preconditioner->built, &preconditioner->a, report);
    report_integer(report, (int64_t)preconditioner->peak_bytes, "memory.peak");
    report_real(report, preconditioner->compile_seconds, "seconds.compile");
    report_real(report, preconditioner->upload_seconds, "seconds.upload");
    report_real(report, preconditioner->download_seconds, "seconds.download");
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}

clspai_status clspai_preconditioner_export(clspai_preconditioner *preconditioner, clspai_matrix **out)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    clspai_matrix *matrix = NULL;
    double began = clock_now();
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(require_sound(preconditioner));
    TRY(allocate(&context->log, &matrix, 1));
    TRY(parts_export(preconditioner->built, matrix));
    if (preconditioner->scaling.row_scale)
        TRY(scaling_copy(&context->log, &preconditioner->scaling, matrix->csr.rows, &matrix->scaling));
    preconditioner->download_seconds = clock_now() - began;
    *out = matrix;
    matrix = NULL;
done:
    clspai_matrix_destroy(matrix);
    buffers_trim(context->device);
    return status;
}
