/* Every step of the set-up on small complex matrices. This is for Oclgrind, which compiles quickly and runs slowly. */
#include "inverse/building.h"
#include "inverse/tuning.h"

static void tune_or_skip(bool serial)
{
    if (!is_simulated() && !is_exhaustive())
        skip();
    tune_for_gpu();
    if (serial)
        tune_for_cpu_or_skip();
}

static void fit_each_method(int longest, clspai_scalar scalar, enum tier tier)
{
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = matrix_with_long_rows(longest, 2, true, method == METHOD_FSAI);
        struct options options = options_of_method((enum method)method, scalar, "");

        if (build_verified(&a, tier == TIER_SCRATCH ? scratch_only(options) : options, NULL).by_tier[tier] == 0)
            fail_msg("%s, scalar %d, rows of %d: none in tier %d", method_flags[method], scalar, longest, tier);
        csr_free(&a);
    }
}

TEST(each_tier_is_right_on_a_gpu)
{
    tune_or_skip(false);
    fit_each_method(3, CLSPAI_COMPLEX_DOUBLE, TIER_ITEM);
    fit_each_method(9, CLSPAI_COMPLEX_DOUBLE, TIER_TEAM);
    fit_each_method(17, CLSPAI_COMPLEX_FLOAT, TIER_TEAM);
    fit_each_method(3, CLSPAI_COMPLEX_FLOAT, TIER_SCRATCH);
    fit_each_method(17, CLSPAI_COMPLEX_DOUBLE, TIER_SCRATCH);
}

TEST(each_tier_is_right_on_a_cpu)
{
    tune_or_skip(true);
    fit_each_method(10, CLSPAI_COMPLEX_DOUBLE, TIER_TEAM);
    fit_each_method(5, CLSPAI_COMPLEX_DOUBLE, TIER_SCRATCH);
}

TEST(patterns_scaling_and_the_filter_are_right)
{
    static const char *const flags[] = {
        "--method isai --power 2 --threshold 0.05 --max-entries 4 --side right --scale match --filter 0.05",
        "--method fsai --power 2 --max-entries 4 --scale diag --filter 0.05",
        "--method jacobi",
    };

    tune_or_skip(false);
    for (int k = 0; k < COUNT(flags); k++) {
        struct csr a = matrix_with_long_rows(7, 4, true, strstr(flags[k], "fsai") != NULL);

        build_verified(&a, options_from(flags[k]), NULL);
        csr_free(&a);
    }
}

/* One row is all that Oclgrind has time for. */
TEST(a_row_that_meets_two_dense_rows_is_the_same_in_a_team_and_in_scratch)
{
    struct options options = options_from("--max-entries 6");
    struct csr a, m[2];

    tune_or_skip(false);
    a = made_complex(bordered_matrix(DENSE_ROW + 1, 2, false));
    for (int k = 0; k < 2; k++) {
        struct inverse *part;

        options.kernel = k ? KERNEL_SCRATCH : KERNEL_AUTO;
        assert_done(try_build(&a, &options, &(struct row_range){0, 1}, &part));
        assert_int_equal(part->base.rows.by_tier[k ? TIER_SCRATCH : TIER_TEAM], 1);
        m[k] = downloaded(&part->m);
        inverse_destroy(part);
    }
    assert_close_and_free(m[0], m[1], 1e-11);
    csr_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(each_tier_is_right_on_a_gpu),
        device_test(each_tier_is_right_on_a_cpu),
        device_test(patterns_scaling_and_the_filter_are_right),
        device_test(a_row_that_meets_two_dense_rows_is_the_same_in_a_team_and_in_scratch),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
