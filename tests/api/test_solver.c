/* The solver that stays: what it keeps, what a refresh does, and several right-hand sides. */
#include "api/calls.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 11, LONG = 1600 };

static double b[COLUMNS][N], x[COLUMNS][N];

static clspai_options options_for(enum method method)
{
    clspai_options options = options_with(method);

    OPTIONS_GIVE(&options.values, OPTION_RTOL, rtol, 1e-9);
    return options;
}

static clspai_solver *solver_of(const clspai_matrix *a, enum method method)
{
    clspai_options options = options_for(method);
    clspai_solver *solver;

    OK(clspai_solver_create(context, a, NULL, &options, &solver));
    return solver;
}

static void fill_b(void)
{
    for (int c = 0; c < COLUMNS; c++)
        for (int i = 0; i < N; i++)
            b[c][i] = sin((1 + c) * (1.0 + i * i));
    memset(x, 0, sizeof x);
}

static double residual_of(const clspai_matrix *a, int c)
{
    double norm = 0, b_norm = 0;

    for (int32_t i = 0; i < N; i++) {
        double r = b[c][i];

        for (int32_t p = a->csr.start[i]; p < a->csr.start[i + 1]; p++)
            r -= a->csr.value[p] * x[c][a->csr.column[p]];
        norm = hypot(norm, r);
        b_norm = hypot(b_norm, b[c][i]);
    }
    return norm > 0 ? norm / b_norm : 0;
}

/* Solves the first column from 0, checks x against `a`, and returns a number of the report. */
static double solved(clspai_solver *solver, const clspai_matrix *a, const char *key)
{
    clspai_report *report;
    double number;

    fill_b();
    OK(clspai_solver_solve(solver, NULL, 1, CLSPAI_DOUBLE, b, x, &report));
    assert_true(clspai_report_number(report, "converged") == 1);
    assert_near(residual_of(a, 0), 0, 1.01e-9);
    number = clspai_report_number(report, key);
    clspai_report_destroy(report);
    return number;
}

/* D A D, for a D over that many decades. */
static clspai_matrix scaled_band(double skew, double decades)
{
    clspai_matrix a = band(skew, false, 9);

    for (int32_t i = 0; i < N; i++)
        for (int32_t p = a.csr.start[i]; p < a.csr.start[i + 1]; p++)
            a.csr.value[p] *= pow(10, decades * (sin(i) + sin(a.csr.column[p])) / 2);
    return a;
}

/* For schur, every tenth row is a constraint. */
static clspai_matrix band_for(enum method method, double decades)
{
    clspai_matrix a = scaled_band(0, decades);

    for (int32_t i = 0; i < N && method == METHOD_SCHUR; i += 10)
        a.csr.value[csr_find(&a.csr, i, i)] = 0;
    return a;
}

TEST(every_method_keeps_its_m_and_follows_a_refresh)
{
    for (enum method method = METHOD_SPAI; method <= METHOD_AUTO; method++) {
        clspai_matrix a = band_for(method, 0), later = band_for(method, 1);
        clspai_solver *solver = solver_of(&a, method);
        double refreshed;

        assert_true(solved(solver, &a, "seconds.setup") > 0);
        assert_true(solved(solver, &a, "seconds.setup") == 0);
        OK(clspai_solver_refresh(solver, &later, true));
        assert_true(solved(solver, &later, "seconds.setup") == 0 || method == METHOD_AUTO);
        refreshed = solved(solver, &later, "iterations");
        OK(clspai_solver_refresh(solver, &later, false));
        assert_true(solved(solver, &later, "iterations") < refreshed || method == METHOD_NONE || method == METHOD_AUTO);
        clspai_solver_destroy(solver);
        csr_free(&a.csr);
        csr_free(&later.csr);
    }
}

