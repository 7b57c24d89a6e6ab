#include "api/solve.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/residual.h"

#include <math.h>
#include <string.h>

clspai_status require_solvable(clspai_context *context, int32_t rows, bool is_complex,
                               const clspai_preconditioner *preconditioner, clspai_scalar scalar)
{
    const struct preconditioner *m = preconditioner ? preconditioner->built : NULL;
    struct log *log = &context->log;

    if (m && preconditioner->context != context)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "the preconditioner belongs to another context");
    if (m && m->order != rows)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "M has %lld %s, but A has %d", COUNTED(m->order, "row", "rows"),
                       rows);
    if (!scalar_is_complex(scalar) && (is_complex || (m && scalar_is_complex(m->scalar))))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "%s is complex, so b and x must be complex too",
                       is_complex ? "A" : "M");
    return m ? require_sound(preconditioner) : CLSPAI_OK;
}

clspai_status solve_on_device(clspai_context *context, const struct equations *equations,
                              clspai_preconditioner *preconditioner, const struct options *options, struct solve *solve,
                              clspai_report *report)
{
    struct device *device = context->device;
    struct watch watch = {.handler = context->progress, .data = context->progress_data};
    double compiled = device->compile_seconds;
    clspai_status status;

    if (preconditioner && scalar_is_single(preconditioner->built->scalar) && options->apply_precision == APPLY_DOUBLE)
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT,
             "--apply-precision double cannot be met, since M is held in single precision");
    device->bytes_peak = device->bytes_held;
    TRY(solve_run(equations, preconditioner ? preconditioner->built : NULL, options, watch, solve));
    solve_warn(solve);
    report_real(report, device->compile_seconds - compiled, "seconds.compile");
    solve_describe(solve, report);
    report_integer(report, (int64_t)device->bytes_peak, "memory.peak");
done:
    return status;
}

/* Replaces the device's verdict by that on another residual. */
static void report_verdict(const struct solve *solve, double residual, clspai_report *report)
{
    bool converged = residual <= solve->rtol;
    enum outcome missed = isfinite(residual) ? OUTCOME_STAGNATION : OUTCOME_NOT_FINITE;

    report_real(report, residual, "relative_residual");
    report_boolean(report, converged, "converged");
    if (converged || solve->last.outcome == OUTCOME_CONVERGED) {
        const char *word = outcome_word(converged ? OUTCOME_CONVERGED : missed);

        report_text(report, word, "outcome");
        report_text(report, word, "best_outcome");
    }
}

/* A solve has its preconditioner's precision unless told otherwise, and asks no more of floats than they hold. */
static struct options options_for(const clspai_options *options, const clspai_preconditioner *preconditioner,
                                  clspai_scalar scalar)
{
    struct options values = options_of(options);

    if (preconditioner && !options_given(&values, OPTION_PRECISION))
        OPTIONS_GIVE(&values, OPTION_PRECISION, precision, preconditioner->built->options.precision);
    if (scalar_is_single(scalar) && !options_given(&values, OPTION_RTOL))
        OPTIONS_GIVE(&values, OPTION_RTOL, rtol, 1e-4);
    return values;
}

clspai_status clspai_solve(clspai_context *context, const clspai_matrix *a, clspai_preconditioner *preconditioner,
                           const clspai_options *options, clspai_scalar scalar, const void *b, void *x,
                           clspai_report **out)
{
    struct options values = options_for(options, preconditioner, scalar);
    bool is_single = values.precision == PRECISION_SINGLE;
    struct device_csr uploaded = {0};
    struct equations equations = {.a = &uploaded, .scalar = scalar_of(scalar_is_complex(scalar), is_single)};
    struct device *device = NULL;
    struct solve solve = {0};
    clspai_report *report = NULL;
    char *solution = NULL;
    size_t rows;
    double began, upload_seconds;
    clspai_status status;

    REQUIRE(context, a != NULL && b != NULL && x != NULL && out != NULL && scalar_is_valid(scalar));
    equations.host = &a->csr;
    rows = (size_t)a->csr.rows;
    TRY(require_system(&context->log, &a->csr));
    TRY(require_solvable(context, a->csr.rows, a->csr.is_complex, preconditioner, scalar));
    TRY(context_device(context, &device));
    TRY(report_create(&context->log, &report));
    began = clock_now();
    TRY(device_csr_upload(device, &a->csr, scalar_of(a->csr.is_complex, is_single), &uploaded));
    TRY(buffer_upload_values(device, equations.scalar, rows, scalar, b, &equations.b));
    TRY(buffer_upload_values(device, equations.scalar, rows, scalar, x, &equations.guess));
    upload_seconds = clock_now() - began;
    TRY(solve_on_device(context, &equations, preconditioner, &values, &solve, report));
    began = clock_now();
    TRY(allocate(&context->log, &solution, rows * scalar_size(scalar)));
    TRY(buffer_read_values(solve.best.x, equations.scalar, rows, scalar, solution));
    report_real(report, upload_seconds, "seconds.upload");
    report_real(report, clock_now() - began, "seconds.download");
    /* In single precision the device judged a rounded A and b, or an x that has been rounded since. */
    if (is_single || scalar_is_single(scalar))
        report_verdict(&solve, residual_on_host(&a->csr, scalar, b, solution), report);
    TRY(report_publish(&context->log, &report, out));
    memcpy(x, solution, rows * scalar_size(scalar));
done:
    free(solution);
    clspai_report_destroy(report);
    solve_free(&solve);
    buffer_release(equations.b);
    buffer_release(equations.guess);
    device_csr_free(&uploaded);
    if (device)
        buffers_trim(device);
    return status;
}
