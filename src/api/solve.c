/* One solve by a solver: the caller's columns go to the device a batch at a time, and x changes only at the end. */
#include "api/solver.h"
#include "base/clock.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "solver/residual.h"

#include <math.h>
#include <string.h>

struct call {
    clspai_solver *solver;
    const struct vectors *vectors;
    struct solve solve;
    struct column *columns;
    size_t rows, bytes;    /* of one of the caller's columns */
    char *solution;        /* all columns of x, for arrays */
    struct buffer *staged; /* and for buffers */
    double upload_seconds, download_seconds;
};

static clspai_status require_solvable(const clspai_solver *solver, const struct options *options,
                                      const struct vectors *vectors)
{
    const struct preconditioner *m = solver->setup.given;
    clspai_scalar stored = solver->setup.a.scalar;
    struct log *log = &solver->context->log;

    if (!scalar_is_complex(vectors->scalar) && (scalar_is_complex(stored) || (m && scalar_is_complex(m->scalar))))
        return failure(log, CLSPAI_ERROR_ARGUMENT, "%s is complex, so b and x must be complex too",
                       scalar_is_complex(stored) ? "A" : "M");
    if (m && scalar_is_single(m->scalar) && options->apply_precision == APPLY_DOUBLE)
        return failure(log, CLSPAI_ERROR_ARGUMENT,
                       "--apply-precision double cannot be met, since M is held in single precision");
    return m ? require_sound(solver->preconditioner) : CLSPAI_OK;
}

/* Column k of an array or of a buffer, as a buffer of its own. */
static clspai_status load(const struct call *call, const void *array, struct buffer *buffer, int64_t k,
                          struct buffer **out)
{
    struct device *device = call->solver->context->device;
    size_t offset = (size_t)k * call->bytes;
    clspai_status status = CLSPAI_OK;

    if (!buffer) {
        TRY(buffer_upload_values(device, call->solve.scalar, call->rows, call->vectors->scalar,
                                 (const char *)array + offset, out));
    } else if (call->vectors->columns == 1) {
        *out = buffer_retain(buffer);
    } else {
        TRY(buffer_create(device, call->bytes, out));
        TRY(buffer_copy(buffer, offset, *out, 0, call->bytes));
    }
done:
    return status;
}

static clspai_status store_on_host(struct call *call, int64_t k)
{
    const struct vectors *vectors = call->vectors;
    const struct csr *a = call->solve.setup->subject.host;
    struct column *column = &call->columns[k];
    size_t offset = (size_t)k * call->bytes;
    clspai_status status;

    if (!call->solution)
        TRY(allocate(&call->solver->context->log, &call->solution, (size_t)vectors->columns * call->bytes));
    TRY(buffer_read_values(column->best.x, call->solve.scalar, call->rows, vectors->scalar, call->solution + offset));
    /* In single precision the device judged a rounded A and b, or an x that has been rounded since. */
    if (a && (scalar_is_single(call->solve.scalar) || scalar_is_single(vectors->scalar))) {
        const char *b = (const char *)vectors->b + offset;
        double residual = residual_on_host(a, vectors->scalar, b, call->solution + offset, NULL);

        if (!isfinite(residual)) {
            memset(call->solution + offset, 0, call->bytes);
            column_fail(column);
        } else {
            column_judge_anew(column, &call->solve.goal, residual);
        }
    }
done:
    return status;
}

static clspai_status store_on_device(struct call *call, int64_t k)
{
    struct buffer *x = call->columns[k].best.x;
    clspai_status status = CLSPAI_OK;

    if (call->vectors->columns == 1) {
        call->staged = buffer_retain(x);
    } else {
        TRY(buffer_ensure(x->device, (size_t)call->vectors->columns * call->bytes, &call->staged));
        TRY(buffer_copy(x, 0, call->staged, (size_t)k * call->bytes, call->bytes));
    }
done:
    return status;
}

static clspai_status solve_batch(struct call *call, int64_t first, int count)
{
    const struct vectors *vectors = call->vectors;
    double began = clock_now();
    clspai_status status;

    for (int64_t k = first; k < first + count; k++) {
        TRY(load(call, vectors->b, vectors->b_buffer, k, &call->columns[k].b));
        if (vectors->b && scalar_is_single(call->solve.scalar))
            call->columns[k].rhs.original = (struct original){
                call->solve.setup->subject.host, (const char *)vectors->b + (size_t)k * call->bytes, vectors->scalar};
        TRY(load(call, vectors->x, vectors->x_buffer, k, &call->columns[k].rhs.guess));
    }
    call->upload_seconds += clock_now() - began;
    TRY(solve_run(&call->solve, call->columns + first, count));
    began = clock_now();
    for (int64_t k = first; k < first + count; k++)
        TRY(vectors->x_buffer ? store_on_device(call, k) : store_on_host(call, k));
    call->download_seconds += clock_now() - began;
done:
    for (int64_t k = first; k < first + count; k++)
        column_release(&call->columns[k]);
    return status;
}

