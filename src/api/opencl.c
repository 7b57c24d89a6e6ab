#include "api/solve.h"
#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "clspai_opencl.h"
#include "linalg/validate.h"

#include <inttypes.h>

struct clspai_opencl_matrix {
    clspai_context *context;
    struct device_csr csr;
};

clspai_status clspai_opencl_adopt_queue(clspai_context *context, cl_command_queue queue)
{
    clspai_status status;

    REQUIRE(context, queue != NULL);
    TRY(require_no_device(context));
    TRY(device_adopt(&context->log, queue, &context->device));
done:
    return status;
}

clspai_status clspai_opencl_get_queue(clspai_context *context, cl_command_queue *out)
{
    struct device *device;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(context_device(context, &device));
    *out = device->queue;
done:
    return status;
}

static clspai_status adopt_values(struct device *device, cl_mem memory, int64_t count, clspai_scalar scalar,
                                  const char *what, struct buffer **out)
{
    return buffer_adopt(device, memory, (size_t)count * scalar_size(scalar), KERNELS_READ, what, out);
}

clspai_status clspai_opencl_matrix_create(clspai_context *context, int64_t rows, int64_t entries, cl_mem row_starts,
                                          cl_mem columns, clspai_scalar scalar, cl_mem values,
                                          clspai_opencl_matrix **out)
{
    struct device_csr a = {.rows = (int32_t)rows, .cols = (int32_t)rows, .entries = (int32_t)entries, .scalar = scalar};
    clspai_opencl_matrix *matrix;
    struct device *device;
    clspai_status status;

    REQUIRE(context, out != NULL && scalar_is_valid(scalar));
    if (rows < 0 || rows > INT32_MAX || entries < 0 || entries > INT32_MAX)
        FAIL(&context->log, CLSPAI_ERROR_INPUT,
             "the matrix has %lld %s and %lld %s, but each count is from 0 to the limit of %d",
             COUNTED(rows, "row", "rows"), COUNTED(entries, "entry", "entries"), INT32_MAX);
    if (rows == 0 || entries == 0)
        FAIL(&context->log, CLSPAI_ERROR_UNSUITABLE, "the matrix has no entries, so there is nothing to invert");
    if (!(device = context->device))
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT,
             "the context has no queue yet; call clspai_opencl_adopt_queue first");
    TRY(buffer_adopt(device, row_starts, (size_t)(rows + 1) * sizeof(cl_int), KERNELS_READ, "row_starts", &a.start));
    TRY(buffer_adopt(device, columns, (size_t)entries * sizeof(cl_int), KERNELS_READ, "columns", &a.column));
    TRY(adopt_values(device, values, entries, scalar, "values", &a.value));
    TRY_NARROWING(context->device, device_csr_validate(&a));
    TRY(allocate(&context->log, &matrix, 1));
    *matrix = (clspai_opencl_matrix){context, device_csr_share(&a)};
    *out = matrix;
done:
    device_csr_free(&a);
    return status;
}

void clspai_opencl_matrix_destroy(clspai_opencl_matrix *matrix)
{
    if (matrix)
        device_csr_free(&matrix->csr);
    free(matrix);
}

/* Validates the values that `a` has now, and gives the options its precision. */
static clspai_status take_matrix(const clspai_opencl_matrix *a, struct options *options)
{
    int precision = scalar_is_single(a->csr.scalar) ? PRECISION_SINGLE : PRECISION_DOUBLE;

    if (options_given(options, OPTION_PRECISION) && options->precision != precision)
        return failure(&a->context->log, CLSPAI_ERROR_ARGUMENT,
                       "the option precision is %s, but the matrix's buffer holds the other; leave it unset",
                       options_word(options, OPTION_PRECISION));
    OPTIONS_GIVE(options, OPTION_PRECISION, precision, precision);
    return device_csr_validate(&a->csr);
}

clspai_status clspai_opencl_preconditioner_create(const clspai_opencl_matrix *a, const clspai_options *options,
                                                  clspai_preconditioner **out)
{
    clspai_context *context = a ? a->context : NULL;
    struct options values = options_of(options);
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(take_matrix(a, &values));
    TRY(create_on_device(context, &(struct subject){.a = &a->csr}, &values, out));
done:
    buffers_trim(context->device);
    return status;
}

clspai_status clspai_opencl_preconditioner_refresh(clspai_preconditioner *preconditioner, cl_mem values)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    struct buffer *adopted = NULL;
    struct device_csr a;
    clspai_status status;

    REQUIRE(context, values != NULL);
    a = preconditioner->a;
    TRY(require_built(preconditioner));
    TRY(adopt_values(context->device, values, a.entries, a.scalar, "values", &adopted));
    a.value = adopted;
    TRY_NARROWING(context->device, device_csr_validate(&a));
    buffer_release(preconditioner->a.value);
    preconditioner->a.value = buffer_retain(adopted);
    preconditioner->upload_seconds = 0;
    TRY(refresh_on_device(preconditioner));
done:
    buffer_release(adopted);
    return status;
}

clspai_status clspai_opencl_preconditioner_apply(clspai_preconditioner *preconditioner, clspai_operation operation,
                                                 clspai_scalar scalar, cl_mem x, cl_mem y)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    struct buffer *from = NULL, *to = NULL;
    size_t bytes;
    clspai_status status;

    REQUIRE(context, x != y && scalar_is_valid(scalar) && (unsigned)operation <= CLSPAI_ADJOINT);
    bytes = (size_t)preconditioner->built->order * scalar_size(scalar);
    TRY(buffer_adopt(context->device, x, bytes, KERNELS_READ, "x", &from));
    TRY(buffer_adopt(context->device, y, bytes, KERNELS_WRITE, "y", &to));
    TRY(apply_on_device(preconditioner, operation, scalar, from, to));
done:
    buffer_release(from);
    buffer_release(to);
    return status;
}

clspai_status clspai_opencl_solve(const clspai_opencl_matrix *a, clspai_preconditioner *preconditioner,
                                  const clspai_options *options, clspai_scalar scalar, cl_mem b, cl_mem x,
                                  clspai_report **out)
{
    clspai_context *context = a ? a->context : NULL;
    struct options values = options_of(options);
    struct equations equations = {.scalar = scalar};
    struct solve solve = {0};
    clspai_report *report = NULL, *whole = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL && scalar_is_valid(scalar));
    equations.a = &a->csr;
    if (scalar_is_single(scalar) != scalar_is_single(a->csr.scalar))
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT, "b and x must have the precision of A");
    TRY(require_solvable(context, a->csr.rows, scalar_is_complex(a->csr.scalar), preconditioner, scalar));
    TRY(take_matrix(a, &values));
    TRY(adopt_values(context->device, b, a->csr.rows, scalar, "b", &equations.b));
    TRY(adopt_values(context->device, x, a->csr.rows, scalar, "x", &equations.guess));
    TRY(report_create(&context->log, &report));
    TRY(solve_on_device(context, &equations, preconditioner, &values, &solve, report));
    TRY(report_publish(&context->log, &report, &whole)); /* the last that can fail before x is touched */
    TRY(buffer_copy(solve.best.x, 0, equations.guess, 0, solve.system.vector_bytes));
    TRY(device_finish(context->device));
    *out = whole;
    whole = NULL;
done:
    clspai_report_destroy(whole);
    clspai_report_destroy(report);
    solve_free(&solve);
    buffer_release(equations.b);
    buffer_release(equations.guess);
    buffers_trim(context->device);
    return status;
}
