/* Applying, loading and refreshing M, on host arrays and on the caller's own buffers. */
#include "api/calls.h"
#include "base/scalar.h"

#include <math.h>
#include <stdlib.h>

static void negate(clspai_matrix *a)
{
    for (int32_t p = 0; p < csr_entries(&a->csr); p++)
        csr_set_value(&a->csr, (size_t)p, -csr_value(&a->csr, (size_t)p));
}

/* For a factor, M^T x = conj(M conj(x)) and M^H = M. */
static double complex *expected_product(const clspai_matrix *m, clspai_operation operation, const double complex *x)
{
    double complex input[N], *between, *y;

    if (!m->is_factor)
        return host_product(&m->csr, operation, x);
    for (int i = 0; i < N; i++)
        input[i] = operation == CLSPAI_TRANSPOSE ? conj(x[i]) : x[i];
    between = host_product(&m->csr, CLSPAI_PLAIN, input);
    y = host_product(&m->csr, CLSPAI_ADJOINT, between);
    for (int i = 0; i < N; i++)
        y[i] = (m->is_negative ? -1 : 1) * (operation == CLSPAI_TRANSPOSE ? conj(y[i]) : y[i]);
    free(between);
    return y;
}

static void expect_applies_as(clspai_preconditioner *m, const clspai_matrix *exported, clspai_scalar scalar)
{
    double complex *x = random_vector(N, scalar_is_complex(scalar), 1), in_place[N], y[N];

    for (clspai_operation operation = CLSPAI_PLAIN; operation <= CLSPAI_ADJOINT; operation++) {
        double complex *expected = expected_product(exported, operation, x);

        scalar_convert(N, CLSPAI_COMPLEX_DOUBLE, x, scalar, in_place);
        OK(clspai_preconditioner_apply(m, operation, scalar, in_place, in_place));
        scalar_convert(N, scalar, in_place, CLSPAI_COMPLEX_DOUBLE, y);
        assert_near(vector_error(N, y, expected), 0, scalar_is_single(scalar) ? 1e-6 : 1e-13);
        free(expected);
    }
    free(x);
}

static void expect_equals_fresh_build(clspai_preconditioner *m, const clspai_matrix *a, enum method method)
{
    clspai_preconditioner *fresh = build(a, method);
    clspai_matrix *exported;

    OK(clspai_preconditioner_export(fresh, &exported));
    expect_applies_as(m, exported, CLSPAI_DOUBLE);
    clspai_matrix_destroy(exported);
    clspai_preconditioner_destroy(fresh);
}

TEST(a_real_m_applies_to_vectors_of_every_type)
{
    for (int factor = 0; factor < 2; factor++) {
        clspai_matrix a = band(factor ? 0 : 0.3, false, 2), *exported;
        clspai_preconditioner *m;

        negate(&a);
        m = build(&a, factor ? METHOD_FSAI : METHOD_SPAI);
        OK(clspai_preconditioner_export(m, &exported));
        assert_int_equal(exported->is_negative, factor);
        for (clspai_scalar scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
            expect_applies_as(m, exported, scalar);
        clspai_matrix_destroy(exported);
        clspai_preconditioner_destroy(m);
        csr_free(&a.csr);
    }
}

TEST(a_loaded_complex_m_tells_its_transpose_from_its_adjoint)
{
    for (int factor = 0; factor < 2; factor++) {
        clspai_matrix saved = band(0.3, true, 3);
        clspai_preconditioner *m;
        double real[N] = {0};

        saved.is_factor = saved.is_negative = factor;
        OK(clspai_preconditioner_load(context, &saved, NULL, &m));
        expect_applies_as(m, &saved, CLSPAI_COMPLEX_DOUBLE);
        FAILS(clspai_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, real, real), CLSPAI_ERROR_ARGUMENT,
              "complex");
        FAILS(clspai_preconditioner_refresh(m, &saved), CLSPAI_ERROR_ARGUMENT, "loaded");
        expect_applies_as(m, &saved, CLSPAI_COMPLEX_DOUBLE);
        clspai_preconditioner_destroy(m);
        csr_free(&saved.csr);
    }
}

TEST(an_m_with_no_settings_keeps_its_own_pattern_through_a_load)
{
    clspai_matrix a = band(0.3, false, 13), *m, *again;
    clspai_options options = options_with(METHOD_SPAI);
    clspai_preconditioner *built, *loaded;
    clspai_report *report;

    OPTIONS_GIVE(&options.values, OPTION_POWER, power, 0);
    OK(clspai_preconditioner_create(context, &a, &options, &built));
    OK(clspai_preconditioner_export(built, &m));
    m->settings[0] = '\0';
    OK(clspai_preconditioner_load(context, m, NULL, &loaded));
    OK(clspai_preconditioner_export(loaded, &again));
    OK(clspai_matrix_check(context, &a, again, NULL, 0, &report));
    assert_true(clspai_report_number(report, "check.passed") == 1);
    clspai_report_destroy(report);
    clspai_matrix_destroy(m);
    clspai_matrix_destroy(again);
    clspai_preconditioner_destroy(built);
    clspai_preconditioner_destroy(loaded);
    csr_free(&a.csr);
}

