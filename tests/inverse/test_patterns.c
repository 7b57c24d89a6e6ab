/* Static patterns under every scaling and filter, and refreshing M on them. */
#include "inverse/building.h"

static const char *const pattern_flags[] = {
    "",
    "--power 0",
    "--power 3",
    "--power 2 --threshold 0.1",
    "--max-entries 1",
    "--power 3 --max-entries 9",
    "--power 2 --threshold 0.1 --max-entries 3",
    "--power 2 --filter 0.05",
    "--scale diag",
    "--scale diag --power 2 --threshold 0.1 --filter 0.02",
    "--scale match",
    "--scale match --power 2 --max-entries 7 --filter 0.05",
};

/* Runs `test` for each method, side and entry of pattern_flags that go together. */
static void for_each_setting(void (*test)(struct csr *a, struct options options))
{
    for (int way = 0; way <= COUNT(sided_flags); way++)
        for (int k = 0; k < COUNT(pattern_flags); k++) {
            bool fsai = way == COUNT(sided_flags);
            char flags[SETTINGS_SIZE];

            if (fsai && strstr(pattern_flags[k], "match"))
                continue;
            struct csr a = random_matrix((uint64_t)k, false, fsai);

            /* Large entries off the diagonal make the matching permute. */
            for (int32_t p = 0; strstr(pattern_flags[k], "match") && p < csr_entries(&a); p++)
                a.value[p] = p % 3 == 0 ? 30 * a.value[p] : a.value[p];
            snprintf(flags, sizeof flags, "%s %s", fsai ? "--method fsai" : sided_flags[way], pattern_flags[k]);
            test(&a, options_from(flags));
            csr_free(&a);
        }
}

static void build_twice(struct csr *a, struct options options)
{
    struct csr m;

    build_verified(a, options, &m);
    assert_close_and_free(m_of(a, options), m, 0);
}

TEST(every_static_pattern_scaling_and_filter_is_right_and_gives_the_same_bits_again)
{
    for_each_setting(build_twice);
}

TEST(a_power_past_the_closure_adds_nothing)
{
    struct csr a = random_matrix(3, false, false);

    assert_close_and_free(m_of(&a, options_from("--power 1024 --max-entries 5")),
                          m_of(&a, options_from("--power 48 --max-entries 5")), 0);
    csr_free(&a);
}

TEST(capped_rows_are_counted_and_ties_go_to_the_lower_column)
{
    struct csr a = SPARSE(4, 9, 1, -1, 1, 0, 9, 0, 0, 1, 2, 9, 3, 0, 0, 1, 9), m;

    assert_int_equal(build_verified(&a, options_from("--max-entries 2"), &m).capped, 2);
    assert_memory_equal(m.column, ((int32_t[]){0, 1, 1, 2, 3, 2, 3}), 7 * sizeof *m.column);
    csr_free(&m);
    csr_free(&a);
}

static struct options with_pattern(struct options options, const struct csr *pattern)
{
    options.given &= ~(OPTION_BIT(OPTION_POWER) | OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_FILTER));
    options.threshold = options.filter = 0;
    OPTIONS_GIVE(&options, OPTION_PATTERN, pattern, pattern);
    return options;
}

TEST(a_users_pattern_may_have_empty_rows_and_no_diagonal)
{
    struct csr a = SPARSE(4, 4, 1, 0, 1, 1, 4, 1, 0, 0, 1, 4, 1, 1, 0, 1, 4);
    struct csr pattern = SPARSE(4, 0, 1, 0, 1, 0, 0, 0, 0, 1, 1, 1, 0, 0, 1, 0, 0), wrong = SPARSE(1, 1);

    for (int k = 0; k < 2 * COUNT(sided_flags); k++) {
        struct options options = with_pattern(options_from(sided_flags[k / 2]), &pattern);

        assert_true(build_verified(&a, k % 2 ? scratch_only(options) : options, NULL).zero >= 1);
    }
    build_verified(&a, with_pattern(options_from("--scale match"), &pattern), NULL);
    assert_int_equal(build_verified(&a, with_pattern(options_from("--method fsai"), &pattern), NULL).zero, 0);
    assert_refused(&a, with_pattern(options_from(""), &wrong), CLSPAI_ERROR_UNSUITABLE, "the pattern is 1 x 1");
    csr_free(&wrong);
    csr_free(&pattern);
    csr_free(&a);
}

