/* Solving through the public calls: the verdict, and what the report describes. */
#include "api/calls.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

TEST(a_solve_that_fails_leaves_x_alone_and_floats_get_a_tolerance_that_they_can_hold)
{
    clspai_matrix a = band(0, false, 9);
    float b[N] = {1, NAN}, x[N] = {3};
    clspai_report *report;

    FAILS(clspai_solve(context, &a, NULL, NULL, CLSPAI_FLOAT, b, x, &report), CLSPAI_ERROR_INPUT, "right-hand side");
    assert_true(x[0] == 3 && x[1] == 0);
    b[1] = 0;
    OK(clspai_solve(context, &a, NULL, NULL, CLSPAI_FLOAT, b, x, &report));
    assert_true(clspai_report_number(report, "converged") == 1 && clspai_report_number(report, "rtol") == 1e-4);
    clspai_report_destroy(report);
    csr_free(&a.csr);
}

TEST(an_m_in_single_precision_cannot_be_applied_in_double)
{
    clspai_matrix a = band(0, false, 9);
    clspai_options options = options_with(METHOD_JACOBI);
    double b[N] = {1}, x[N] = {0};
    clspai_preconditioner *m;
    clspai_report *report;

    OPTIONS_GIVE(&options.values, OPTION_PRECISION, precision, PRECISION_SINGLE);
    OK(clspai_preconditioner_create(context, &a, &options, &m));
    OPTIONS_GIVE(&options.values, OPTION_PRECISION, precision, PRECISION_DOUBLE);
    OPTIONS_GIVE(&options.values, OPTION_APPLY_PRECISION, apply_precision, APPLY_DOUBLE);
    FAILS(clspai_solve(context, &a, m, &options, CLSPAI_DOUBLE, b, x, &report), CLSPAI_ERROR_ARGUMENT,
          "held in single");
    clspai_preconditioner_destroy(m);
    csr_free(&a.csr);
}

TEST(a_solution_that_floats_cannot_hold_is_not_finite)
{
    clspai_matrix a = {.csr = dense_rows(1, (double[]){1e-30})};
    clspai_options options = options_with(METHOD_JACOBI);
    float b = 1e30F, x = 0;
    clspai_report *report;

    OK(clspai_solve(context, &a, NULL, &options, CLSPAI_FLOAT, &b, &x, &report));
    assert_true(clspai_report_number(report, "converged") == 0);
    assert_string_equal(clspai_report_text(report, "outcome"), "not finite");
    clspai_report_destroy(report);
    csr_free(&a.csr);
}

static clspai_report *solve_with_jacobi(const clspai_matrix *a, const double *b)
{
    clspai_options options = options_with(METHOD_JACOBI);
    double *x = calloc((size_t)a->csr.rows, sizeof *x);
    clspai_report *report = NULL;

    OPTIONS_GIVE(&options.values, OPTION_RTOL, rtol, 1e-8);
    OK(clspai_solve(context, a, NULL, &options, CLSPAI_DOUBLE, b, x, &report));
    assert_true(clspai_report_number(report, "converged") == 1);
    free(x);
    return report;
}

TEST(a_large_solve_narrows_m_unless_the_device_has_no_room_for_the_copy)
{
    clspai_matrix a = {.csr = random_band(220000, 500, 0, 10, false, 13)};
    clspai_report *roomy = solve_with_jacobi(&a, a.csr.value), *tight;
    struct device_info info = context->device->info;

    /* Room for A, its row scales, M, b, the guess and the six vectors of CG, but for only half of M's values in single.
     */
    context->device->info.global_memory = (cl_ulong)(clspai_report_number(roomy, "memory.matrix") +
                                                     clspai_report_number(roomy, "memory.preconditioner")) +
                                          (cl_ulong)a.csr.rows * (9 * sizeof(double) + sizeof(float) / 2);
    tight = solve_with_jacobi(&a, a.csr.value);
    context->device->info = info;
    assert_string_equal(clspai_report_text(roomy, "apply_precision"), "single");
    assert_string_equal(clspai_report_text(tight, "apply_precision"), "double");
    clspai_report_destroy(roomy);
    clspai_report_destroy(tight);
    csr_free(&a.csr);
}

static void expect_residual_of_one(clspai_report *report)
{
    assert_true(clspai_report_number(report, "converged") == 0);
    assert_near(clspai_report_number(report, "relative_residual"), 1, 1e-6);
    clspai_report_destroy(report);
}

