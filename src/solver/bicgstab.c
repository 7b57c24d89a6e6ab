/* BiCGSTAB: see kernels/solver/bicgstab.cl. */
#include "solver/cycle.h"

enum { P, MP, V, MS, T, VECTORS };

static clspai_status allocate(struct cycle *cycle)
{
    clspai_status status;

    TRY(cycle_allocate_vectors(cycle, VECTORS));
    TRY(buffer_create(cycle->system->device, cycle->block_bytes, &cycle->shadow));
done:
    return status;
}

static clspai_status turn(struct cycle *cycle)
{
    return CYCLE_LAUNCH(cycle, "turn", SUMS(&cycle->residual), BUFFER(cycle->r), BUFFER(cycle->own[V]),
                        BUFFER(cycle->own[P]));
}

static clspai_status start(struct cycle *cycle)
{
    clspai_status status;

    TRY(buffer_zero(cycle->own[P], 0, cycle->block_bytes));
    TRY(buffer_zero(cycle->own[V], 0, cycle->block_bytes));
    TRY(turn(cycle));
done:
    return status;
}

static clspai_status step(struct cycle *cycle, int number)
{
    struct buffer **own = cycle->own, *s = cycle->r;
    clspai_status status;

    (void)number;
    TRY(cycle_precondition(cycle, own[P], own[MP], NULL));
    TRY(cycle_multiply(cycle, own[MP], own[V], &cycle->product, cycle->shadow));
    TRY_SUMMING(cycle, &cycle->other, "descend", SUMS(&cycle->product), BUFFER(own[V]), BUFFER(cycle->r));
    TRY(cycle_precondition(cycle, s, own[MS], NULL));
    TRY(cycle_multiply(cycle, own[MS], own[T], &cycle->product, s));
    TRY_SUMMING(cycle, &cycle->residual, "stabilise", SUMS(&cycle->other), SUMS(&cycle->product), BUFFER(own[MP]),
                BUFFER(own[MS]), BUFFER(own[T]), BUFFER(cycle->shadow), BUFFER(s), CORRECTIONS(cycle));
    TRY(turn(cycle));
done:
    return status;
}

const struct krylov krylov_bicgstab = {"solver/bicgstab.cl", allocate, start, step, NULL};
