#include "reference/diagonal.h"

double complex diagonal_divisor(const struct problem *problem, int32_t i)
{
    double complex entry = problem->options.method == METHOD_JACOBI ? csr_at(problem->x, i, i) : 1;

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