/* A plain sum finds row 0 of A x to be 0, as b has it, but it is 1. */
TEST(cancellation_does_not_pass_for_convergence_in_any_precision_or_place)
{
    clspai_matrix a = {.csr = dense_rows(3, (double[]){1, 1, -1, 0, 1, 0, 1, 0, -1})};
    const double b[] = {0, 1, 0}, guess[] = {1e20, 1, 1e20};
    clspai_options options = options_with(METHOD_NONE);
    cl_mem start = own_buffer(a.csr.start, 4 * sizeof(cl_int)), column = own_buffer(a.csr.column, 6 * sizeof(cl_int));
    clspai_report *report;

    OPTIONS_GIVE(&options.values, OPTION_MAX_ITERS, max_iters, 0);
    for (clspai_scalar scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_FLOAT; scalar++) {
        double arrays[3][6] = {0};
        clspai_opencl_matrix *matrix;
        cl_mem buffers[3];

        for (int k = 0; k < 3; k++) {
            scalar_convert(k ? 3 : 6, CLSPAI_DOUBLE, (const double *[]){a.csr.value, b, guess}[k], scalar, arrays[k]);
            buffers[k] = own_buffer(arrays[k], sizeof arrays[k]);
        }
        OK(clspai_opencl_matrix_create(context, 3, 6, start, column, scalar, buffers[0], &matrix));
        OK(clspai_opencl_solve(matrix, NULL, &options, scalar, buffers[1], buffers[2], &report));
        expect_residual_of_one(report);
        for (int precision = PRECISION_DOUBLE; precision <= PRECISION_SINGLE; precision++) {
            clspai_options precise = options;

            OPTIONS_GIVE(&precise.values, OPTION_PRECISION, precision, precision);
            OK(clspai_solve(context, &a, NULL, &precise, scalar, arrays[1], arrays[2], &report));
            expect_residual_of_one(report);
        }
        clspai_opencl_matrix_destroy(matrix);
        for (int k = 0; k < 3; k++)
            clReleaseMemObject(buffers[k]);
    }
    clReleaseMemObject(start);
    clReleaseMemObject(column);
    csr_free(&a.csr);
}

struct attempts {
    int count, iterations[32];
    double least[32];
};

/* Stops the fifth attempt as it begins. */
static int follow(void *data, int attempt, int iteration, double residual)
{
    struct attempts *attempts = data;

    attempts->count = attempt;
    attempts->iterations[attempt] = iteration;
    attempts->least[attempt] = iteration ? fmin(attempts->least[attempt], residual) : residual;
    return attempt == 5;
}

TEST(auto_counts_the_iterations_of_its_last_attempt_and_returns_the_x_of_its_best)
{
    clspai_matrix a = {.csr = random_band(N, 7, 0.3, 0.3, false, 14)};
    clspai_options options = options_with(METHOD_AUTO);
    struct attempts attempts = {0};
    double complex *b = random_vector(N, false, 15), x[N], *product;
    double real_b[N], real_x[N] = {0}, residual;
    clspai_report *report;
    int best;

    OPTIONS_GIVE(&options.values, OPTION_MAX_ITERS, max_iters, 2);
    scalar_convert(N, CLSPAI_COMPLEX_DOUBLE, b, CLSPAI_DOUBLE, real_b);
    clspai_context_set_progress_handler(context, follow, &attempts);
    OK(clspai_solve(context, &a, NULL, &options, CLSPAI_DOUBLE, real_b, real_x, &report));
    clspai_context_set_progress_handler(context, NULL, NULL);
    assert_true(clspai_report_number(report, "attempts") == 5 && attempts.count == 5);
    assert_true(clspai_report_number(report, "iterations") == 0);
    assert_string_equal(clspai_report_text(report, "outcome"), "stopped");

    best = (int)clspai_report_number(report, "best_attempt");
    assert_in_range(best, 1, 4);
    assert_string_equal(clspai_report_text(report, "best_outcome"), "iteration limit");
    assert_int_equal(attempts.iterations[best], 2);
    scalar_convert(N, CLSPAI_DOUBLE, real_x, CLSPAI_COMPLEX_DOUBLE, x);
    product = host_product(&a.csr, CLSPAI_PLAIN, x);
    residual = vector_error(N, product, b);
    assert_near(clspai_report_number(report, "relative_residual"), residual, 1e-12);
    assert_near(attempts.least[best], residual, 1e-9);
    for (int attempt = 1; attempt <= 5; attempt++)
        assert_true(attempts.least[best] <= attempts.least[attempt]);
    clspai_report_destroy(report);
    csr_free(&a.csr);
    free(b);
    free(product);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_solve_that_fails_leaves_x_alone_and_floats_get_a_tolerance_that_they_can_hold),
        cmocka_unit_test(an_m_in_single_precision_cannot_be_applied_in_double),
        cmocka_unit_test(a_solution_that_floats_cannot_hold_is_not_finite),
        cmocka_unit_test(a_large_solve_narrows_m_unless_the_device_has_no_room_for_the_copy),
        cmocka_unit_test(cancellation_does_not_pass_for_convergence_in_any_precision_or_place),
        cmocka_unit_test(auto_counts_the_iterations_of_its_last_attempt_and_returns_the_x_of_its_best),
    };

    return cmocka_run_group_tests(tests, adopt_queue, destroy_context);
}
