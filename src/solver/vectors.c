#include "solver/vectors.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "solver/findings.cl"
#include "solver/residual.h"

#include <math.h>

clspai_status vectors_program(const struct system *system, struct program **out)
{
    return program_find(system->device, "solver/refine.cl", system->given.scalar, out, NO_DEFINES);
}

clspai_status vectors_combine(const struct system *system, struct combination terms, struct buffer **y)
{
    struct buffer *sum = NULL, *old = *y;
    clspai_status status;

    TRY(buffer_create(system->device, system->vector_bytes, &sum));
    TRY_WALK(system, "combine", BUFFER(terms.x), REAL(terms.alpha), BUFFER(terms.weights), INT(terms.divides ? -1 : 1),
             BUFFER(terms.d), BUFFER(sum));
    *y = sum;
    sum = old;
done:
    buffer_release(sum);
    return status;
}

clspai_status vectors_norm(const struct system *system, const struct buffer *weights, const struct buffer *v,
                           double *out)
{
    struct norms norms = {0};
    clspai_status status = system_norms(system, weights, v, &norms);

    *out = norms.scaled;
    return status;
}

clspai_status vectors_solve_held(const struct system *system, const struct buffer *weights, const struct buffer *b,
                                 struct buffer **x)
{
    struct buffer *solved = NULL, *old = *x;
    struct program *program;
    clspai_status status;

    TRY(vectors_program(system, &program));
    TRY(buffer_create(system->device, system->vector_bytes, &solved));
    TRY(LAUNCH(program, "solve_held", system->rows, TERMS(system, old), BUFFER(weights), BUFFER(b), BUFFER(solved)));
    *x = solved;
    solved = old;
done:
    buffer_release(solved);
    return status;
}

static clspai_status take_hosts_residual(const struct system *system, const struct original *original, struct buffer *x,
                                         struct inspection *inspection)
{
    size_t rows = (size_t)system->rows;
    clspai_scalar wide = scalar_of(scalar_is_complex(original->scalar), false);
    double *r = NULL;
    char *copy = NULL;
    clspai_status status;

    TRY(allocate(system->device->log, &copy, rows * scalar_size(original->scalar)));
    TRY(allocate(system->device->log, &r, rows * scalar_size(wide) / sizeof *r));
    TRY(buffer_read_values(x, system->given.scalar, rows, original->scalar, copy));
    residual_on_host(original->a, original->scalar, original->b, copy, r);
    TRY(buffer_write_values(inspection->r, system->given.scalar, rows, wide, r));
done:
    free(copy);
    free(r);
    return status;
}

static clspai_status compare_rows(const struct system *system, const struct buffer *margin, double large,
                                  struct inspection *inspection)
{
    struct device *device = system->device;
    size_t count = FIGURES * (size_t)team_count(device, system->rows);
    clspai_scalar real = scalar_of(false, scalar_is_single(system->given.scalar));
    double least = large == 0 ? 1 : real == CLSPAI_FLOAT ? 1e-5 : 1e-11;
    struct buffer *parts = NULL;
    double *figures = NULL;
    clspai_status status;

    TRY(allocate(device->log, &figures, count));
    TRY(buffer_create(device, count * scalar_size(real), &parts));
    TRY_WALK(system, "compare_rows", REAL(least), REAL(large), REAL(inspection->sizes.scaled / sqrt(system->rows)),
             BUFFER(inspection->r), BUFFER(inspection->size), BUFFER(margin), BUFFER(system->row_scale), BUFFER(parts));
    TRY(buffer_read_values(parts, real, count, CLSPAI_DOUBLE, figures));
    for (size_t k = FIGURES; k < count; k++)
        figures[k % FIGURES] = k % FIGURES == FIGURE_LARGE_ROWS ? figures[k % FIGURES] + figures[k]
                                                                : fmax(figures[k % FIGURES], figures[k]);
    inspection->large_rows = figures[FIGURE_LARGE_ROWS];
    inspection->level = figures[FIGURE_LEVEL];
    inspection->excess = figures[FIGURE_EXCESS];
    inspection->relative_bound = figures[FIGURE_RELATIVE];
    inspection->absolute_bound = figures[FIGURE_ABSOLUTE];
done:
    buffer_release(parts);
    free(figures);
    return status;
}

clspai_status vectors_inspect(const struct system *system, const struct rhs *rhs, struct buffer *x, double large,
                              struct inspection *inspection)
{
    bool is_known = x == rhs->guess && rhs->r && rhs->details.r;
    struct details own = {0};
    const struct details *details = is_known ? &rhs->details : &own;
    clspai_status status;

    inspection_free(inspection);
    inspection->residual = rhs->r_norms;
    if (!is_known)
        TRY(system_inspect(system, rhs->b, x, &own, &inspection->residual));
    inspection->r = buffer_retain(details->r);
    inspection->size = buffer_retain(details->size);
    inspection->sizes = details->sizes;
    if (rhs->original.a) {
        TRY(take_hosts_residual(system, &rhs->original, x, inspection));
        TRY(system_norms(system, system->row_scale, inspection->r, &inspection->residual));
    }
    TRY(compare_rows(system, details->margin, large, inspection));
done:
    details_free(&own);
    return status;
}

void inspection_free(struct inspection *inspection)
{
    buffer_release(inspection->r);
    buffer_release(inspection->size);
    *inspection = (struct inspection){0};
}
