#include "inverse/apply.h"

#include "base/scalar.h"

clspai_status apply_create(struct preconditioner *preconditioner, clspai_operation operation, enum packing packing,
                           clspai_scalar vectors, struct apply *out)
{
    const struct device_csr *last = &preconditioner->m;
    struct apply apply = {0};
    clspai_status status;

    if (preconditioner->is_factor || operation != CLSPAI_PLAIN)
        TRY(preconditioner_transposed(preconditioner, &last));
    TRY(spmv_create(last, packing, vectors, &apply.last));
    apply.last.conjugates = operation == CLSPAI_ADJOINT;
    if (preconditioner->is_factor) {
        TRY(spmv_create(&preconditioner->m, packing, vectors, &apply.factor));
        TRY(buffer_create(preconditioner->device, (size_t)last->rows * scalar_size(vectors), &apply.between));
        /* M is its own adjoint, and its transpose is G^T conj(G). */
        apply.factor.conjugates = operation == CLSPAI_TRANSPOSE;
        apply.last.conjugates = operation != CLSPAI_TRANSPOSE;
        apply.last.factor = preconditioner->is_negative ? -1 : 1;
    }
    *out = apply;
    apply = (struct apply){0};
done:
    apply_free(&apply);
    return status;
}

clspai_status apply_run(const struct apply *apply, struct operands operands)
{
    clspai_status status;

    if (apply->between) {
        TRY(spmv_run(&apply->factor,
                     (struct operands){operands.x, apply->between, operands.sums, NULL, operands.halt}));
        operands.x = apply->between;
        operands.sums = NULL;
    }
    operands.w = operands.sums ? operands.x : NULL;
    TRY(spmv_run(&apply->last, operands));
done:
    return status;
}

bool apply_suits(const struct apply *apply, clspai_scalar vectors)
{
    const struct program *program = apply->last.program;

    return program && program->scalar == vectors && program->group == program->device->group;
}

void apply_free(struct apply *apply)
{
    spmv_free(&apply->factor);
    spmv_free(&apply->last);
    buffer_release(apply->between);
    *apply = (struct apply){0};
}