TEST(a_pattern_with_no_entries_gives_zero_rows)
{
    struct csr a = SPARSE(2, 2, 1, 1, 2), pattern = SPARSE(2, 0, 0, 0, 0);

    for (int k = 0; k < COUNT(sided_flags); k++)
        assert_int_equal(build_verified(&a, with_pattern(options_from(sided_flags[k]), &pattern), NULL).zero, 2);
    csr_free(&pattern);
    csr_free(&a);
}

static void refresh_and_compare(struct csr *a, struct options options)
{
    struct device_csr values = uploaded(a, &options);
    struct inverse *preconditioner;
    const struct device_csr *transposed;
    struct csr old, m, expected;
    int64_t allocations;

    assert_done(inverse_build(&(struct subject){&values, NULL, .range = NULL}, &options, &preconditioner));
    if (options.method != METHOD_FSAI)
        assert_done(gather_transpose(&preconditioner->m, &preconditioner->transposed));
    transposed = &preconditioner->transposed.matrix;
    old = downloaded(&preconditioner->m);
    /* A scaling is kept, so it is that of a fresh build only if the new values are a multiple of the old. */
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            a->value[p] *= options.scale != SCALE_NONE ? -1 : 1 / (1 + 0.1 * abs(a->column[p] - i));
    assert_done(device_csr_upload_values(a, &values));
    buffers_trim(test_device);
    allocations = test_device->allocations;
    assert_done(preconditioner->base.kind->refresh(&preconditioner->base, &values));
    assert_int_equal(test_device->allocations, allocations);

    m = downloaded(&preconditioner->m);
    assert_done(csr_transpose(&test_log, &m, &expected));
    assert_close_and_free(downloaded(transposed), expected, 0);
    assert_close_and_free(m, m_of(a, with_pattern(options, &old)), 0);
    csr_free(&old);
    inverse_destroy(preconditioner);
    device_csr_free(&values);
}

TEST(a_refresh_is_a_fresh_build_on_that_pattern_and_allocates_nothing)
{
    for_each_setting(refresh_and_compare);
}

TEST(a_refresh_follows_rows_into_the_fallback_and_out_of_it)
{
    struct csr a = SPARSE(3, 2, 1, 0, 1, 1, 1, 0, 1, 3);
    struct options options = options_from("--method isai");
    struct device_csr values = uploaded(&a, &options);
    struct inverse *preconditioner;

    assert_done(inverse_build(&(struct subject){&values, &a, .range = NULL}, &options, &preconditioner));
    for (int k = 1; k <= 4; k++) {
        a.value[0] = 2 - k % 2;
        assert_done(device_csr_upload_values(&a, &values));
        assert_done(preconditioner->base.kind->refresh(&preconditioner->base, &values));
        assert_int_equal(preconditioner->base.rows.fallback, k % 2);
        verify(&a, &options, preconditioner);
    }
    inverse_destroy(preconditioner);
    device_csr_free(&values);
    csr_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(every_static_pattern_scaling_and_filter_is_right_and_gives_the_same_bits_again),
        device_test(a_power_past_the_closure_adds_nothing),
        device_test(capped_rows_are_counted_and_ties_go_to_the_lower_column),
        device_test(a_users_pattern_may_have_empty_rows_and_no_diagonal),
        device_test(a_pattern_with_no_entries_gives_zero_rows),
        device_test(a_refresh_is_a_fresh_build_on_that_pattern_and_allocates_nothing),
        device_test(a_refresh_follows_rows_into_the_fallback_and_out_of_it),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
