#include "reference/diagonal.h"

static double largest_part(double complex z)
{
    return fmax(fabs(creal(z)), fabs(cimag(z)));
}

/* Whether a_ii is what rounding left of a zero, by the four stored entries on either side of it. */
static bool is_negligible(const struct problem *problem, int32_t i)
{
    const struct csr *a = problem->x;
    double rounding = problem->options.precision == PRECISION_SINGLE ? 8 * FLT_EPSILON : 256 * DBL_EPSILON;
    int64_t p = csr_find(a, i, i);

    for (int64_t q = MAX(p - 4, a->start[i]); p >= 0 && q < MIN(p + 5, a->start[i + 1]); q++) {
        double ratio = largest_part(csr_value(a, (size_t)p)) / largest_part(csr_value(a, (size_t)q));
        int32_t j = a->column[q];

        if (ratio < rounding && ratio * largest_part(csr_at(a, j, j)) < rounding * largest_part(csr_at(a, j, i)))
            return true;
    }
    return false;
}

double complex diagonal_divisor(const struct problem *problem, int32_t i)
{
    double complex entry =
        problem->options.method == METHOD_JACOBI && !is_negligible(problem, i) ? csr_at(problem->x, i, i) : 1;

    return isfinite(magnitude(1 / entry)) ? entry : 1;
}

void diagonal_judge(const struct problem *problem, const struct row *row, struct verdict *verdict)
{
    double tolerance = problem->limits.floor + problem->limits.per_growth;

    if (row->length != 1 || row->column[0] != row->index)
        verdict_fail(verdict, "does not hold its diagonal alone");
    else
        verdict_add(verdict, cabs(row->value[0] * diagonal_divisor(problem, row->index) - 1) / tolerance,
                    "differs from the reference");
}
