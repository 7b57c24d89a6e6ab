#include "solver/cycle.h"

#include "base/scalar.h"

#include <math.h>

/* Room for the records of struct state in any scalar type. */
enum { STATES_BYTES = 3 * 128 };

/* struct progress of the kernels. Its reals are floats in single precision: the targets, then each column's norms. */
struct raw_progress {
    int32_t halt, halted;
    struct track tracks[MOST_COLUMNS];
    double reals[MOST_COLUMNS + MOST_COLUMNS * HISTORY];
};

/* As arguments of LAUNCH, to match VECTORS in the kernels. */
#define VECTORS(v)                                                                                                     \
    BUFFER((v)[0]), BUFFER((v)[1]), BUFFER((v)[2]), BUFFER((v)[3]), BUFFER((v)[4]), BUFFER((v)[5]), BUFFER((v)[6]),    \
        BUFFER((v)[7])

static clspai_scalar real_of(const struct cycle *cycle)
{
    return scalar_of(false, scalar_is_single(cycle->system->given.scalar));
}

static size_t progress_bytes(const struct cycle *cycle)
{
    return offsetof(struct raw_progress, reals) +
           (MOST_COLUMNS + (size_t)cycle->width * HISTORY) * scalar_size(real_of(cycle));
}

/* A work-group must span a row of the block, and the kernels count its places in 32 bits. */
int cycle_widest(const struct system *system)
{
    int widest = system->device->serial ? MOST_COLUMNS : MIN(MOST_COLUMNS, system->device->group);

    while ((int64_t)system->rows * widest > INT32_MAX)
        widest /= 2;
    return widest;
}

clspai_status cycle_create(const struct system *system, struct linop *m, enum solver solver, int most_steps, int count,
                           struct cycle *out)
{
    static const struct krylov *const methods[] = {
        [SOLVER_CG] = &krylov_cg, [SOLVER_BICGSTAB] = &krylov_bicgstab, [SOLVER_GMRES] = &krylov_gmres};
    struct device *device = system->device;
    struct cycle cycle = {
        .krylov = methods[solver], .system = system, .m = m, .most_steps = most_steps, .count = count};
    clspai_status status;

    cycle.width = 1 << ilogb(2 * count - 1);
    cycle.length = (int64_t)system->rows * (device->serial ? 1 : cycle.width);
    cycle.groups = team_count(device, cycle.length);
    cycle.block_bytes = system->vector_bytes * (size_t)cycle.width;
    TRY(program_find(device, cycle.krylov->file, system->given.scalar, &cycle.program, COLUMNS_DEFINE(cycle.width)));
    TRY(buffer_create(device, STATES_BYTES * (size_t)cycle.width, &cycle.states));
    TRY(buffer_create(device, progress_bytes(&cycle), &cycle.progress));
    TRY(buffer_create(device, cycle.block_bytes, &cycle.r));
    for (int k = 0; k < (cycle.krylov->finish ? 1 : 2); k++)
        TRY(buffer_create(device, cycle.block_bytes, &cycle.d[k]));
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
    const struct buffer *sources[MOST_COLUMNS] = {0};
    double targets[MOST_COLUMNS] = {0};
    struct raw_progress raw = {0};
    clspai_status status;

    for (int c = 0; c < cycle->count; c++) {
        sources[c] = starts[c].r;
        targets[c] = starts[c].target;
        raw.tracks[c] = (struct track){.exponent = starts[c].exponent, .seed = starts[c].seed};
    }
    scalar_convert(MOST_COLUMNS, CLSPAI_DOUBLE, targets, real_of(cycle), raw.reals);
    TRY(buffer_write(cycle->progress, 0, progress_bytes(cycle), &raw));
    TRY_SUMMING(cycle, &cycle->residual, "begin", VECTORS(sources), BUFFER(cycle->r), BUFFER(cycle->shadow),
                BUFFER(cycle->d[0]));
    TRY(cycle->krylov->start(cycle));
done:
    return status;
}

clspai_status cycle_read(const struct cycle *cycle, struct progress *out)
{
    struct raw_progress raw;
    clspai_status status;

    TRY(buffer_read(cycle->progress, 0, progress_bytes(cycle), &raw));
    for (int c = 0; c < cycle->count; c++) {
        const char *norms =
            (const char *)raw.reals + (MOST_COLUMNS + (size_t)c * HISTORY) * scalar_size(real_of(cycle));

        out[c].halt = (enum halt)raw.tracks[c].halt;
        out[c].steps = raw.tracks[c].steps;
        scalar_convert(HISTORY, real_of(cycle), norms, CLSPAI_DOUBLE, out[c].norms);
    }
done:
    return status;
}

clspai_status cycle_correct(struct cycle *cycle, const struct progress *progress, struct buffer *const *x,
                            struct buffer *const *corrected)
{
    const struct buffer *from[MOST_COLUMNS] = {0}, *to[MOST_COLUMNS] = {0};
    int steps = 0;
    clspai_status status;

    for (int c = 0; c < cycle->count; c++) {
        from[c] = x[c];
        to[c] = corrected[c];
        steps = MAX(steps, progress[c].steps);
    }
    if (cycle->krylov->finish)
        TRY(cycle->krylov->finish(cycle, steps));
    TRY(CYCLE_LAUNCH(cycle, "correct", VECTORS(from), VECTORS(to), CORRECTIONS(cycle)));
done:
    return status;
}

clspai_status cycle_allocate_vectors(struct cycle *cycle, int count)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < count && status == CLSPAI_OK; k++)
        status = buffer_create(cycle->system->device, cycle->block_bytes, &cycle->own[k]);
    return status;
}

clspai_status cycle_multiply(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums,
                             const struct buffer *w)
{
    return operator_apply(cycle->system->a, (struct operands){1, x, y, .sums = sums, .w = w, .halt = cycle->progress,
                                                              .columns = cycle->width});
}

clspai_status cycle_precondition(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums)
{
    return operator_apply(cycle->m, (struct operands){1, x, y, .sums = sums, .w = sums ? x : NULL,
                                                      .halt = cycle->progress, .columns = cycle->width});
}