TEST(a_refresh_equals_a_fresh_build_and_allocates_nothing)
{
    for (int factor = 0; factor < 2; factor++) {
        enum method method = factor ? METHOD_FSAI : METHOD_SPAI;
        clspai_matrix a = band(factor ? 0 : 0.3, false, 4), later = band(factor ? 0 : 0.1, false, 5);
        clspai_preconditioner *m = build(&a, method);
        int64_t allocations;

        negate(&later);
        expect_equals_fresh_build(m, &a, method);
        allocations = context->device->allocations;
        OK(clspai_preconditioner_refresh(m, &later));
        assert_int_equal(context->device->allocations, allocations);
        expect_equals_fresh_build(m, &later, method);
        clspai_preconditioner_destroy(m);
        csr_free(&a.csr);
        csr_free(&later.csr);
    }
}

TEST(a_refresh_on_another_pattern_is_refused_and_changes_nothing)
{
    clspai_matrix a = band(0.3, false, 6), moved = band(0.3, false, 7), complex_values = band(0.3, true, 7);
    clspai_matrix other = {.csr = random_band(N, 8, 0.3, 1.1, false, 7)};
    clspai_preconditioner *m = build(&a, METHOD_SPAI);

    moved.csr.column[moved.csr.start[50]]--;
    FAILS(clspai_preconditioner_refresh(m, &moved), CLSPAI_ERROR_UNSUITABLE, "moved");
    FAILS(clspai_preconditioner_refresh(m, &other), CLSPAI_ERROR_UNSUITABLE, "entries");
    FAILS(clspai_preconditioner_refresh(m, &complex_values), CLSPAI_ERROR_UNSUITABLE, "complex");
    expect_equals_fresh_build(m, &a, METHOD_SPAI);
    clspai_preconditioner_destroy(m);
    csr_free(&a.csr);
    csr_free(&moved.csr);
    csr_free(&other.csr);
    csr_free(&complex_values.csr);
}

TEST(after_a_failed_refresh_m_is_refused_until_one_succeeds)
{
    clspai_matrix a = band(0, false, 8), skewed = band(0.3, false, 8);
    clspai_preconditioner *m = build(&a, METHOD_FSAI);
    double x[N] = {0};
    clspai_report *report;

    FAILS(clspai_preconditioner_refresh(m, &skewed), CLSPAI_ERROR_UNSUITABLE, "symmetric");
    FAILS(clspai_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, x, x), CLSPAI_ERROR_ARGUMENT, "refresh");
    FAILS(clspai_solve(context, &a, m, NULL, CLSPAI_DOUBLE, x, x, &report), CLSPAI_ERROR_ARGUMENT, "refresh");
    OK(clspai_preconditioner_refresh(m, &a));
    expect_equals_fresh_build(m, &a, METHOD_FSAI);
    clspai_preconditioner_destroy(m);
    csr_free(&a.csr);
    csr_free(&skewed.csr);
}

static void read_own(cl_mem memory, size_t bytes, void *target)
{
    assert_int_equal(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, bytes, target, 0, NULL, NULL), CL_SUCCESS);
}

static size_t value_bytes(const struct csr *a)
{
    return (size_t)csr_entries(a) * sizeof(double);
}

/* The library alone keeps the pattern's buffers alive. */
static clspai_status name_buffers(const struct csr *a, int32_t entries, cl_mem values, clspai_opencl_matrix **out)
{
    cl_mem start = own_buffer(a->start, (N + 1) * sizeof(cl_int));
    cl_mem column = own_buffer(a->column, (size_t)entries * sizeof(cl_int));
    clspai_status status = clspai_opencl_matrix_create(context, N, entries, start, column, CLSPAI_DOUBLE, values, out);

    clReleaseMemObject(start);
    clReleaseMemObject(column);
    return status;
}

