#include "multilevel/spectrum.h"

#include "base/scalar.h"
#include "linalg/spmv.h"

enum { STEPS = 5 };

struct search {
    struct linop *a, *m;
    struct buffer *x, *y;
    struct sums before, after;
};

/* x = (M A - shift) x, with its norm in `sums`. */
static clspai_status step(struct search *search, double shift, struct sums *sums)
{
    struct buffer *x = search->x, *y = search->y;
    clspai_status status;

    if (search->m) {
        TRY(operator_apply(search->a, (struct operands){.alpha = 1, .x = x, .y = y}));
        TRY(operator_apply(search->m, (struct operands){1, y, x, -shift, x, .sums = sums}));
    } else {
        TRY(operator_apply(search->a, (struct operands){1, x, y, -shift, x, .sums = sums}));
        search->x = y;
        search->y = x;
    }
done:
    return status;
}

/* A power iteration takes many steps to find a few large eigenvalues among millions. Shifts at the roots of a Chebyshev
 * polynomial raise whatever lies beyond the undamped range as fast as can be done, and the rest need not be known. */
static clspai_status filter(struct search *search)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < STEPS && status == CLSPAI_OK; k++)
        status = step(search, SPECTRUM_UNDAMPED / 2 * (1 + cos(acos(-1) * (k + 0.5) / STEPS)),
                      k == STEPS - 1 ? &search->before : NULL);
    return status;
}

/* For definite matrices the Rayleigh quotient in A's inner product, which no scaling of A disturbs. */
static clspai_status measure(struct search *search, bool is_definite, double *out)
{
    struct buffer *x = search->x, *y = search->y;
    double dot[2], square[2];
    clspai_status status;

    if (is_definite) {
        TRY(operator_apply(search->a, (struct operands){1, x, y, .sums = &search->before, .w = x}));
        TRY(operator_apply(search->m, (struct operands){1, y, x, .sums = &search->after, .w = y}));
    } else {
        TRY(step(search, 0, &search->after));
    }
    TRY(sums_read(&search->before, search->a->vectors, &dot[0], &square[0]));
    TRY(sums_read(&search->after, search->a->vectors, &dot[1], &square[1]));
    *out = is_definite ? dot[1] / dot[0] : sqrt(square[1] / square[0]);
done:
    return status;
}

clspai_status spectrum_bound(const struct device_csr *a, struct linop *m, clspai_scalar scalar, bool is_definite,
                             double *out)
{
    struct device *device = a->start->device;
    struct search search = {.m = m};
    struct program *program;
    double largest;
    clspai_status status;

    TRY(program_find(device, "multilevel/level.cl", scalar, &program, NO_DEFINES));
    TRY(spmv_create(a, PACK_NOTHING, scalar, false, &search.a));
    TRY(buffer_create(device, (size_t)a->rows * scalar_size(scalar), &search.x));
    TRY(buffer_create(device, (size_t)a->rows * scalar_size(scalar), &search.y));
    TRY(LAUNCH(program, "draw_vector", a->rows, INT(a->rows), INT(is_definite), MATRIX(a),
               INT(scalar_is_single(a->scalar)), BUFFER(search.x)));
    TRY(filter(&search));
    TRY(measure(&search, is_definite, &largest));
    *out = isfinite(largest) ? fmax(largest, SPECTRUM_UNDAMPED) : SPECTRUM_UNDAMPED;
done:
    operator_destroy(search.a);
    buffer_release(search.x);
    buffer_release(search.y);
    sums_free(&search.before);
    sums_free(&search.after);
    return status;
}
