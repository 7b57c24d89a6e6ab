#include "solver/system.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "solver/findings.cl"

#include <math.h>

static clspai_status measure(const struct buffer *values, clspai_scalar scalar, int32_t length,
                             const struct buffer *weights, const struct buffer *x, struct norms *out)
{
    struct device *device = values->device;
    size_t groups = (size_t)team_count(device, length);
    struct buffer *parts = NULL;
    struct program *program;
    struct norms *norms = NULL;
    clspai_status status;

    TRY(program_find(device, "solver/system.cl", scalar, &program, NO_DEFINES));
    TRY(allocate(device->log, &norms, groups));
    TRY(buffer_create(device, 2 * groups * scalar_real_size(scalar), &parts));
    TRY(LAUNCH(program, "measure", (int64_t)groups * team_size(device), INT(length), BUFFER(values), BUFFER(weights),
               BUFFER(x), BUFFER(parts)));
    TRY(buffer_read_values(parts, scalar_of(false, scalar_is_single(scalar)), 2 * groups, CLSPAI_DOUBLE, norms));
    *out = (struct norms){0};
    for (size_t k = 0; k < groups; k++)
        *out = (struct norms){hypot(out->plain, norms[k].plain), hypot(out->scaled, norms[k].scaled)};
done:
    buffer_release(parts);
    free(norms);
    return status;
}

clspai_status system_norm(const struct buffer *values, clspai_scalar scalar, int32_t length, double *out)
{
    struct norms norms = {0};
    clspai_status status = measure(values, scalar, length, NULL, NULL, &norms);

    *out = norms.plain;
    return status;
}

clspai_status system_norms(const struct system *system, const struct buffer *weights, const struct buffer *v,
                           struct norms *out)
{
    return measure(v, system->given.scalar, system->rows, weights, NULL, out);
}

static clspai_status measure_input(const struct system *system, const struct buffer *vector,
                                   const struct buffer *weights, const char *name, struct norms *norms)
{
    bool is_single = scalar_is_single(system->given.scalar);
    clspai_status status;

    TRY(system_norms(system, weights, vector, norms));
    if (!isfinite(norms->plain))
        FAIL(system->device->log, CLSPAI_ERROR_INPUT, "%s holds NaN or infinity, or its norm is past the range of %s",
             name, is_single ? "single precision; use --precision double" : "double precision");
done:
    return status;
}

clspai_status system_measure(const struct system *system, struct rhs *rhs)
{
    struct norms b, guess;
    clspai_status status;

    TRY(measure_input(system, rhs->b, system->row_scale, "the right-hand side", &b));
    TRY(measure_input(system, rhs->guess, NULL, "the initial guess", &guess));
    rhs->b_norm = b.plain;
    rhs->scaled_norm = b.scaled;
    rhs->guess_norm = guess.plain;
done:
    return status;
}

int64_t system_row_items(const struct system *system)
{
    return system->device->serial ? team_count(system->device, system->given.a->entries / 4) : system->rows;
}

static clspai_status scale_rows(struct system *system)
{
    struct device *device = system->device;
    struct buffer *findings = NULL;
    int32_t found[ROWS_FINDINGS];
    clspai_status status;

    TRY(buffer_create(device, (size_t)system->rows * scalar_real_size(system->given.scalar), &system->row_scale));
    TRY(buffer_create(device, sizeof found, &findings));
    TRY(buffer_zero(findings, 0, sizeof found));
    TRY(LAUNCH(system->program, "scale_rows", system_row_items(system), TERMS(system, NULL), BUFFER(system->row_scale),
               BUFFER(findings)));
    TRY(buffer_read(findings, 0, sizeof found, found));
    system->spread = MAX(0, found[ROWS_LARGEST] + found[ROWS_SMALLEST] - 2 * EXPONENT_BIAS);
    system->is_balanced = !found[ROWS_UNBALANCED];
    system->has_empty_row = found[ROWS_EMPTY];
done:
    buffer_release(findings);
    return status;
}

clspai_status system_create(const struct equations *given, bool packs, struct system *out)
{
    struct device *device = given->linop ? given->linop->device : given->a->start->device;
    struct system system = {.given = *given, .device = device, .a = given->linop};
    clspai_status status;

    system.rows = system.a ? system.a->rows : given->a->rows;
    system.vector_bytes = (size_t)system.rows * scalar_size(given->scalar);
    system.items = (int64_t)team_count(device, system.rows) * team_size(device);
    TRY(program_find(device, "solver/system.cl", given->scalar, &system.program, NO_DEFINES));
    TRY(system_pack(&system, packs));
    if (given->a)
        TRY(scale_rows(&system));
    *out = system;
    system = (struct system){0};
done:
    system_free(&system);
    return status;
}

clspai_status system_pack(struct system *system, bool packs)
{
    struct linop *a;
    clspai_status status = CLSPAI_OK;

    if (system->a && (system->packs == packs || system->given.linop))
        goto done;
    TRY(spmv_create(system->given.a, packs ? PACK_EXACTLY : PACK_NOTHING, system->given.scalar, false, &a));
    operator_destroy(system->a);
    system->a = a;
    system->packs = packs;
done:
    return status;
}

void system_free(struct system *system)
{
    if (!system->given.linop)
        operator_destroy(system->a);
    buffer_release(system->row_scale);
    *system = (struct system){0};
}

clspai_status system_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                              struct buffer *r, struct norms *norms)
{
    clspai_status status;

    if (!system->given.a)
        TRY(operator_apply(system->a, (struct operands){-1, x, r, .beta = 1, .z = b}));
    else
        TRY(LAUNCH(system->program, "form_residual", system_row_items(system), TERMS(system, x), BUFFER(b), BUFFER(r)));
    TRY(measure(r, system->given.scalar, system->rows, system->row_scale, x, norms));
done:
    return status;
}