static clspai_status describe(const struct call *call, double compile_seconds, clspai_report **out)
{
    const clspai_solver *solver = call->solver;
    clspai_context *context = solver->context;
    clspai_report *report = NULL;
    clspai_status status;

    TRY(report_create(&context->log, &report));
    report_real(report, solver->compile_seconds + compile_seconds, "seconds.compile");
    solve_describe(&call->solve, call->columns, call->vectors->columns, report);
    report_real(report, solver->setup_seconds + call->solve.setup_seconds, "seconds.setup");
    report_integer(report, (int64_t)context->device->bytes_peak, "memory.peak");
    if (!call->vectors->x_buffer) {
        report_real(report, solver->upload_seconds + call->upload_seconds, "seconds.upload");
        report_real(report, call->download_seconds, "seconds.download");
    }
    TRY(report_publish(&context->log, &report, out));
done:
    clspai_report_destroy(report);
    return status;
}

static clspai_status write_x(const struct call *call)
{
    const struct vectors *vectors = call->vectors;
    size_t bytes = (size_t)vectors->columns * call->bytes;
    clspai_status status = CLSPAI_OK;

    if (!vectors->x_buffer) {
        memcpy(vectors->x, call->solution, bytes);
    } else if (call->staged != vectors->x_buffer) {
        TRY(buffer_copy(call->staged, 0, vectors->x_buffer, 0, bytes));
        TRY(device_finish(call->staged->device));
    }
done:
    return status;
}

/* The solver's options with this solve's own. They ask no more of floats than those hold. */
static clspai_status options_for(const clspai_solver *solver, const clspai_options *own, clspai_scalar scalar,
                                 struct options *out)
{
    *out = solver->setup.options;
    out->serves_floats = scalar_is_single(scalar);
    return own ? options_override(&solver->context->log, out, &own->values) : CLSPAI_OK;
}

/* The work vectors wait in the device's pool for the next solve. What a build left there is of no more use. */
clspai_status solver_solve(clspai_solver *solver, const clspai_options *options, const struct vectors *vectors,
                           clspai_report **out)
{
    clspai_context *context = solver->context;
    struct setup *setup = &solver->setup;
    struct call call = {solver, vectors, .rows = (size_t)setup->a.rows};
    double compiled = setup->device->compile_seconds;
    clspai_report *report = NULL;
    clspai_status status;

    call.bytes = call.rows * scalar_size(vectors->scalar);
    call.solve = (struct solve){
        setup, .scalar = scalar_of(scalar_is_complex(vectors->scalar), scalar_is_single(setup->a.scalar)),
        .watch = {.handler = context->progress, .data = context->progress_data}};
    TRY(options_for(solver, options, vectors->scalar, &call.solve.options));
    TRY(require_solvable(solver, &call.solve.options, vectors));
    if (solver->preconditioner && solver->refreshes != solver->preconditioner->refreshes) {
        solver->refreshes = solver->preconditioner->refreshes;
        setup_forget_operator(setup);
    }
    TRY(allocate(&context->log, &call.columns, vectors->columns));
    for (int64_t first = 0; first < vectors->columns; first += MOST_COLUMNS)
        TRY(solve_batch(&call, first, (int)MIN(vectors->columns - first, MOST_COLUMNS)));
    solve_warn(&call.solve);
    TRY(describe(&call, setup->device->compile_seconds - compiled, &report));
    TRY(write_x(&call));
    solver->upload_seconds = solver->setup_seconds = solver->compile_seconds = 0;
    *out = report;
    report = NULL;
done:
    clspai_report_destroy(report);
    buffer_release(call.staged);
    free(call.solution);
    free(call.columns);
    if (call.solve.has_built)
        buffers_trim(setup->device);
    setup->device->bytes_peak = setup->device->bytes_held;
    return status;
}

clspai_status clspai_solver_solve(clspai_solver *solver, const clspai_options *options, int64_t columns,
                                  clspai_scalar scalar, const void *b, void *x, clspai_report **out)
{
    clspai_context *context = solver ? solver->context : NULL;

    REQUIRE(context, b != NULL && x != NULL && out != NULL && scalar_is_valid(scalar));
    REQUIRE(context, columns >= 1 && columns <= MOST_COLUMNS_IN_A_CALL);
    return solver_solve(solver, options, &(struct vectors){columns, scalar, .b = b, .x = x}, out);
}

clspai_status clspai_solve(clspai_context *context, const clspai_matrix *a, clspai_preconditioner *preconditioner,
                           const clspai_options *options, clspai_scalar scalar, const void *b, void *x,
                           clspai_report **out)
{
    clspai_solver *solver = NULL;
    clspai_status status;

    REQUIRE(context, a != NULL && b != NULL && x != NULL && out != NULL && scalar_is_valid(scalar));
    TRY(solver_open_on_host(context, a, preconditioner, options, &solver));
    TRY(clspai_solver_solve(solver, NULL, 1, scalar, b, x, out));
done:
    clspai_solver_destroy(solver);
    return status;
}
