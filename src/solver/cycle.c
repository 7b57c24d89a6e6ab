#include "solver/cycle.h"

#include "base/scalar.h"

#include <math.h>

/* Room for the records of struct state in any scalar type. */
enum { STATES_BYTES = 3 * 128 };

/* struct progress of the kernels, whose norms are floats in single precision. */
struct raw_progress {
    int32_t halt, steps, best, unused;
    double norms[HISTORY];
};

clspai_status cycle_create(const struct system *system, struct linop *m, enum solver solver, int most_steps, int count,
                           struct cycle *out)
{
    static const struct krylov *const methods[] = {
        [SOLVER_CG] = &krylov_cg, [SOLVER_BICGSTAB] = &krylov_bicgstab, [SOLVER_GMRES] = &krylov_gmres};
    struct device *device = system->device;
    struct cycle cycle = {
        .krylov = methods[solver], .system = system, .m = m, .most_steps = most_steps, .count = count};
    clspai_status status;

    TRY(program_find(device, cycle.krylov->file, system->given.scalar, &cycle.program, NO_DEFINES));
    TRY(buffer_create(device, STATES_BYTES, &cycle.states));
    TRY(buffer_create(device, sizeof(struct raw_progress), &cycle.progress));
    TRY(buffer_zero(cycle.progress, 0, sizeof(struct raw_progress)));
    TRY(buffer_create(device, system->vector_bytes, &cycle.r));
    for (int k = 0; k < (cycle.krylov->finish ? 1 : 2); k++)
        TRY(buffer_create(device, system->vector_bytes, &cycle.d[k]));
    TRY(cycle.krylov->allocate(&cycle));
    *out = cycle;
    cycle = (struct cycle){0};
done:
    cycle_free(&cycle);
    return status;
}

void cycle_free(struct cycle *cycle)
{
    struct buffer *common[] = {cycle->states, cycle->progress, cycle->r, cycle->d[0], cycle->d[1], cycle->shadow};

    for (int k = 0; k < COUNT(common); k++)
        buffer_release(common[k]);
    for (int k = 0; k < MOST_BUFFERS; k++)
        buffer_release(cycle->own[k]);
    sums_free(&cycle->residual);
    sums_free(&cycle->product);
    sums_free(&cycle->other);
    *cycle = (struct cycle){0};
}

clspai_status cycle_start(struct cycle *cycle, const struct start *starts)
{
    double shadow_norm = starts->seed ? sqrt(cycle->system->rows / 3.0) : 1;
    clspai_status status;

    TRY_SUMMING(cycle, &cycle->residual, "begin", INT(starts->exponent), REAL(starts->target), REAL(shadow_norm),
                INT(starts->seed), BUFFER(starts->r), BUFFER(cycle->r), BUFFER(cycle->shadow), BUFFER(cycle->d[0]));
    TRY(cycle->krylov->start(cycle));
done:
    return status;
}

clspai_status cycle_read(const struct cycle *cycle, struct progress *out)
{
    struct raw_progress raw;
    clspai_status status;

    TRY(buffer_read(cycle->progress, 0, sizeof raw, &raw));
    *out = (struct progress){.halt = (enum halt)raw.halt, .steps = raw.steps, .best = raw.best};
    scalar_convert(HISTORY, scalar_of(false, scalar_is_single(cycle->program->scalar)), raw.norms, CLSPAI_DOUBLE,
                   out->norms);
done:
    return status;
}

clspai_status cycle_correct(struct cycle *cycle, const struct start *starts, const struct progress *progress,
                            struct buffer *const *x, struct buffer *const *corrected)
{
    const struct system *system = cycle->system;
    clspai_status status;

    if (cycle->krylov->finish)
        TRY(cycle->krylov->finish(cycle, progress->steps));
    TRY(LAUNCH(cycle->program, "correct", system->items, INT(system->rows), INT(starts->exponent), BUFFER(x[0]),
               BUFFER(cycle->d[cycle->krylov->finish ? 0 : progress->best]), BUFFER(corrected[0])));
done:
    return status;
}

clspai_status cycle_allocate_vectors(struct cycle *cycle, int count)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < count && status == CLSPAI_OK; k++)
        status = buffer_create(cycle->system->device, cycle->system->vector_bytes, &cycle->own[k]);
    return status;
}

clspai_status cycle_multiply(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums,
                             const struct buffer *w)
{
    return operator_apply(cycle->system->a, (struct operands){1, x, y, .sums = sums, .w = w, .halt = cycle->progress});
}

clspai_status cycle_precondition(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums)
{
    return operator_apply(cycle->m,
                          (struct operands){1, x, y, .sums = sums, .w = sums ? x : NULL, .halt = cycle->progress});
}
