/* Modified Gram-Schmidt with column pivoting, on a dense copy. A complex column is its real parts followed by its
 * imaginary parts. */
#include "reference/rank.h"

#include "base/memory.h"

static double dot(const double *a, const double *b, size_t count)
{
    double even = 0, odd = count % 2 ? a[count - 1] * b[count - 1] : 0;

    for (size_t k = 0; k + 1 < count; k += 2) {
        even += a[k] * b[k];
        odd += a[k + 1] * b[k + 1];
    }
    return even + odd;
}

static void subtract(double *a, double weight, const double *b, size_t count)
{
    for (size_t k = 0; k < count; k++)
        a[k] -= weight * b[k];
}

/* a -= q (q^H a) / (q^H q). False if a was orthogonal to q already, as most are in a sparse problem. */
static bool project_out(double *a, const double *q, double q_squared, size_t m, bool is_complex)
{
    size_t height = is_complex ? 2 * m : m;
    double real = dot(q, a, height) / q_squared;
    double imaginary = is_complex ? (dot(q, a + m, m) - dot(q + m, a, m)) / q_squared : 0;

    if (real != 0)
        subtract(a, real, q, height);
    if (imaginary != 0) {
        subtract(a, -imaginary, q + m, m);
        subtract(a + m, imaginary, q, m);
    }
    return real != 0 || imaginary != 0;
}

clspai_status independent_columns(struct log *log, const struct local *local, bool is_complex, double distance,
                                  int32_t *list, int32_t *count)
{
    size_t m = (size_t)local->equations, n = (size_t)local->unknowns, height = is_complex ? 2 * m : m;
    double *dense = NULL, *squared = NULL; /* squared: each column's norm, or zero once it is listed */
    clspai_status status;

    TRY(allocate(log, &dense, height * n));
    TRY(allocate(log, &squared, n));
    for (size_t k = 0; k < n; k++) {
        double *column = dense + k * height;

        for (int32_t p = local->start[k]; p < local->start[k + 1]; p++) {
            column[local->equation[p]] = creal(local->value[p]);
            if (is_complex)
                column[m + (size_t)local->equation[p]] = cimag(local->value[p]);
        }
        squared[k] = dot(column, column, height);
    }
    for (*count = 0; (size_t)*count < MIN(m, n);) {
        size_t pivot = 0;

        for (size_t k = 1; k < n; k++)
            pivot = squared[k] > squared[pivot] ? k : pivot;
        if (squared[pivot] <= distance * distance)
            break;
        list[(*count)++] = (int32_t)pivot;
        for (size_t k = 0; k < n; k++) {
            double *column = dense + k * height;

            if (k != pivot && squared[k] > distance * distance &&
                project_out(column, dense + pivot * height, squared[pivot], m, is_complex))
                squared[k] = dot(column, column, height);
        }
        squared[pivot] = 0;
    }
done:
    free(dense);
    free(squared);
    return status;
}
