/* Patterns that grow on the device, against their twins in the reference. */
#include "inverse/building.h"
#include "inverse/tuning.h"
#include "sparse/model.h"

#include "api/handles.h"

static const char *const growing_flags[] = {[METHOD_SPAI] = "--adaptive --eps 0.1", [METHOD_FSAI] = "--adaptive"};

static struct csr model(const char *name)
{
    struct csr a;

    assert_done(model_create(&test_log, name, &a));
    return a;
}

/* A definite tridiagonal matrix, in which row 0 also meets every multiple of `every`. */
static struct csr band_with_a_hub(int32_t n, int32_t every)
{
    struct csr a;
    int32_t p = 0;

    assert_done(csr_create(&test_log, n, n, 5 * n, false, &a));
    for (int32_t i = 0; i < n; a.start[++i] = p)
        for (int32_t j = i % every ? i - 1 : 0; j < (i ? MIN(i + 2, n) : n); j = i && j < i - 1 ? i - 1 : j + 1)
            if (i || j < 2 || j % every == 0) {
                a.column[p] = j;
                a.value[p++] = i != j ? -0.7 - 0.2 * sin(i + j) : i ? 3 : 2.0 * n / every;
            }
    return a;
}

/* Random values leave no ties, so the device and its twin must choose alike. */
static void assert_grows_as_its_twin(const struct csr *a, struct options options)
{
    struct csr m, twin;

    build_verified(a, options, &m);
    assert_done(reference_build(&test_log, a, &options, &twin));
    assert_true(csr_entries(&twin) > a->rows);
    assert_close_and_free(m, twin, 1e-9);
}

/* Complex too under Oclgrind, which compiles quickly. */
static void grow_both_methods(int rows, int entries, enum kernel_choice kernel, const char *more)
{
    for (int is_complex = 0; is_complex <= is_simulated(); is_complex++)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI) {
            struct csr a = matrix_with_long_rows(entries, rows, is_complex, method == METHOD_FSAI);
            struct options options;
            char flags[128];

            snprintf(flags, sizeof flags, "%s %s", growing_flags[method], more);
            options = options_of_method((enum method)method, CLSPAI_DOUBLE, flags);
            options.kernel = kernel;
            assert_grows_as_its_twin(&a, options);
            csr_free(&a);
        }
}

TEST(a_single_work_item_grows_the_twins_pattern)
{
    tune_for_cpu_or_skip();
    grow_both_methods(4, 5, KERNEL_AUTO, "");
    if (!is_simulated())
        grow_both_methods(60, 12, KERNEL_AUTO, "--side right --step 2 --scale diag");
}

/* A real CPU has no such teams: see tuning_lanes. */
TEST(a_team_grows_the_twins_pattern_in_local_memory_and_in_scratch)
{
    if (!is_simulated() && !is_exhaustive())
        skip();
    test_device->serial = false;
    grow_both_methods(is_simulated() ? 1 : 60, is_simulated() ? 4 : 12, KERNEL_AUTO, "");
    grow_both_methods(is_simulated() ? 1 : 60, is_simulated() ? 3 : 12, KERNEL_SCRATCH, "");
}

TEST(rows_that_outgrow_each_capacity_class_start_again_in_the_next)
{
    if (is_simulated())
        skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI) {
        struct csr a = model(method == METHOD_SPAI ? "gen:ragged:7:0.3" : "gen:ragged:7"), m;
        struct options options =
            options_of_method((enum method)method, CLSPAI_DOUBLE, "--adaptive --eps 0 --step 20 --max-entries 140");
        struct row_counts counts = build_verified(&a, options, &m);

        assert_int_equal(m.start[m.rows] - m.start[m.rows - 1], 140);
        assert_int_equal(counts.unconverged, method == METHOD_SPAI ? a.rows : a.rows - 140);
        options.memory = 1 << 20;
        assert_close_and_free(m_of(&a, options), m, 0);
        csr_free(&a);
    }
}

