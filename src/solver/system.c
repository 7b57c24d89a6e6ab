#include "solver/system.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>

clspai_status system_norm(const struct buffer *values, clspai_scalar scalar, int32_t length, double *out)
{
    struct device *device = values->device;
    int groups = team_count(device, length);
    struct buffer *parts = NULL;
    struct program *program;
    double *norms = NULL;
    clspai_status status;

    TRY(program_find(device, "solver/system.cl", scalar, &program, NO_DEFINES));
    TRY(allocate(device->log, &norms, groups));
    TRY(buffer_create(device, (size_t)groups * scalar_real_size(scalar), &parts));
    TRY(LAUNCH(program, "measure", (int64_t)groups * team_size(device), INT(length), BUFFER(values), BUFFER(parts)));
    TRY(buffer_read_values(parts, scalar_of(false, scalar_is_single(scalar)), (size_t)groups, CLSPAI_DOUBLE, norms));
    *out = 0;
    for (int k = 0; k < groups; k++)
        *out = hypot(*out, norms[k]);
done:
    buffer_release(parts);
    free(norms);
    return status;
}

static clspai_status measure_input(const struct system *system, const struct buffer *vector, const char *name,
                                   double *norm)
{
    bool is_single = scalar_is_single(system->given.scalar);
    clspai_status status;

    TRY(system_norm(vector, system->given.scalar, system->rows, norm));
    if (!isfinite(*norm))
        FAIL(system->device->log, CLSPAI_ERROR_INPUT, "%s holds NaN or infinity, or its norm is past the range of %s",
             name, is_single ? "single precision; use --precision double" : "double precision");
done:
    return status;
}

clspai_status system_measure(const struct system *system, struct rhs *rhs)
{
    clspai_status status;

    TRY(measure_input(system, rhs->b, "the right-hand side", &rhs->b_norm));
    TRY(measure_input(system, rhs->guess, "the initial guess", &rhs->guess_norm));
done:
    return status;
}

clspai_status system_create(const struct equations *given, bool packs, struct system *out)
{
    struct device *device = given->linop ? given->linop->device : given->a->start->device;
    struct system system = {.given = *given, .device = device, .a = given->linop, .packs = packs};
    clspai_status status;

    system.rows = system.a ? system.a->rows : given->a->rows;
    system.vector_bytes = (size_t)system.rows * scalar_size(given->scalar);
    system.items = (int64_t)team_count(device, system.rows) * team_size(device);
    TRY(program_find(device, "solver/system.cl", given->scalar, &system.program, NO_DEFINES));
    if (!system.a)
        TRY(spmv_create(given->a, packs ? PACK_EXACTLY : PACK_NOTHING, given->scalar, false, &system.a));
    *out = system;
done:
    return status;
}

void system_free(struct system *system)
{
    if (!system->given.linop)
        operator_destroy(system->a);
    *system = (struct system){0};
}

clspai_status system_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                              struct buffer *r, double *norm)
{
    const struct device_csr *a = system->given.a;
    clspai_status status;

    if (!a)
        TRY(operator_apply(system->a, (struct operands){-1, x, r, .beta = 1, .z = b}));
    else
        TRY(LAUNCH(system->program, "form_residual",
                   system->device->serial ? team_count(system->device, a->entries / 4) : a->rows, INT(a->rows),
                   MATRIX(a), INT(scalar_is_complex(a->scalar)), BUFFER(x), BUFFER(b), BUFFER(r)));
    TRY(system_norm(r, system->given.scalar, system->rows, norm));
done:
    return status;
}
