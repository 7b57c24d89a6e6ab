#include "api/solver.h"
#include "base/memory.h"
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

static clspai_status copy_buffer(struct buffer *source, size_t bytes, struct buffer **out)
{
    clspai_status status;

    TRY(buffer_create(source->device, bytes, out));
    TRY(buffer_copy(source, 0, *out, 0, bytes));
done:
    return status;
}

/* Free *out after a failure too. It shares the pattern of `like`, unless that is NULL. */
static clspai_status copy_matrix(const struct device_csr *a, const struct device_csr *like, struct device_csr *out)
{
    clspai_status status;

    *out = (struct device_csr){.rows = a->rows, a->cols, a->entries, a->scalar};
    if (like) {
        out->start = buffer_retain(like->start);
        out->column = buffer_retain(like->column);
    } else {
        TRY(copy_buffer(a->start, ((size_t)a->rows + 1) * sizeof(cl_int), &out->start));
        TRY(copy_buffer(a->column, (size_t)a->entries * sizeof(cl_int), &out->column));
    }
    TRY(copy_buffer(a->value, (size_t)a->entries * scalar_size(a->scalar), &out->value));
done:
    return status;
}

static clspai_status open_solver(const clspai_opencl_matrix *a, const struct device_csr *csr,
                                 clspai_preconditioner *preconditioner, const clspai_options *options,
                                 clspai_solver **out)
{
    struct options values = options_of(options);
    clspai_status status;

    TRY(require_unmirrored(&a->context->log, &values));
    TRY(take_matrix(a, &values));
    TRY(solver_open(a->context, csr, NULL, preconditioner, options, out));
done:
    return status;
}

clspai_status clspai_opencl_solver_create(const clspai_opencl_matrix *a, clspai_preconditioner *preconditioner,
                                          const clspai_options *options, clspai_solver **out)
{
    clspai_context *context = a ? a->context : NULL;
    struct device_csr copy = {0};
    clspai_solver *solver = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL);
    TRY(copy_matrix(&a->csr, NULL, &copy));
    TRY(open_solver(a, &copy, preconditioner, options, &solver));
    TRY(solver_build(solver));
    *out = solver;
    solver = NULL;
done:
    device_csr_free(&copy);
    clspai_solver_destroy(solver);
    buffers_trim(context->device);
    return status;
}

clspai_status clspai_opencl_solver_refresh(clspai_solver *solver, const clspai_opencl_matrix *a, int keep)
{
    clspai_context *context = solver ? solver->context : NULL;
    struct device_csr copy = {0};
    const struct device_csr *old;
    bool has_moved;
    clspai_status status;

    REQUIRE(context, a != NULL);
    old = &solver->setup.a;
    if (a->context != context)
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT, "the matrix belongs to another context than the solver");
    TRY(require_unmirrored(&context->log, &solver->setup.options));
    TRY(require_same_shape(old, &a->csr, false, "solver"));
    if (a->csr.scalar != old->scalar)
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT,
             "a refresh needs values of the type that this solver was built from");
    TRY_NARROWING(context->device, device_csr_compare(old, &a->csr, &has_moved));
    TRY(require_same_shape(old, &a->csr, has_moved, "solver"));
    TRY(copy_matrix(&a->csr, old, &copy));
    TRY_NARROWING(context->device, device_csr_validate(&copy));
    TRY(solver_refresh(solver, &copy, NULL, keep));
done:
    device_csr_free(&copy);
    return status;
}

clspai_status clspai_opencl_solver_solve(clspai_solver *solver, const clspai_options *options, int64_t columns,
                                         clspai_scalar scalar, cl_mem b, cl_mem x, clspai_report **out)
{
    clspai_context *context = solver ? solver->context : NULL;
    struct vectors vectors = {.columns = columns, .scalar = scalar};
    clspai_status status;

    REQUIRE(context, out != NULL && scalar_is_valid(scalar));
    REQUIRE(context, columns >= 1 && columns <= MOST_COLUMNS_IN_A_CALL);
    if (scalar_is_single(scalar) != scalar_is_single(solver->setup.a.scalar))
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT, "b and x must have the precision of A");
    TRY(adopt_values(context->device, b, solver->setup.a.rows * columns, scalar, "b", &vectors.b_buffer));
    TRY(adopt_values(context->device, x, solver->setup.a.rows * columns, scalar, "x", &vectors.x_buffer));
    TRY(solver_solve(solver, options, &vectors, out));
done:
    buffer_release(vectors.b_buffer);
    buffer_release(vectors.x_buffer);
    return status;
}

clspai_status clspai_opencl_solve(const clspai_opencl_matrix *a, clspai_preconditioner *preconditioner,
                                  const clspai_options *options, clspai_scalar scalar, cl_mem b, cl_mem x,
                                  clspai_report **out)
{
    clspai_context *context = a ? a->context : NULL;
    clspai_solver *solver = NULL;
    clspai_status status;

    REQUIRE(context, out != NULL && scalar_is_valid(scalar));
    TRY(open_solver(a, &a->csr, preconditioner, options, &solver));
    TRY(clspai_opencl_solver_solve(solver, NULL, 1, scalar, b, x, out));
done:
    clspai_solver_destroy(solver);
    buffers_trim(context->device);
    return status;
}
