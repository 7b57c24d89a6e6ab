/* GMRES, from one restart to the next: see kernels/solver/gmres.cl. r holds the newest vector of the basis. */
#include "base/scalar.h"
#include "solver/cycle.h"

enum { MV, BASIS, FIRST, SECOND, PARTS, ROTATIONS, TRIANGLE, G, BUFFERS };

/* One work-group projects a vector up to this long, which spares the launch that collects the shares. */
enum { LONGEST_UNSHARED = 8192, LONGEST_UNSHARED_SERIAL = 65536, MOST_SHARES = 512 };

static int count_shares(const struct cycle *cycle)
{
    const struct system *system = cycle->system;

    if (cycle->length <= (system->device->serial ? LONGEST_UNSHARED_SERIAL : LONGEST_UNSHARED))
        return 1;
    return MIN(team_count(system->device, cycle->length / BUNDLE), MOST_SHARES);
}

int gmres_restart(const struct system *system, const struct options *options)
{
    const struct device *device = system->device;
    int steps = MIN(options->max_iters, MIN(options->restart, system->rows));
    int64_t room = (int64_t)(device->info.largest_buffer / system->vector_bytes) - 1;

    if (steps <= room || room < 1 || options_given(options, OPTION_RESTART))
        return steps;
    log_notice(device->log, "GMRES restarts after %lld %s, since one buffer of %s holds no more vectors",
               COUNTED(room, "step", "steps"), device->info.name);
    return (int)room;
}

static clspai_status allocate(struct cycle *cycle)
{
    const struct system *system = cycle->system;
    struct log *log = system->device->log;
    size_t count = (size_t)cycle->most_steps + 1;
    const size_t lengths[BUFFERS] = {[MV] = (size_t)system->rows,
                                     [BASIS] = count * (size_t)system->rows,
                                     [FIRST] = count,
                                     [SECOND] = count,
                                     [PARTS] = count * (size_t)count_shares(cycle),
                                     [ROTATIONS] = 2 * count,
                                     [TRIANGLE] = count * (count + 1) / 2,
                                     [G] = count};
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < BUFFERS && status == CLSPAI_OK; k++)
        status = buffer_create(system->device, lengths[k] * (size_t)cycle->width * scalar_size(system->given.scalar),
                               &cycle->own[k]);
    if (status == CLSPAI_ERROR_MEMORY)
        return failure(log, status, "GMRES needs %zu vectors; lower --restart, or use --solver bicgstab (%s)", count,
                       log->message);
    return status;
}

/* Normalises r into the basis, after its first `count` vectors. */
static clspai_status extend(struct cycle *cycle, int count)
{
    struct buffer **own = cycle->own;

    return CYCLE_LAUNCH(cycle, "extend", INT(count), SUMS(&cycle->residual), BUFFER(cycle->r), BUFFER(own[BASIS]),
                        BUFFER(own[FIRST]), BUFFER(own[SECOND]), BUFFER(own[ROTATIONS]), BUFFER(own[TRIANGLE]),
                        BUFFER(own[G]));
}

static clspai_status start(struct cycle *cycle)
{
    return extend(cycle, 0);
}

/* h = V^H r */
static clspai_status project(struct cycle *cycle, int count, struct buffer *h)
{
    const struct device *device = cycle->system->device;
    int shares = count_shares(cycle);
    struct buffer *parts = shares > 1 ? cycle->own[PARTS] : h;
    clspai_status status;

    TRY(LAUNCH(cycle->program, "project",
               team_items(device, (int64_t)((count + BUNDLE - 1) / BUNDLE) * shares, cycle->width),
               INT(cycle->system->rows), BUFFER(cycle->progress), INT(count), INT(shares), BUFFER(cycle->own[BASIS]),
               BUFFER(cycle->r), BUFFER(parts)));
    if (shares > 1)
        TRY(LAUNCH(cycle->program, "collect", team_items(device, count, cycle->width), BUFFER(cycle->progress),
                   INT(shares), BUFFER(parts), BUFFER(h)));
done:
    return status;
}

/* r -= V h, with no sums */
static clspai_status subtract(struct cycle *cycle, int count, const struct buffer *h, bool is_end)
{
    return CYCLE_LAUNCH(cycle, "subtract", INT(is_end), INT(count), BUFFER(cycle->own[BASIS]), BUFFER(h),
                        BUFFER(cycle->r), BUFFER(NULL));
}

static clspai_status step(struct cycle *cycle, int number)
{
    struct buffer **own = cycle->own;
    clspai_status status;

    TRY(cycle_precondition(cycle, cycle->r, own[MV], NULL));
    TRY(cycle_multiply(cycle, own[MV], cycle->r, NULL, NULL));
    TRY(project(cycle, number, own[FIRST]));
    TRY(subtract(cycle, number, own[FIRST], false));
    TRY(project(cycle, number, own[SECOND]));
    TRY_SUMMING(cycle, &cycle->residual, "subtract", INT(false), INT(number), BUFFER(own[BASIS]), BUFFER(own[SECOND]),
                BUFFER(cycle->r));
    TRY(extend(cycle, number));
done:
    return status;
}

/* d = M V R^-1 g */
static clspai_status finish(struct cycle *cycle, int steps)
{
    struct buffer **own = cycle->own;
    clspai_status status;

    TRY(LAUNCH(cycle->program, "substitute", team_items(cycle->system->device, 1, cycle->width),
               BUFFER(cycle->progress), INT(steps), BUFFER(own[TRIANGLE]), BUFFER(own[G]), BUFFER(own[FIRST])));
    TRY(buffer_zero(cycle->r, 0, cycle->block_bytes));
    TRY(subtract(cycle, steps, own[FIRST], true));
    TRY(operator_apply(cycle->m,
                       (struct operands){.alpha = 1, .x = cycle->r, .y = cycle->d[0], .columns = cycle->width}));
done:
    return status;
}

const struct krylov krylov_gmres = {"solver/gmres.cl", allocate, start, step, finish};