TEST(auto_chooses_again_when_a_refresh_takes_the_symmetry_away)
{
    clspai_matrix a = scaled_band(0, 0), skewed = scaled_band(0.9, 2);

    for (int keep = 0; keep < 2; keep++) {
        clspai_solver *solver = solver_of(&a, METHOD_AUTO);

        solved(solver, &a, "iterations");
        OK(clspai_solver_refresh(solver, &skewed, keep));
        solved(solver, &skewed, "iterations");
        assert_true(solved(solver, &skewed, "attempts") == 1);
        clspai_solver_destroy(solver);
    }
    csr_free(&a.csr);
    csr_free(&skewed.csr);
}

/* A grid 40 points wide, coupled so strongly along its lines and across them. */
static clspai_matrix anisotropic(double along, double across)
{
    clspai_matrix a = {.csr = random_band(LONG, 40, 0, 1, false, 1)};

    for (int32_t i = 0; i < LONG; i++)
        for (int32_t p = a.csr.start[i]; p < a.csr.start[i + 1]; p++) {
            int distance = abs(a.csr.column[p] - i);

            a.csr.value[p] = distance == 0 ? 2 * (along + across) : distance == 1 ? -along : -across;
        }
    return a;
}

static double iterations_on_grid(clspai_solver *solver)
{
    static double load[LONG], solution[LONG];
    clspai_report *report;
    double iterations;

    for (int i = 0; i < LONG; i++) {
        load[i] = 1 + sin(i);
        solution[i] = 0;
    }
    OK(clspai_solver_solve(solver, NULL, 1, CLSPAI_DOUBLE, load, solution, &report));
    assert_true(clspai_report_number(report, "converged") == 1);
    iterations = clspai_report_number(report, "iterations");
    clspai_report_destroy(report);
    return iterations;
}

TEST(a_hierarchy_is_built_anew_once_its_coarsening_no_longer_suits_the_values)
{
    clspai_matrix a = anisotropic(1e-4, 1), later = anisotropic(1, 1e-4);
    clspai_solver *solver = solver_of(&a, METHOD_MULTILEVEL), *fresh = solver_of(&later, METHOD_MULTILEVEL);

    iterations_on_grid(solver);
    OK(clspai_solver_refresh(solver, &later, false));
    iterations_on_grid(solver);
    assert_true(iterations_on_grid(solver) == iterations_on_grid(fresh));
    clspai_solver_destroy(solver);
    clspai_solver_destroy(fresh);
    csr_free(&a.csr);
    csr_free(&later.csr);
}

TEST(a_refresh_that_is_refused_names_the_cause_and_leaves_the_old_system)
{
    clspai_matrix a = scaled_band(0, 0), skewed = scaled_band(0.9, 0), moved = scaled_band(0, 0);
    clspai_matrix complex_a = band(0, true, 9), small = {.csr = dense_rows(1, (double[]){1})};
    clspai_solver *solver = solver_of(&a, METHOD_FSAI);
    clspai_options other = options_with(METHOD_JACOBI);
    clspai_report *report;

    moved.csr.column[moved.csr.start[1] - 1]++;
    FAILS(clspai_solver_refresh(solver, &small, false), CLSPAI_ERROR_UNSUITABLE, "this matrix is 1 x 1");
    FAILS(clspai_solver_refresh(solver, &moved, true), CLSPAI_ERROR_UNSUITABLE, "entries have moved");
    FAILS(clspai_solver_refresh(solver, &complex_a, false), CLSPAI_ERROR_UNSUITABLE, "complex values");
    FAILS(clspai_solver_refresh(solver, &skewed, false), CLSPAI_ERROR_UNSUITABLE, "fsai");
    FAILS(clspai_solver_solve(solver, &other, 1, CLSPAI_DOUBLE, b, x, &report), CLSPAI_ERROR_ARGUMENT, "--method");
    FAILS(clspai_solver_solve(solver, NULL, 0, CLSPAI_DOUBLE, b, x, &report), CLSPAI_ERROR_ARGUMENT, "columns");
    solved(solver, &a, "iterations");
    clspai_solver_destroy(solver);
    for (int k = 0; k < 5; k++)
        csr_free((struct csr *[]){&a.csr, &skewed.csr, &moved.csr, &complex_a.csr, &small.csr}[k]);
}

