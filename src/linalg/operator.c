#include "linalg/operator.h"

#include "base/memory.h"
#include "base/scalar.h"

clspai_status operator_apply(struct linop *linop, struct operands operands)
{
    operands.alpha *= linop->factor;
    operands.columns = MAX(operands.columns, 1);
    return linop->apply(linop, &operands);
}

clspai_status operator_apply_part(const struct operands *whole, struct linop *part, struct operands operands)
{
    operands.halt = whole->halt;
    operands.columns = whole->columns;
    return operator_apply(part, operands);
}

clspai_status operator_ensure(const struct operands *whole, const struct linop *part, struct buffer **vector)
{
    return buffer_ensure(part->device, (size_t)part->rows * (size_t)whole->columns * scalar_size(part->vectors),
                         vector);
}

void operator_destroy(struct linop *linop)
{
    if (linop)
        linop->release(linop);
    free(linop);
}

struct composition {
    struct linop linop;
    struct linop *left, *right;
    struct buffer *between;
};

static clspai_status apply_composition(struct linop *self, const struct operands *operands)
{
    struct composition *both = (struct composition *)self;
    struct operands first = {.alpha = 1, .x = operands->x}, second = *operands;
    clspai_status status;

    /* x^H G^H G x = ||G x||^2, which is never negative and needs no second read of x. */
    if (self->is_hermitian && operands->w == operands->x && operands->alpha == 1 && !operands->z) {
        first.sums = operands->sums;
        second.sums = NULL;
        second.w = NULL;
    }
    TRY(operator_ensure(operands, both->right, &both->between));
    first.y = second.x = both->between;
    TRY(operator_apply_part(operands, both->right, first));
    TRY(operator_apply(both->left, second));
done:
    return status;
}

static void release_composition(struct linop *self)
{
    struct composition *both = (struct composition *)self;

    operator_destroy(both->left);
    operator_destroy(both->right);
    buffer_release(both->between);
}

clspai_status operator_compose(struct linop **left, struct linop **right, bool is_gram, struct linop **out)
{
    struct composition both = {**left, *left, *right, NULL}, *made;
    size_t between = (size_t)both.right->rows * scalar_size(both.linop.vectors);
    clspai_status status;

    *left = *right = NULL;
    both.linop.apply = apply_composition;
    both.linop.release = release_composition;
    both.linop.cols = both.right->cols;
    both.linop.bytes += both.right->bytes + between;
    both.linop.factor = 1;
    both.linop.is_hermitian = is_gram;
    both.linop.is_rounded |= both.right->is_rounded;
    TRY(buffer_create(both.linop.device, between, &both.between));
    TRY(allocate(both.linop.device->log, &made, 1));
    *made = both;
    *out = &made->linop;
    both = (struct composition){0};
done:
    release_composition(&both.linop);
    return status;
}