TEST(every_scalar_type_grows_a_right_m)
{
    if (is_simulated())
        skip();
    for (int scalar = CLSPAI_FLOAT; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI) {
            bool stands_for_all = scalar == (method == METHOD_SPAI ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_COMPLEX_FLOAT);
            struct csr a =
                matrix_with_long_rows(12, 40, scalar_is_complex((clspai_scalar)scalar), method == METHOD_FSAI);
            struct options options =
                options_of_method((enum method)method, (clspai_scalar)scalar, growing_flags[method]);

            if (scalar == CLSPAI_COMPLEX_DOUBLE && (stands_for_all || is_exhaustive()))
                assert_grows_as_its_twin(&a, options);
            else if (stands_for_all || is_exhaustive())
                build_verified(&a, options, NULL);
            csr_free(&a);
        }
}

TEST(a_row_meets_eps_or_is_counted)
{
    if (is_simulated())
        skip();
    struct csr a = model("gen:grid7:6:0.3"), m;
    struct options options = options_from("--adaptive --eps 0.15 --max-entries 12");
    struct row_counts counts = build_verified(&a, options, &m);
    struct reference_result result;

    assert_done(reference_check(&test_log, &a, &(struct reference_subject){.m = &m}, &options, 0, &result));
    assert_in_range(result.unconverged, 1, a.rows - 1);
    assert_int_equal(counts.unconverged, result.unconverged);
    csr_free(&m);
    csr_free(&a);
}

TEST(zero_diagonals_dependent_rows_and_extreme_sizes_do_not_stop_the_growth)
{
    if (is_simulated())
        skip();
    struct csr exchange = SPARSE(3, 0, 2, 0, 0, 0, 4, 8, 0, 0), singular = SPARSE(3, 1, 1, 0, 1, 1, 0, 0, 0, 0);
    struct csr parallel = SPARSE(2, 1, 1, 1, 1 + 1e-9), a = model("gen:grid7:4:0.3"), m;
    struct options options = options_from("--adaptive --eps 0.01");

    assert_int_equal(build_verified(&exchange, options, NULL).unconverged, 0);
    assert_int_equal(build_verified(&parallel, options, NULL).unconverged, 0);
    assert_int_equal(build_verified(&singular, options, NULL).unconverged, 3);
    build_verified(&a, options = options_from("--adaptive --eps 0.2"), &m);
    scale_values(&a, 1e200);
    scale_values(&m, 1e-200);
    assert_close_and_free(m_of(&a, options), m, 1e-12);
    csr_free(&exchange);
    csr_free(&singular);
    csr_free(&parallel);
    csr_free(&a);
}

TEST(dense_rows_and_columns_bound_the_candidates_and_are_counted)
{
    if (is_simulated())
        skip();
    for (int32_t n = 200; n <= 5000; n += 4800)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI) {
            struct csr a = method == METHOD_SPAI ? bordered_matrix(n, 1, false) : arrow_matrix(n, n - 1);
            const char *flags = method == METHOD_SPAI ? "--adaptive --eps 0.25 --max-entries 4" : "--adaptive";
            struct row_counts counts =
                build_verified(&a, options_of_method((enum method)method, CLSPAI_DOUBLE, flags), NULL);

            assert_int_equal(counts.bounded > 0, n > 1024);
            csr_free(&a);
        }
}

/* The hubs come first, so what the later rows read of them lacks their diagonals. */
TEST(fsai_reads_little_of_a_hub_and_still_weighs_it_right)
{
    struct csr a;
    struct options options = options_from("--method fsai --adaptive --max-entries 4 --step 1 --eps 0");

    if (is_simulated())
        skip();
    a = bordered_matrix(DENSE_ROW + 1, 3, true);
    /* Now no row gains by a far neighbour of a hub, which only the twin would see. */
    for (int32_t hub = 0; hub < 3; hub++)
        a.value[csr_find(&a, 7 * hub, 7 * hub)] *= 100;
    assert_in_range(build_verified(&a, options, NULL).bounded, a.rows / 2, a.rows - SAMPLED);
    assert_grows_as_its_twin(&a, options);
    csr_free(&a);
}