TEST(a_solver_outlives_its_matrix_and_follows_a_refresh_of_the_callers_m)
{
    clspai_matrix a = scaled_band(0, 2), other = scaled_band(0, 0), *handle;
    clspai_preconditioner *m = build(&other, METHOD_FSAI);
    clspai_options options = options_for(METHOD_AUTO);
    clspai_solver *solver;
    double before;

    OK(clspai_matrix_create(context, N, N, CLSPAI_INT32, 0, a.csr.start, a.csr.column, CLSPAI_DOUBLE, a.csr.value,
                            &handle));
    OK(clspai_solver_create(context, handle, m, &options, &solver));
    clspai_matrix_destroy(handle);
    before = solved(solver, &a, "iterations");
    OK(clspai_preconditioner_refresh(m, &a));
    assert_true(2 * solved(solver, &a, "iterations") < before);
    clspai_solver_destroy(solver);
    clspai_preconditioner_destroy(m);
    csr_free(&a.csr);
    csr_free(&other.csr);
}

TEST(steps_of_refresh_and_solve_allocate_nothing_on_the_device)
{
    clspai_matrix a[] = {scaled_band(0, 0), scaled_band(0, 0.5)};
    size_t held = context->device->bytes_held;

    for (int k = 0; k < 4; k++) {
        clspai_solver *solver =
            solver_of(a, (enum method[]){METHOD_SPAI, METHOD_FSAI, METHOD_MULTILEVEL, METHOD_AUTO}[k]);
        int64_t allocations = 0;

        for (int step = 0; step < 12; step++) {
            if (step == 4)
                allocations = context->device->allocations;
            OK(clspai_solver_refresh(solver, &a[step % 2], false));
            solved(solver, &a[step % 2], "iterations");
        }
        assert_int_equal(context->device->allocations, allocations);
        clspai_solver_destroy(solver);
        assert_true(context->device->bytes_held <= held);
    }
    csr_free(&a[0].csr);
    csr_free(&a[1].csr);
}

static double of_column(const clspai_report *report, int c, const char *key)
{
    char name[64];

    snprintf(name, sizeof name, "columns.%d.%s", c, key);
    return clspai_report_number(report, name);
}

TEST(columns_of_any_scale_take_the_iterations_that_each_takes_alone)
{
    clspai_matrix a = scaled_band(0, 0);
    clspai_solver *solver = solver_of(&a, METHOD_JACOBI);

    for (enum solver krylov = SOLVER_CG; krylov <= SOLVER_GMRES; krylov++) {
        clspai_options own = {0};
        clspai_report *report, *alone;
        double most = 0, worst = 0;

        OPTIONS_GIVE(&own.values, OPTION_SOLVER, solver, krylov);
        OPTIONS_GIVE(&own.values, OPTION_RESTART, restart, 9);
        fill_b();
        OK(clspai_solver_solve(solver, &own, 1, CLSPAI_DOUBLE, b[5], x[5], &alone));
        clspai_report_destroy(alone);
        for (int i = 0; i < N; i++) {
            b[0][i] = 0;
            b[1][i] *= 1e200;
            b[2][i] *= 1e-200;
            b[5][i] += 1e-6 * b[6][i];
        }
        double guess[COLUMNS][N];

        memcpy(guess, x, sizeof x);
        OK(clspai_solver_solve(solver, &own, COLUMNS, CLSPAI_DOUBLE, b, x, &report));
        for (int c = 0; c < COLUMNS; c++) {
            assert_true(of_column(report, c, "converged") == 1);
            assert_near(of_column(report, c, "relative_residual"), residual_of(&a, c), 1e-13);
            assert_near(residual_of(&a, c), 0, 1.01e-9);
            OK(clspai_solver_solve(solver, &own, 1, CLSPAI_DOUBLE, b[c], guess[c], &alone));
            assert_near(of_column(report, c, "iterations"), clspai_report_number(alone, "iterations"), 1);
            clspai_report_destroy(alone);
            most = fmax(most, of_column(report, c, "iterations"));
            worst = fmax(worst, of_column(report, c, "relative_residual"));
        }
        assert_true(of_column(report, 0, "iterations") == 0 && of_column(report, 5, "iterations") < most / 2);
        assert_true(clspai_report_number(report, "iterations") == most);
        assert_true(clspai_report_number(report, "relative_residual") == worst);
        clspai_report_destroy(report);
    }
    clspai_solver_destroy(solver);
    csr_free(&a.csr);
}

