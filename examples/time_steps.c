/* The heat equation by implicit Euler steps that grow: (I / dt - Laplacian) u' = u / dt. The matrix changes with every
 * step but its pattern does not, so one solver stays on the device and is refreshed. */
#include "example.h"

#include <math.h>

enum { SIDE = 48, N = SIDE * SIDE, STEPS = 8 };

static clspai_matrix *step_matrix(clspai_context *context, double dt)
{
    struct csr a = laplacian(SIDE, 1 / dt);
    clspai_matrix *matrix;

    check(context,
          clspai_matrix_create(context, N, N, CLSPAI_INT32, 0, a.start, a.column, CLSPAI_DOUBLE, a.value, &matrix));
    free_csr(&a);
    return matrix;
}

int main(void)
{
    static double u[N], b[N];
    clspai_context *context = NULL;
    clspai_solver *solver = NULL;
    int converged = 1;

    check(NULL, clspai_context_create(&context));
    u[N / 2 + SIDE / 2] = 1;

    for (int step = 0; step < STEPS && converged; step++) {
        double dt = ldexp(0.25, step);
        clspai_matrix *a = step_matrix(context, dt);
        clspai_report *report;

        check(context,
              solver ? clspai_solver_refresh(solver, a, 0) : clspai_solver_create(context, a, NULL, NULL, &solver));
        clspai_matrix_destroy(a);
        for (int i = 0; i < N; i++)
            b[i] = u[i] / dt;
        /* The last temperature is the guess for the next. */
        check(context, clspai_solver_solve(solver, NULL, 1, CLSPAI_DOUBLE, b, u, &report));
        converged = clspai_report_number(report, "converged") == 1;
        printf("dt %5.2f: %s after %.0f iterations, %.4f at the centre\n", dt, clspai_report_text(report, "outcome"),
               clspai_report_number(report, "iterations"), u[N / 2 + SIDE / 2]);
        clspai_report_destroy(report);
    }

    clspai_solver_destroy(solver);
    clspai_context_destroy(context);
    return converged ? EXIT_SUCCESS : EXIT_FAILURE;
}
