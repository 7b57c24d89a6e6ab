#include "multilevel/block_triangle.h"

#include "base/memory.h"

struct diagonal_block {
    struct linop *select, *inverse, *place;
    struct buffer *b, *x; /* each made on first use */
};

/* Block substitution: the constraints first, or for the transpose the leading block. */
struct block_triangle {
    struct linop linop;
    struct diagonal_block blocks[BLOCKS];
    struct linop *coupling; /* from the first to the second */
};

static clspai_status apply(struct linop *self, const struct operands *operands)
{
    struct block_triangle *triangle = (struct block_triangle *)self;
    struct diagonal_block *first = &triangle->blocks[0], *second = &triangle->blocks[1];
    struct operands last = *operands;
    clspai_status status;

    for (struct diagonal_block *block = first; block <= second; block++) {
        TRY(operator_ensure(operands, block->inverse, &block->b));
        TRY(operator_ensure(operands, block->inverse, &block->x));
        TRY(operator_apply_part(operands, block->select, (struct operands){.alpha = 1, operands->x, block->b}));
        if (block == second)
            TRY(operator_apply_part(operands, triangle->coupling,
                                    (struct operands){.alpha = -1, first->x, block->b, 1, block->b}));
        TRY(operator_apply_part(operands, block->inverse, (struct operands){.alpha = 1, block->b, block->x}));
    }
    TRY(operator_apply_part(
        operands, first->place,
        (struct operands){.alpha = operands->alpha, first->x, operands->y, operands->beta, operands->z}));
    last.x = second->x;
    last.beta = 1;
    last.z = operands->y;
    TRY(operator_apply(second->place, last));
done:
    return status;
}

static void release(struct linop *self)
{
    struct block_triangle *triangle = (struct block_triangle *)self;

    operator_destroy(triangle->coupling);
    for (struct diagonal_block *block = triangle->blocks; block < triangle->blocks + BLOCKS; block++) {
        operator_destroy(block->select);
        operator_destroy(block->inverse);
        operator_destroy(block->place);
        buffer_release(block->b);
        buffer_release(block->x);
    }
}

clspai_status block_triangle_create(const struct schur *schur, struct application use, struct linop **out)
{
    const struct preconditioner *base = &schur->base;
    struct block_triangle *triangle = NULL;
    clspai_status status;

    use.packing = PACK_NOTHING;
    TRY(allocate(base->device->log, &triangle, 1));
    triangle->linop =
        (struct linop){apply, release, base->device, base->order, base->order, use.vectors, base->bytes, .factor = 1};
    TRY(spmv_create_for(&schur->coupling, use.operation, use.vectors, &triangle->coupling));
    for (int k = 0; k < BLOCKS; k++) {
        struct diagonal_block *block = &triangle->blocks[use.operation == CLSPAI_PLAIN ? !k : k];

        TRY(spmv_create(&schur->select[k], PACK_NOTHING, use.vectors, false, &block->select));
        TRY(schur->inverses[k]->kind->make_operator(schur->inverses[k], use, &block->inverse));
        TRY(spmv_create(&schur->place[k], PACK_NOTHING, use.vectors, false, &block->place));
        triangle->linop.is_rounded |= block->inverse->is_rounded;
    }
    *out = &triangle->linop;
    triangle = NULL;
done:
    operator_destroy((struct linop *)triangle);
    return status;
}
