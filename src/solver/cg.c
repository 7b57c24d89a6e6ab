/* Conjugate gradients: see kernels/solver/cg.cl. */
#include "solver/cycle.h"

/* q = A p is used up before z = M r is formed, so they share a vector. */
enum { P, Q, Z = Q, VECTORS };

static clspai_status allocate(struct cycle *cycle)
{
    return cycle_allocate_vectors(cycle, VECTORS);
}

static clspai_status turn(struct cycle *cycle)
{
    struct buffer **own = cycle->own;
    clspai_status status;

    TRY(cycle_precondition(cycle, cycle->r, own[Z], &cycle->other));
    TRY(CYCLE_LAUNCH(cycle, "turn", SUMS(&cycle->residual), SUMS(&cycle->other), BUFFER(own[Z]), BUFFER(own[P]),
                     CORRECTIONS(cycle)));
done:
    return status;
}

static clspai_status start(struct cycle *cycle)
{
    clspai_status status;

    TRY(buffer_zero(cycle->own[P], 0, cycle->block_bytes));
    TRY(turn(cycle));
done:
    return status;
}

static clspai_status step(struct cycle *cycle, int number)
{
    struct buffer **own = cycle->own;
    clspai_status status;

    (void)number;
    TRY(cycle_multiply(cycle, own[P], own[Q], &cycle->product, own[P]));
    TRY_SUMMING(cycle, &cycle->residual, "descend", SUMS(&cycle->product), BUFFER(own[Q]), BUFFER(cycle->r));
    TRY(turn(cycle));
done:
    return status;
}

const struct krylov krylov_cg = {"solver/cg.cl", allocate, start, step, NULL};