TEST(one_column_that_misses_is_the_reports_and_one_that_is_refused_leaves_all_of_x)
{
    clspai_matrix a = scaled_band(0, 0);
    clspai_solver *solver = solver_of(&a, METHOD_JACOBI);
    clspai_options own = {0};
    clspai_report *report;

    fill_b();
    b[COLUMNS - 1][3] = NAN;
    FAILS(clspai_solver_solve(solver, NULL, COLUMNS, CLSPAI_DOUBLE, b, x, &report), CLSPAI_ERROR_INPUT, "NaN");
    assert_true(x[0][0] == 0);
    solved(solver, &a, "iterations");
    OPTIONS_GIVE(&own.values, OPTION_MAX_ITERS, max_iters, 2);
    OK(clspai_solver_solve(solver, &own, 8, CLSPAI_DOUBLE, b, x, &report));
    assert_true(of_column(report, 0, "converged") == 1 && of_column(report, 1, "converged") == 0);
    assert_string_equal(clspai_report_text(report, "outcome"), "iteration limit");
    clspai_report_destroy(report);
    clspai_solver_destroy(solver);
    csr_free(&a.csr);
}

TEST(columns_go_fewer_at_a_time_where_a_block_has_no_room)
{
    clspai_matrix a = scaled_band(0, 0);
    clspai_solver *solver = solver_of(&a, METHOD_JACOBI);
    struct device_info info = context->device->info;
    clspai_report *report;

    solved(solver, &a, "iterations");
    fill_b();
    context->device->info.largest_buffer = 2 * sizeof *b;
    OK(clspai_solver_solve(solver, NULL, 5, CLSPAI_DOUBLE, b, x, &report));
    context->device->info = info;
    for (int c = 0; c < 5; c++)
        assert_near(residual_of(&a, c), 0, 1.01e-9);
    clspai_report_destroy(report);
    clspai_solver_destroy(solver);
    csr_free(&a.csr);
}

TEST(a_solve_with_nothing_to_do_measures_the_guess_and_passes_over_a_once)
{
    clspai_matrix a = scaled_band(0, 0);
    clspai_solver *solver = solver_of(&a, METHOD_AUTO);
    clspai_report *report;
    int64_t launches;

    solved(solver, &a, "iterations");
    launches = context->device->launches;
    OK(clspai_solver_solve(solver, NULL, 1, CLSPAI_DOUBLE, b, x, &report));
    assert_true(clspai_report_number(report, "converged") == 1);
    assert_near(clspai_report_number(report, "relative_residual"), residual_of(&a, 0), 1e-13);
    assert_int_equal(context->device->launches - launches, 2);
    clspai_report_destroy(report);
    clspai_solver_destroy(solver);
    csr_free(&a.csr);
}

static void write_buffer(cl_mem memory, const void *values, size_t bytes)
{
    assert_int_equal(clEnqueueWriteBuffer(queue, memory, CL_TRUE, 0, bytes, values, 0, NULL, NULL), CL_SUCCESS);
}

