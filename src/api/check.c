#include "api/parts.h"

#include "base/report.h"

static void report_result(clspai_report *report, const struct options *options, const struct reference_result *result)
{
    report_boolean(report, result->passed, "check.passed");
    report_integer(report, result->rows, "check.rows");
    report_real(report, result->worst, "check.worst");
    report_integer(report, result->worst_row + 1, "check.worst_row");
    report_integer(report, result->failed, "check.failed");
    if (options->adaptive && options->method == METHOD_SPAI)
        report_integer(report, result->unconverged, "check.rows_unconverged");
    if (result->undecided > 0)
        report_integer(report, result->undecided, "check.rows_undecided");
    if (result->deficient > 0)
        report_integer(report, result->deficient, "check.rows_deficient");
    if (!result->passed)
        report_text(report, result->reason, "check.reason");
}

/* A factor from elsewhere says nothing of its sign. */
struct reference_subject subject_of(const clspai_matrix *m, const struct csr *a)
{
    return (struct reference_subject){.m = &m->csr,
                                      .unfiltered = m->unfiltered.rows > 0 ? &m->unfiltered : NULL,
                                      .is_negative = m->is_factor ? m->is_negative : reference_is_negative(a),
                                      .scaling = m->scaling.row_scale ? &m->scaling : NULL};
}

clspai_status clspai_matrix_check(clspai_context *context, const clspai_matrix *a, const clspai_matrix *m,
                                  const clspai_options *options, int64_t rows, clspai_report **out)
{
    struct reference_subject subject;
    struct reference_result result;
    struct options resolved;
    struct csr mirrored = {0};
    const struct csr *meant;
    clspai_report *report = NULL;
    double residual = 0;
    clspai_status status;

    REQUIRE(context, a && m && out);
    REQUIRE(context, rows >= 0);
    TRY(options_for_saved(&context->log, m, options, &resolved));
    TRY(matrix_as_meant(&context->log, a, &resolved, &mirrored, &meant));
    if (m->part_count > 0) {
        TRY(parts_check(&context->log, meant, m, &resolved, rows, &result));
    } else {
        subject = subject_of(m, meant);
        TRY(reference_check(&context->log, meant, &subject, &resolved, rows, &result));
        TRY(reference_residual(&context->log, meant, &m->csr, &resolved, &residual));
    }
    if (result.deficient > 0)
        log_notice(&context->log, "%lld %s rank deficient, so A may be singular%s",
                   COUNTED(result.deficient, "row of M was", "rows of M were"),
                   resolved.precision == PRECISION_SINGLE ? ", or too ill-conditioned for single precision" : "");
    TRY(report_create(&context->log, &report));
    options_report(&resolved, report);
    report_result(report, &resolved, &result);
    if (m->part_count == 0)
        report_real(report, residual, "residual");
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    csr_free(&mirrored);
    return status;
}

clspai_status clspai_matrix_residual(clspai_context *context, const clspai_matrix *a, const clspai_matrix *m,
                                     const clspai_options *options, double *out)
{
    struct options resolved;
    struct csr mirrored = {0};
    const struct csr *meant;
    clspai_status status;

    REQUIRE(context, a && m && out);
    TRY(require_one_matrix(&context->log, m));
    TRY(options_for_saved(&context->log, m, options, &resolved));
    TRY(matrix_as_meant(&context->log, a, &resolved, &mirrored, &meant));
    TRY(reference_residual(&context->log, meant, &m->csr, &resolved, out));
done:
    csr_free(&mirrored);
    return status;
}
