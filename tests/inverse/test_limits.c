/* Dense rows of A, and limits on memory. */
#include "inverse/building.h"
#include "inverse/tuning.h"
#include "sparse/model.h"

TEST(one_dense_row_and_several_are_right_on_both_sides_of_the_limit)
{
    for (int hubs = 1; hubs <= 3; hubs += 2)
        for (int32_t n = DENSE_ROW; n <= DENSE_ROW + 1; n++)
            for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
                struct csr a = bordered_matrix(n, hubs, method == METHOD_FSAI);
                struct options options = options_of_method((enum method)method, CLSPAI_DOUBLE, "--max-entries 16");

                assert_int_equal(build_verified(&a, options, NULL).capped, method == METHOD_FSAI ? 0 : hubs);
                csr_free(&a);
            }
}

struct launches {
    int listing, multiplying;
};

static void count_launch(void *data, const char *notice)
{
    struct launches *launches = data;

    if (strstr(notice, "launch") && strstr(notice, "row_products.cl"))
        *(strstr(notice, "multiply_pairs") ? &launches->multiplying : &launches->listing) += 1;
}

TEST(a_refresh_multiplies_the_dense_rows_without_listing_them_again)
{
    struct csr a = bordered_matrix(DENSE_ROW + 1, 3, false);
    struct options options = options_of_method(METHOD_SPAI, CLSPAI_DOUBLE, "--max-entries 16");
    struct launches build = {0}, refresh = {0};
    struct device_csr copy = uploaded(&a, &options);
    struct log before = test_log;
    struct inverse *inverse;

    test_log.notice = count_launch;
    test_log.notice_data = &build;
    test_device->profiles = true;
    assert_done(try_build(&a, &options, NULL, &inverse));
    test_log.notice_data = &refresh;
    assert_done(inverse->base.kind->refresh(&inverse->base, &copy));
    test_device->profiles = false;
    test_log = before;
    assert_true(build.listing > 0 && build.multiplying > 0);
    assert_int_equal(refresh.listing, 0);
    assert_int_equal(refresh.multiplying, build.multiplying);
    verify(&a, &options, inverse);
    inverse_destroy(inverse);
    device_csr_free(&copy);
    csr_free(&a);
}

TEST(the_square_of_an_arrow_is_capped_and_never_held)
{
    struct csr a = arrow_matrix(20000, 19999);
    struct options options = options_from("--method isai --power 2 --max-entries 6");
    struct inverse *preconditioner;

    test_device->bytes_peak = 0;
    assert_done(try_build(&a, &options, NULL, &preconditioner));
    assert_int_equal(preconditioner->base.rows.capped, a.rows);
    assert_int_equal(preconditioner->m.entries, 6 * a.rows);
    assert_true(test_device->bytes_peak - preconditioner->base.workspace_bytes < (size_t)a.rows * 400);
    inverse_destroy(preconditioner);
    csr_free(&a);
}

/* The square of the first is full. The rows of the second show their length only in a high power. */
TEST(a_power_past_the_limit_on_entries_is_refused_before_any_of_it_is_made)
{
    static const char *const flags[] = {"--power 2 --max-entries 1000000", "--power 60 --max-entries 1000000"};
    struct csr a[2] = {arrow_matrix(46341, 0)};

    assert_done(model_create(&test_log, "gen:grid7:40", &a[1]));
    for (int k = 0; k < COUNT(flags); k++) {
        test_device->bytes_peak = test_device->bytes_held;
        assert_refused(&a[k], options_from(flags[k]), CLSPAI_ERROR_UNSUITABLE, "past the limit of 2147483647");
        assert_true(test_device->bytes_peak < 64 << 20);
        csr_free(&a[k]);
    }
}

TEST(a_limit_on_memory_bounds_the_work_space_and_changes_no_bit)
{
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = random_matrix(5, false, method == METHOD_FSAI);
        struct options options = scratch_only(options_of_method((enum method)method, CLSPAI_DOUBLE, "--power 2"));
        struct csr unlimited = m_of(&a, options);
        struct inverse *limited;

        options.memory = 30000;
        assert_done(try_build(&a, &options, NULL, &limited));
        assert_in_range(limited->base.workspace_bytes, 1, options.memory);
        assert_close_and_free(downloaded(&limited->m), unlimited, 0);
        inverse_destroy(limited);
        csr_free(&a);
    }
}

static void assert_named_size_works(struct csr a, struct options options)
{
    const char *words = "raise it to ";

    options.memory = 8;
    assert_refused(&a, options, CLSPAI_ERROR_MEMORY, words);
    options.memory = 1024 * strtol(strpbrk(strstr(test_log.message, words), "0123456789"), NULL, 10);
    assert_in_range(options.memory, 1024, 100000);
    build_verified(&a, options, NULL);
    csr_free(&a);
}

TEST(a_row_that_cannot_fit_the_limit_names_a_size_that_works)
{
    double complex ones[20 * 20];

    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
        assert_named_size_works(mixed_matrix(40, false, method == METHOD_FSAI),
                                scratch_only(options_from(method_flags[method])));
    assert_named_size_works(random_matrix(2, false, false), scratch_only(options_from("--power 2")));
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI)
        assert_named_size_works(
            mixed_matrix(20, false, method == METHOD_FSAI),
            scratch_only(options_of_method((enum method)method, CLSPAI_DOUBLE, "--adaptive --eps 0 --max-entries 40")));
    /* Every row falls back on spai, whose slice is larger. */
    for (int k = 0; k < COUNT(ones); k++)
        ones[k] = 1;
    assert_named_size_works(sparse_of(20, ones), options_from("--method isai"));
    assert_named_size_works(bordered_matrix(DENSE_ROW + 1, 2, false), scratch_only(options_from("--max-entries 12")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(one_dense_row_and_several_are_right_on_both_sides_of_the_limit),
        device_test(a_refresh_multiplies_the_dense_rows_without_listing_them_again),
        device_test(the_square_of_an_arrow_is_capped_and_never_held),
        device_test(a_power_past_the_limit_on_entries_is_refused_before_any_of_it_is_made),
        device_test(a_limit_on_memory_bounds_the_work_space_and_changes_no_bit),
        device_test(a_row_that_cannot_fit_the_limit_names_a_size_that_works),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
