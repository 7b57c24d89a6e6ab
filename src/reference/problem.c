#include "reference/problem.h"

#include "base/memory.h"
#include "reference/hermitian.h"
#include "reference/reference.h"

#include <float.h>
#include <math.h>

static struct limits limits_of(enum precision precision)
{
    bool single = precision == PRECISION_SINGLE;
    double coarser = single ? FLT_EPSILON / DBL_EPSILON : 1;

    return (struct limits){.roundoff = coarser * DBL_EPSILON / 2,
                           .floor = single ? 1e-3 : 1e-8,
                           .per_growth = 1e-12 * coarser,
                           .per_condition = 1e-14 * coarser,
                           .rank = 1e11 / coarser,
                           .dependent = single ? 1e-4 : 1e-11,
                           .isai_condition = single ? 1e5 : 1e12};
}

bool reference_is_negative(const struct csr *a)
{
    double first = 0;

    for (int32_t i = 0; i < MIN(a->rows, a->cols); i++) {
        if (!row_is_held(a, i))
            return creal(csr_at(a, i, i)) < 0;
        first = first != 0 ? first : creal(csr_at(a, i, i));
    }
    return first < 0;
}

clspai_status require_square(struct log *log, const struct csr *a, const struct csr *other, const char *name)
{
    if (a->rows != a->cols || a->rows == 0)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "A is %d x %d; an approximate inverse needs a square matrix",
                       a->rows, a->cols);
    if (other->rows != a->rows || other->cols != a->cols)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "%s is %d x %d, but A is %d x %d", name, other->rows, other->cols,
                       a->rows, a->cols);
    return CLSPAI_OK;
}

static clspai_status measure_rows(struct log *log, struct problem *problem)
{
    const struct csr *x = problem->x;
    clspai_status status;

    TRY(allocate(log, &problem->norm, x->rows));
    TRY(allocate(log, &problem->root_diagonal, x->rows));
    for (int32_t i = 0; i < x->rows; i++) {
        problem->norm[i] = norm_of_entries(x, x->start[i], x->start[i + 1]);
        problem->root_diagonal[i] = sqrt(cabs(csr_at(x, i, i)));
    }
    TRY(long_rows_create(log, x, &problem->long_rows));
done:
    return status;
}

clspai_status problem_create(struct log *log, const struct csr *a, const struct options *options,
                             const struct scaling *kept, struct problem *out)
{
    clspai_status status;

    *out = (struct problem){.options = *options,
                            .limits = limits_of(options->precision),
                            .is_complex = a->is_complex,
                            .sign = reference_is_negative(a) ? -1 : 1};
    TRY(require_square(log, a, options->pattern ? options->pattern : a, "the pattern"));
    if (method_is_diagonal(options->method))
        out->options =
            (struct options){.method = options->method, .precision = options->precision, .max_entries = INT32_MAX};
    options = &out->options;
    TRY(transform_create(log, a, options, kept, &out->transform, &out->own_x, &out->x));
    if (options->method == METHOD_FSAI) {
        /* Twice the device's bound, which it applies to rounded values and to each part of a complex one. */
        TRY(hermitian_part(log, out->x, out->sign, 3e-6, &out->own_part));
        out->x = &out->own_part;
    }
    if (options->pattern)
        TRY(transform_apply(log, &out->transform, M_TO_W, options->pattern, &out->own_pattern, &out->options.pattern));
    if (options->adaptive && options->method == METHOD_SPAI)
        TRY(csr_transpose(log, out->x, &out->columns));
    TRY(measure_rows(log, out));
done:
    return status;
}

void problem_free(struct problem *problem)
{
    transform_free(&problem->transform);
    free(problem->norm);
    free(problem->root_diagonal);
    long_rows_free(&problem->long_rows);
    csr_free(&problem->columns);
    csr_free(&problem->own_x);
    csr_free(&problem->own_part);
    csr_free(&problem->own_pattern);
    *problem = (struct problem){0};
}