TEST(the_callers_buffers_are_built_from_refreshed_and_solved_on_in_place)
{
    clspai_matrix a = band(0.3, false, 10), later = band(0.1, false, 11);
    clspai_options options = options_with(METHOD_SPAI);
    double ones[N], on_host[N] = {0}, on_device[N], kept[5 * N];
    cl_mem values = own_buffer(a.csr.value, value_bytes(&a.csr)), b, x = own_buffer(on_host, sizeof on_host);
    clspai_opencl_matrix *matrix;
    clspai_preconditioner *m;
    clspai_report *reports[2];

    for (int i = 0; i < N; i++)
        ones[i] = 1;
    b = own_buffer(ones, sizeof ones);
    OK(name_buffers(&a.csr, csr_entries(&a.csr), values, &matrix));
    OK(clspai_opencl_preconditioner_create(matrix, &options, &m));
    assert_ptr_equal(m->a.value->memory, values);
    expect_equals_fresh_build(m, &a, METHOD_SPAI);

    clEnqueueWriteBuffer(queue, values, CL_FALSE, 0, value_bytes(&a.csr), later.csr.value, 0, NULL, NULL);
    OK(clspai_opencl_preconditioner_refresh(m, values));
    OK(clspai_opencl_solve(matrix, m, NULL, CLSPAI_DOUBLE, b, x, &reports[0]));
    OK(clspai_solve(context, &later, NULL, &options, CLSPAI_DOUBLE, ones, on_host, &reports[1]));
    read_own(x, sizeof on_device, on_device);
    assert_true(clspai_report_number(reports[0], "converged") == 1);
    assert_memory_equal(on_device, on_host, sizeof on_host);

    OK(clspai_opencl_preconditioner_apply(m, CLSPAI_TRANSPOSE, CLSPAI_DOUBLE, b, x));
    OK(clspai_preconditioner_apply(m, CLSPAI_TRANSPOSE, CLSPAI_DOUBLE, ones, on_host));
    read_own(x, sizeof on_device, on_device);
    assert_memory_equal(on_device, on_host, sizeof on_host);
    FAILS(clspai_opencl_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_DOUBLE, x, x), CLSPAI_ERROR_ARGUMENT, "x != y");
    FAILS(clspai_opencl_preconditioner_apply(m, CLSPAI_PLAIN, CLSPAI_COMPLEX_DOUBLE, b, x), CLSPAI_ERROR_ARGUMENT,
          "x holds 720 bytes");

    OK(clspai_preconditioner_refresh(m, &a));
    read_own(values, value_bytes(&a.csr), kept);
    assert_memory_equal(kept, later.csr.value, value_bytes(&a.csr));
    expect_equals_fresh_build(m, &a, METHOD_SPAI);

    for (int k = 0; k < 2; k++)
        clspai_report_destroy(reports[k]);
    for (int k = 0; k < 3; k++)
        clReleaseMemObject((cl_mem[]){values, b, x}[k]);
    clspai_preconditioner_destroy(m);
    clspai_opencl_matrix_destroy(matrix);
    csr_free(&a.csr);
    csr_free(&later.csr);
}

TEST(faults_in_the_callers_buffers_are_refused_with_their_row)
{
    const char *const causes[] = {"index 0 has a wrong start",    "index 39 has a wrong start", "index 89 has a wrong",
                                  "index 40 has a column out of", "index 40 has columns that",  "index 40 holds NaN"};

    for (int fault = 0; fault < COUNT(causes); fault++) {
        struct csr a = band(0, false, 12).csr;
        int32_t entries = csr_entries(&a), p = a.start[40];
        int32_t *const places[] = {&a.start[0], &a.start[40], &a.start[N], &a.column[p], &a.column[p + 1]};
        const int32_t wrong[] = {1, INT32_MAX, entries - 1, N, a.column[p]};
        clspai_opencl_matrix *matrix;
        cl_mem values;

        if (fault < COUNT(places))
            *places[fault] = wrong[fault];
        else
            a.value[p] = NAN;
        values = own_buffer(a.value, (size_t)entries * sizeof(double));
        FAILS(name_buffers(&a, entries, values, &matrix), CLSPAI_ERROR_INPUT, causes[fault]);
        clReleaseMemObject(values);
        csr_free(&a);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_real_m_applies_to_vectors_of_every_type),
        cmocka_unit_test(a_loaded_complex_m_tells_its_transpose_from_its_adjoint),
        cmocka_unit_test(an_m_with_no_settings_keeps_its_own_pattern_through_a_load),
        cmocka_unit_test(a_refresh_equals_a_fresh_build_and_allocates_nothing),
        cmocka_unit_test(a_refresh_on_another_pattern_is_refused_and_changes_nothing),
        cmocka_unit_test(after_a_failed_refresh_m_is_refused_until_one_succeeds),
        cmocka_unit_test(the_callers_buffers_are_built_from_refreshed_and_solved_on_in_place),
        cmocka_unit_test(faults_in_the_callers_buffers_are_refused_with_their_row),
    };

    return cmocka_run_group_tests(tests, adopt_queue, destroy_context);
}
