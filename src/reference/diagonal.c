#include "reference/diagonal.h"

static double complex inverted_entry(const struct problem *problem, int32_t i)
{
    double complex entry = problem->options.method == METHOD_JACOBI ? entry_of(problem->x, i, i) : 1;

    return isfinite(magnitude(1 / entry)) ? entry : 1;
}

clspai_status diagonal_row(struct log *log, const struct problem *problem, int32_t i, struct row *out)
{
    clspai_status status;

    TRY(row_create(log, i, 1, out));
    row_insert(out, i);
    out->value[0] = 1 / inverted_entry(problem, i);
done:
    return status;
}

void diagonal_judge(const struct problem *problem, const struct row *row, struct verdict *verdict)
{
    double tolerance = problem->limits.floor + problem->limits.per_growth;

    if (row->length != 1 || row->column[0] != row->index)
        verdict_fail(verdict, "does not hold its diagonal alone");
    else
        verdict_add(verdict, cabs(row->value[0] * inverted_entry(problem, row->index) - 1) / tolerance,
                    "differs from the reference");
}
