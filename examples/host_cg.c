/* A solver of your own on the host, with clspai as its preconditioner. */
#include "example.h"

#include <math.h>

enum { SIDE = 48, MOST_ITERATIONS = 1000 };

static double dot(int n, const double *x, const double *y)
{
    double sum = 0;

    for (int i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

static void multiply(const struct csr *a, const double *x, double *y)
{
    for (int i = 0; i < a->rows; i++) {
        y[i] = 0;
        for (int p = a->start[i]; p < a->start[i + 1]; p++)
            y[i] += a->value[p] * x[a->column[p]];
    }
}

/* Conjugate gradients on A x = 1. Returns the iterations. */
static int cg(clspai_context *context, const struct csr *a, clspai_preconditioner *m)
{
    int n = a->rows, iterations = 0;
    double *x = zeroed(5 * n, sizeof *x), *r = x + n, *z = r + n, *p = z + n, *q = p + n, rho = 1;

    for (int i = 0; i < n; i++)
        r[i] = 1;
    for (; iterations < MOST_ITERATIONS && !(sqrt(dot(n, r, r) / n) <= 1e-8); iterations++) {
        double last_rho = rho, alpha;

        check(context, clspai_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, r, z));
        rho = dot(n, r, z);
        for (int i = 0; i < n; i++)
            p[i] = z[i] + rho / last_rho * p[i];
        multiply(a, p, q);
        alpha = rho / dot(n, p, q);
        for (int i = 0; i < n; i++) {
            x[i] += alpha * p[i];
            r[i] -= alpha * q[i];
        }
    }
    free(x);
    return iterations;
}

static int iterations_with(clspai_context *context, const struct csr *a, const char *method)
{
    clspai_matrix *matrix;
    clspai_options *options;
    clspai_preconditioner *m;
    int iterations;

    check(context, clspai_matrix_create(context, a->rows, a->rows, CLSPAI_INT32, 0, a->start, a->column, CLSPAI_DOUBLE,
                                        a->value, &matrix));
    check(context, clspai_options_create(context, &options));
    check(context, clspai_options_set(context, options, "method", method));
    check(context, clspai_preconditioner_create(context, matrix, options, &m));
    clspai_options_destroy(options);
    clspai_matrix_destroy(matrix);

    iterations = cg(context, a, m);
    printf("%s: %d iterations\n", method, iterations);
    clspai_preconditioner_destroy(m);
    return iterations;
}

int main(void)
{
    struct csr a = laplacian(SIDE, 0);
    clspai_context *context = NULL;
    int jacobi, fsai;

    check(NULL, clspai_context_create(&context));
    jacobi = iterations_with(context, &a, "jacobi");
    fsai = iterations_with(context, &a, "fsai");
    clspai_context_destroy(context);
    free_csr(&a);
    return fsai < jacobi ? EXIT_SUCCESS : EXIT_FAILURE;
}
