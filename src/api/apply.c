#include "api/handles.h"
#include "base/scalar.h"

void forget_operators(clspai_preconditioner *preconditioner)
{
    for (int k = 0; k < COUNT(preconditioner->operators); k++) {
        operator_destroy(preconditioner->operators[k]);
        preconditioner->operators[k] = NULL;
    }
}

static clspai_status multiply(clspai_preconditioner *preconditioner, clspai_operation operation, clspai_scalar scalar,
                              struct operands operands)
{
    struct preconditioner *m = preconditioner->built;
    struct linop **kept = &preconditioner->operators[operation];
    clspai_status status;

    if (*kept && (*kept)->vectors != scalar)
        forget_operators(preconditioner);
    if (!*kept)
        TRY(m->kind->make_operator(m, (struct application){operation, PACK_NOTHING, scalar}, kept));
    TRY(operator_apply(*kept, operands));
done:
    return status;
}

clspai_status apply_on_device(clspai_preconditioner *preconditioner, clspai_operation operation, clspai_scalar scalar,
                              const struct buffer *x, const struct buffer *y)
{
    clspai_status status;

    TRY(require_sound(preconditioner));
    if (scalar_is_complex(preconditioner->built->scalar) && !scalar_is_complex(scalar))
        FAIL(&preconditioner->context->log, CLSPAI_ERROR_ARGUMENT, "M is complex, so the vectors must be complex too");
    TRY_NARROWING(x->device,
                  multiply(preconditioner, operation, scalar, (struct operands){.alpha = 1, .x = x, .y = y}));
done:
    return status;
}

/* The vectors on the device go back to the pool, where the next call finds them. */
clspai_status clspai_preconditioner_apply(clspai_preconditioner *preconditioner, clspai_operation operation,
                                          clspai_scalar scalar, const void *x, void *y)
{
    clspai_context *context = preconditioner ? preconditioner->context : NULL;
    struct buffer *from = NULL, *to = NULL;
    const struct preconditioner *m;
    clspai_scalar working;
    size_t rows;
    clspai_status status;

    REQUIRE(context, x != NULL && y != NULL && scalar_is_valid(scalar) && (unsigned)operation <= CLSPAI_ADJOINT);
    m = preconditioner->built;
    rows = (size_t)m->order;
    working = scalar_of(scalar_is_complex(scalar),
                        scalar_is_single(m->scalar) && (scalar_is_single(scalar) || !context->device->info.has_fp64));
    TRY(buffer_upload_values(context->device, working, rows, scalar, x, &from));
    TRY(buffer_create(context->device, rows * scalar_size(working), &to));
    TRY(apply_on_device(preconditioner, operation, working, from, to));
    TRY(buffer_read_values(to, working, rows, scalar, y));
done:
    buffer_release(from);
    buffer_release(to);
    return status;
}
