/* Creating and refreshing a solver. Solving is in solve.c. */
#include "api/solver.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/scalar.h"

static clspai_status require_fitting(clspai_context *context, int32_t rows, const clspai_preconditioner *preconditioner)
{
    if (preconditioner && preconditioner->context != context)
        return failure(&context->log, CLSPAI_ERROR_ARGUMENT, "the preconditioner belongs to another context");
    if (preconditioner && preconditioner->built->order != rows)
        return failure(&context->log, CLSPAI_ERROR_UNSUITABLE, "M has %lld %s, but A has %d",
                       COUNTED(preconditioner->built->order, "row", "rows"), rows);
    return CLSPAI_OK;
}

clspai_status solver_open(clspai_context *context, const struct device_csr *a, const clspai_matrix *matrix,
                          clspai_preconditioner *preconditioner, const clspai_options *options, clspai_solver **out)
{
    clspai_solver *solver = NULL;
    clspai_status status;

    TRY(require_fitting(context, a->rows, preconditioner));
    TRY(allocate(&context->log, &solver, 1));
    solver->context = context;
    solver->matrix = matrix_share(matrix);
    solver->preconditioner = preconditioner;
    TRY(options_copy(&context->log, options, &solver->options));
    OPTIONS_GIVE(&solver->options.values, OPTION_PRECISION, precision,
                 scalar_is_single(a->scalar) ? PRECISION_SINGLE : PRECISION_DOUBLE);
    setup_open(&solver->setup, a, matrix ? &matrix->csr : NULL, preconditioner ? preconditioner->built : NULL,
               &solver->options.values);
    context->device->bytes_peak = context->device->bytes_held;
    *out = solver;
    solver = NULL;
done:
    clspai_solver_destroy(solver);
    return status;
}

/* The caller's A as the options mean it, which outlives the caller's handle. */
static clspai_status hold_matrix(clspai_context *context, const clspai_matrix *a, const struct options *options,
                                 clspai_matrix **out)
{
    if (options->symmetric || options->hermitian)
        return clspai_matrix_mirror(context, a, options->hermitian, out);
    *out = matrix_share(a);
    return CLSPAI_OK;
}

clspai_status solver_open_on_host(clspai_context *context, const clspai_matrix *a,
                                  clspai_preconditioner *preconditioner, const clspai_options *options,
                                  clspai_solver **out)
{
    struct options values = options_of(options);
    struct device_csr uploaded = {0};
    struct device *device = NULL;
    clspai_matrix *matrix = NULL;
    double began;
    clspai_status status;

    TRY(require_system(&context->log, &a->csr));
    TRY(require_fitting(context, a->csr.rows, preconditioner));
    TRY(hold_matrix(context, a, &values, &matrix));
    warn_of_triangle(&context->log, &matrix->csr, &values);
    TRY(context_device(context, &device));
    began = clock_now();
    TRY(device_csr_upload(device, &matrix->csr, scalar_of(a->csr.is_complex, values.precision == PRECISION_SINGLE),
                          &uploaded));
    TRY(solver_open(context, &uploaded, matrix, preconditioner, options, out));
    (*out)->upload_seconds = clock_now() - began;
done:
    clspai_matrix_destroy(matrix);
    device_csr_free(&uploaded);
    if (device && status != CLSPAI_OK)
        buffers_trim(device);
    return status;
}

clspai_status solver_build(clspai_solver *solver)
{
    struct setup *setup = &solver->setup;
    struct options checked = setup->options;
    double compiled = setup->device->compile_seconds;
    clspai_status status;

    if (setup->given || setup_is_automatic(setup) || checked.repeat > 0) {
        checked.method = METHOD_AUTO;
        return options_resolve(setup->device->log, &checked);
    }
    TRY_NARROWING(setup->device, setup_build(setup));
    preconditioner_warn(setup->built);
    solver->setup_seconds = setup->built->setup_seconds;
    solver->compile_seconds = setup->device->compile_seconds - compiled;
    buffers_trim(setup->device);
done:
    return status;
}

clspai_status clspai_solver_create(clspai_context *context, const clspai_matrix *a,
                                   clspai_preconditioner *preconditioner, const clspai_options *options,
                                   clspai_solver **out)
{
    clspai_solver *solver = NULL;
    clspai_status status;

    REQUIRE(context, a != NULL && out != NULL);
    TRY(solver_open_on_host(context, a, preconditioner, options, &solver));
    TRY(solver_build(solver));
    *out = solver;
    solver = NULL;
done:
    clspai_solver_destroy(solver);
    return status;
}

void clspai_solver_destroy(clspai_solver *solver)
{
    if (!solver)
        return;
    setup_free(&solver->setup);
    buffers_trim(solver->context->device);
    clspai_matrix_destroy(solver->matrix);
    options_free(&solver->options);
    free(solver->indices);
    free(solver);
}

/* Leaves the device's pool as it is, so that the next refresh allocates nothing. */
clspai_status solver_refresh(clspai_solver *solver, const struct device_csr *a, const clspai_matrix *matrix, bool keeps)
{
    struct setup *setup = &solver->setup;
    double compiled = setup->device->compile_seconds;
    clspai_status status;

    TRY(setup_refresh(setup, a, matrix ? &matrix->csr : NULL, keeps));
    clspai_matrix_destroy(solver->matrix);
    solver->matrix = matrix_share(matrix);
    solver->compile_seconds += setup->device->compile_seconds - compiled;
    if (setup->built && !keeps) {
        solver->setup_seconds += setup->built->setup_seconds;
        if (setup->built->rows.zero > 0)
            preconditioner_warn(setup->built);
    }
done:
    return status;
}

clspai_status clspai_solver_refresh(clspai_solver *solver, const clspai_matrix *a, int keep)
{
    clspai_context *context = solver ? solver->context : NULL;
    struct device_csr uploaded = {0};
    clspai_matrix *matrix = NULL;
    double began = clock_now();
    clspai_status status;

    REQUIRE(context, a != NULL);
    TRY(hold_matrix(context, a, &solver->setup.options, &matrix));
    TRY(require_same_pattern(&solver->setup.a, &solver->indices, &matrix->csr, "solver"));
    TRY(device_csr_like(&solver->setup.a, solver->setup.a.scalar, &uploaded));
    TRY(device_csr_upload_values(&matrix->csr, &uploaded));
    solver->upload_seconds += clock_now() - began;
    TRY(solver_refresh(solver, &uploaded, matrix, keep));
done:
    clspai_matrix_destroy(matrix);
    device_csr_free(&uploaded);
    return status;
}
