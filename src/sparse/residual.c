#include "sparse/residual.h"

#include "base/memory.h"
#include "base/scalar.h"

#include <math.h>

clspai_status csr_relative_residual(struct log *log, const struct csr *a, clspai_scalar scalar, const void *b,
                                    const void *x, double *out)
{
    double complex *solution = NULL;
    double b_norm = 0, r_norm = 0;
    clspai_status status;

    TRY(allocate(log, &solution, a->rows));
    scalar_convert((size_t)a->rows, scalar, x, CLSPAI_COMPLEX_DOUBLE, solution);
    for (int32_t i = 0; i < a->rows; i++) {
        double complex rest;

        scalar_convert(1, scalar, (const char *)b + (size_t)i * scalar_size(scalar), CLSPAI_COMPLEX_DOUBLE, &rest);
        b_norm = hypot(b_norm, cabs(rest));
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            rest -= csr_value(a, (size_t)p) * solution[a->column[p]];
        r_norm = hypot(r_norm, cabs(rest));
    }
    *out = r_norm == 0 ? 0 : r_norm / b_norm;
done:
    free(solution);
    return status;
}