/* Enough rows for a sample to size their storage, of which a few take far more than the rest: they adopt a hub, which
 * crowds them. */
TEST(storage_made_to_measure_changes_no_entry)
{
    if (is_simulated())
        skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI) {
        struct csr a = band_with_a_hub(9000, 30), m, part;
        struct options options =
            options_of_method((enum method)method, CLSPAI_DOUBLE, "--adaptive --eps 0.01 --max-entries 12");
        struct inverse *few;

        assert_int_equal(build_verified(&a, options, &m).bounded > 0, method == METHOD_SPAI);
        assert_done(try_build(&a, &options, &(struct row_range){0, 100}, &few));
        part = downloaded(&few->m);
        assert_memory_equal(part.start, m.start, 101 * sizeof *m.start);
        assert_memory_equal(part.column, m.column, (size_t)m.start[100] * sizeof *m.column);
        inverse_destroy(few);
        csr_free(&part);
        csr_free(&m);
        csr_free(&a);
    }
}

TEST(adaptive_fsai_refuses_an_indefinite_matrix_and_takes_a_negative_one)
{
    if (is_simulated())
        skip();
    struct csr indefinite = SPARSE(2, 1, 2, 2, 1), a = model("gen:grid7:4"), g;
    struct options options = options_from("--method fsai --adaptive");
    struct inverse *preconditioner;

    assert_fails(&test_log, try_build(&indefinite, &options, NULL, &preconditioner), CLSPAI_ERROR_UNSUITABLE, "row 2");
    build_verified(&a, options, &g);
    scale_values(&a, -1);
    assert_close_and_free(m_of(&a, options), g, 0);
    csr_free(&indefinite);
    csr_free(&a);
}

TEST(orsirr_2_gives_the_table_of_grote_and_huckle)
{
    static const double table[][3] = {
        {0.6, 14.263, 0.320}, {0.5, 11.295, 0.607}, {0.4, 8.977, 0.891}, {0.3, 7.125, 1.531}, {0.2, 4.806, 3.407}};
    const char *shared = getenv("CLSPAI_SHARED");
    clspai_context *context;
    clspai_matrix *a;
    char path[4096];

    if (!shared || is_simulated())
        skip();
    snprintf(path, sizeof path, "%s/matrices/orsirr_2.mtx", shared);
    assert_int_equal(clspai_context_create(&context), CLSPAI_OK);
    assert_ok(&context->log, clspai_matrix_read(context, path, &a));
    for (int k = 0; k < COUNT(table); k++) {
        struct options options = options_from("--adaptive --side right");
        struct csr m;
        double norm;

        OPTIONS_GIVE(&options, OPTION_EPS, eps, table[k][0]);
        build_verified(&a->csr, options, &m);
        assert_done(reference_residual(&test_log, &a->csr, &m, &options, &norm));
        assert_near(norm, table[k][1], 0.01 * table[k][1]);
        assert_near((double)csr_entries(&m) / csr_entries(&a->csr), table[k][2], 0.01 * table[k][2]);
        csr_free(&m);
    }
    clspai_matrix_destroy(a);
    clspai_context_destroy(context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_single_work_item_grows_the_twins_pattern),
        device_test(a_team_grows_the_twins_pattern_in_local_memory_and_in_scratch),
        device_test(rows_that_outgrow_each_capacity_class_start_again_in_the_next),
        device_test(every_scalar_type_grows_a_right_m),
        device_test(a_row_meets_eps_or_is_counted),
        device_test(zero_diagonals_dependent_rows_and_extreme_sizes_do_not_stop_the_growth),
        device_test(dense_rows_and_columns_bound_the_candidates_and_are_counted),
        device_test(fsai_reads_little_of_a_hub_and_still_weighs_it_right),
        device_test(storage_made_to_measure_changes_no_entry),
        device_test(adaptive_fsai_refuses_an_indefinite_matrix_and_takes_a_negative_one),
        device_test(orsirr_2_gives_the_table_of_grote_and_huckle),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
