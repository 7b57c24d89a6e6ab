#include "solver/system.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "solver/findings.cl"

#include <float.h>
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

/* Whether no square has overflowed, and those that have underflowed do not count. */
static bool is_in_range(const struct system *system, double squares)
{
    double least = scalar_is_single(system->given.scalar) ? FLT_MIN / FLT_EPSILON : DBL_MIN / DBL_EPSILON;

    return isfinite(squares) && squares > least * system->rows;
}

/* Forms r, and any details. norms[0] of r, norms[1] of b and norms[2] of the sizes come from plain sums of squares, and
 * are NaN where those left the range. */
static clspai_status form_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                                   struct buffer *r, struct details *details, struct norms norms[3])
{
    enum { FEW = 32, SQUARES = 6 };
    struct device *device = system->device;
    int64_t groups = (system_row_items(system) - 1) / team_size(device) + 1, count = MIN(groups, FEW);
    size_t part_bytes = SQUARES * scalar_size(system->given.scalar);
    struct buffer *many = NULL, *few = NULL;
    double parts[FEW][SQUARES], sums[SQUARES] = {0};
    clspai_status status;

    TRY(buffer_create(device, (size_t)groups * part_bytes, &many));
    if (details) {
        TRY(buffer_create(device, system->vector_bytes, &details->r));
        TRY(buffer_create(device, system->vector_bytes, &details->size));
        TRY(buffer_create(device, 2 * (size_t)system->rows * scalar_real_size(system->given.scalar), &details->margin));
        TRY(LAUNCH(system->program, "inspect_rows", system_row_items(system), TERMS(system, x), BUFFER(b), BUFFER(r),
                   BUFFER(system->row_scale), BUFFER(many), BUFFER(details->r), BUFFER(details->size),
                   BUFFER(details->margin)));
    } else {
        TRY(LAUNCH(system->program, "form_residual", system_row_items(system), TERMS(system, x), BUFFER(b), BUFFER(r),
                   BUFFER(system->row_scale), BUFFER(many)));
    }
    if (groups > FEW) {
        TRY(buffer_create(device, FEW * part_bytes, &few));
        TRY(LAUNCH(system->program, "fold_squares", FEW * team_size(device), INT(groups), BUFFER(many), BUFFER(few)));
    }
    TRY(buffer_read_values(few ? few : many, system->given.scalar, (size_t)count * SQUARES, CLSPAI_DOUBLE, parts));
    for (int k = 0; k < count * SQUARES; k++)
        sums[k % SQUARES] += parts[k / SQUARES][k % SQUARES];
    for (int k = 0; k < SQUARES / 2; k++) {
        double plain = sums[2 * k], scaled = sums[2 * k + 1];

        norms[k] = is_in_range(system, plain) && is_in_range(system, scaled) ? (struct norms){sqrt(plain), sqrt(scaled)}
                                                                             : (struct norms){NAN, NAN};
    }
done:
    buffer_release(many);
    buffer_release(few);
    return status;
}

/* As system_residual. *b_norms are NaN unless they came with no more work. */
static clspai_status take_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                                   struct buffer *r, struct details *details, struct norms *norms,
                                   struct norms *b_norms)
{
    struct norms found[3] = {{NAN, NAN}, {NAN, NAN}, {NAN, NAN}};
    clspai_status status;

    TRY(system->given.a ? form_residual(system, b, x, r, details, found)
                        : operator_apply(system->a, (struct operands){-1, x, r, .beta = 1, .z = b}));
    *norms = found[0];
    *b_norms = found[1];
    if (isnan(norms->plain))
        TRY(measure(r, system->given.scalar, system->rows, system->row_scale, x, norms));
    if (details)
        details->sizes = found[2];
    if (details && isnan(details->sizes.plain))
        TRY(system_norms(system, system->row_scale, details->size, &details->sizes));
done:
    return status;
}

clspai_status system_residual(const struct system *system, const struct buffer *b, const struct buffer *x,
                              struct buffer *r, struct norms *norms)
{
    return take_residual(system, b, x, r, NULL, norms, &(struct norms){0});
}

clspai_status system_inspect(const struct system *system, const struct buffer *b, const struct buffer *x,
                             struct details *details, struct norms *norms)
{
    struct buffer *cautious = NULL;
    clspai_status status;

    TRY(buffer_create(system->device, system->vector_bytes, &cautious));
    TRY(take_residual(system, b, x, cautious, details, norms, &(struct norms){0}));
done:
    buffer_release(cautious);
    return status;
}

void details_free(struct details *details)
{
    buffer_release(details->r);
    buffer_release(details->size);
    buffer_release(details->margin);
    *details = (struct details){0};
}

/* Without `forms_residual`, or where the pass over A did not give them, b's norms take a pass of their own. */
static clspai_status measure_rhs(const struct system *system, bool forms_residual, struct details *details,
                                 struct rhs *rhs)
{
    struct norms b = {NAN, NAN}, guess;
    clspai_status status;

    TRY(measure_input(system, rhs->guess, NULL, "the initial guess", &guess));
    if (forms_residual && guess.plain > 0) {
        TRY(buffer_create(system->device, system->vector_bytes, &rhs->r));
        TRY(take_residual(system, rhs->b, rhs->guess, rhs->r, details, &rhs->r_norms, &b));
    }
    if (isnan(b.plain))
        TRY(measure_input(system, rhs->b, system->row_scale, "the right-hand side", &b));
    rhs->b_norm = b.plain;
    rhs->scaled_norm = b.scaled;
    rhs->guess_norm = guess.plain;
done:
    return status;
}

clspai_status system_measure(const struct system *system, struct rhs *rhs)
{
    return measure_rhs(system, false, NULL, rhs);
}

clspai_status system_measure_guess(const struct system *system, bool inspects, struct rhs *rhs)
{
    return measure_rhs(system, true, inspects ? &rhs->details : NULL, rhs);
}