static void expect_solved_on_buffers(clspai_solver *solver, const clspai_matrix *a, int columns)
{
    clspai_report *report;

    fill_b();
    cl_mem buffers[] = {own_buffer(b, sizeof b), own_buffer(x, sizeof x)};

    FAILS(clspai_opencl_solver_solve(solver, NULL, COLUMNS + 1, CLSPAI_DOUBLE, buffers[0], buffers[1], &report),
          CLSPAI_ERROR_ARGUMENT, "b holds");
    OK(clspai_opencl_solver_solve(solver, NULL, columns, CLSPAI_DOUBLE, buffers[0], buffers[1], &report));
    assert_int_equal(clEnqueueReadBuffer(queue, buffers[1], CL_TRUE, 0, sizeof x, x, 0, NULL, NULL), CL_SUCCESS);
    for (int c = 0; c < columns; c++)
        assert_near(residual_of(a, c), 0, 1.01e-9);
    clspai_report_destroy(report);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
}

TEST(on_buffers_a_solver_sees_new_values_only_in_a_refresh)
{
    clspai_matrix a = scaled_band(0, 0), later = scaled_band(0, 1);
    size_t entries = (size_t)csr_entries(&a.csr);
    cl_mem arrays[] = {own_buffer(a.csr.start, (N + 1) * sizeof(cl_int)),
                       own_buffer(a.csr.column, entries * sizeof(cl_int)),
                       own_buffer(a.csr.value, entries * sizeof(double))};
    clspai_options options = options_for(METHOD_FSAI);
    clspai_opencl_matrix *matrix;
    clspai_solver *solver;

    OK(clspai_opencl_matrix_create(context, N, (int64_t)entries, arrays[0], arrays[1], CLSPAI_DOUBLE, arrays[2],
                                   &matrix));
    OK(clspai_opencl_solver_create(matrix, NULL, &options, &solver));
    write_buffer(arrays[2], later.csr.value, entries * sizeof(double));
    expect_solved_on_buffers(solver, &a, 1);
    OK(clspai_opencl_solver_refresh(solver, matrix, false));
    expect_solved_on_buffers(solver, &later, COLUMNS);
    OK(clspai_solver_refresh(solver, &a, false));

    later.csr.column[later.csr.start[1] - 1]++;
    write_buffer(arrays[1], later.csr.column, entries * sizeof(cl_int));
    FAILS(clspai_opencl_solver_refresh(solver, matrix, false), CLSPAI_ERROR_UNSUITABLE, "entries have moved");
    expect_solved_on_buffers(solver, &a, 1);
    clspai_solver_destroy(solver);
    clspai_opencl_matrix_destroy(matrix);
    for (int k = 0; k < 3; k++)
        clReleaseMemObject(arrays[k]);
    csr_free(&a.csr);
    csr_free(&later.csr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_method_keeps_its_m_and_follows_a_refresh),
        cmocka_unit_test(auto_chooses_again_when_a_refresh_takes_the_symmetry_away),
        cmocka_unit_test(a_hierarchy_is_built_anew_once_its_coarsening_no_longer_suits_the_values),
        cmocka_unit_test(a_refresh_that_is_refused_names_the_cause_and_leaves_the_old_system),
        cmocka_unit_test(a_solver_outlives_its_matrix_and_follows_a_refresh_of_the_callers_m),
        cmocka_unit_test(steps_of_refresh_and_solve_allocate_nothing_on_the_device),
        cmocka_unit_test(columns_of_any_scale_take_the_iterations_that_each_takes_alone),
        cmocka_unit_test(one_column_that_misses_is_the_reports_and_one_that_is_refused_leaves_all_of_x),
        cmocka_unit_test(columns_go_fewer_at_a_time_where_a_block_has_no_room),
        cmocka_unit_test(a_solve_with_nothing_to_do_measures_the_guess_and_passes_over_a_once),
        cmocka_unit_test(on_buffers_a_solver_sees_new_values_only_in_a_refresh),
    };

    return cmocka_run_group_tests(tests, adopt_queue, destroy_context);
}
