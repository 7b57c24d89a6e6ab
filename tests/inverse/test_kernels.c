/* Each kernel of the set-up, in the shapes that a GPU gives it, on whatever device there is. */
#include "inverse/building.h"
#include "inverse/classes.h"
#include "inverse/pattern.h"

/* Where compiling is slow, these stand for all: each method with each tier. Teams in scratch are left to
 * Oclgrind and to GPUs: see tuning_lanes. */
static const struct variant {
    enum method method;
    clspai_scalar scalar;
    enum tier tier;
    int entries; /* the class is the first of that tier to take a row this long */
} variants[] = {
    {METHOD_SPAI, CLSPAI_DOUBLE, TIER_ITEM, 3},    {METHOD_ISAI, CLSPAI_DOUBLE, TIER_ITEM, 3},
    {METHOD_FSAI, CLSPAI_DOUBLE, TIER_ITEM, 3},    {METHOD_SPAI, CLSPAI_DOUBLE, TIER_TEAM, 9},
    {METHOD_ISAI, CLSPAI_DOUBLE, TIER_TEAM, 9},    {METHOD_FSAI, CLSPAI_COMPLEX_FLOAT, TIER_TEAM, 17},
    {METHOD_SPAI, CLSPAI_DOUBLE, TIER_SCRATCH, 3}, {METHOD_FSAI, CLSPAI_DOUBLE, TIER_SCRATCH, 3},
};

/* The check of a longer row takes the reference too long. */
enum { LONGEST_TESTED = 300 };

static struct options options_for(enum method method, clspai_scalar scalar, bool in_scratch)
{
    struct options options = options_of_method(method, scalar, "--max-entries 2000");

    options.kernel = in_scratch ? KERNEL_SCRATCH : KERNEL_AUTO;
    return options;
}

static bool is_listed(enum method method, clspai_scalar scalar, enum tier tier, int shortest, int longest)
{
    /* Oclgrind compiles quickly and runs slowly. Complex types are left to test_complex_kernels.c. */
    if (is_simulated())
        return scalar == CLSPAI_DOUBLE && shortest <= 20;
    for (int k = 0; k < COUNT(variants); k++)
        if (variants[k].method == method && variants[k].scalar == scalar && variants[k].tier == tier &&
            variants[k].entries >= shortest && variants[k].entries <= longest)
            return true;
    return false;
}

/* The longest rows decide which kernel of their tier runs, and no guard has a reason to pass a row on. */
static void fit_rows_up_to(int longest, enum method method, clspai_scalar scalar, enum tier tier)
{
    struct csr a =
        matrix_with_long_rows(longest, is_simulated() ? 2 : 5, scalar_is_complex(scalar), method == METHOD_FSAI);
    struct row_counts counts = build_verified(&a, options_for(method, scalar, tier == TIER_SCRATCH), NULL);

    if (counts.by_tier[tier] == 0 || (tier != TIER_SCRATCH && counts.by_tier[TIER_SCRATCH] > 0))
        fail_msg("%s, scalar %d, rows of %d: %d rows in tier %d and %d in scratch", method_flags[method], scalar,
                 longest, (int)counts.by_tier[tier], tier, (int)counts.by_tier[TIER_SCRATCH]);
    assert_int_equal(counts.fallback + counts.zero + counts.capped, 0);
    csr_free(&a);
}

static void fit_both_ends_of_each_class(enum method method, clspai_scalar scalar, bool in_scratch)
{
    struct size_class classes[MOST_CLASSES];
    int count = classes_of(method, scalar, in_scratch ? TRIAL_LAST : TRIAL_FAST, classes);

    for (int k = 0, shortest = 1; k < count && shortest <= LONGEST_TESTED && !classes[k].looks_up;
         shortest = classes[k++].entries + 1) {
        enum tier tier = classes[k].tier;

        if ((tier == TIER_SCRATCH) != in_scratch ||
            !(is_exhaustive() || is_listed(method, scalar, tier, shortest, classes[k].entries)))
            continue;
        /* A matrix of one-entry rows is real. */
        fit_rows_up_to(MAX(shortest, 2), method, scalar, tier);
        if (!is_simulated() || tier != TIER_SCRATCH)
            fit_rows_up_to(MIN(classes[k].entries, LONGEST_TESTED), method, scalar, tier);
    }
}

static void fit_each_variant(bool in_scratch)
{
    tune_for_gpu();
    for (int scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
            if (is_in_part(method, scalar))
                fit_both_ends_of_each_class((enum method)method, (clspai_scalar)scalar, in_scratch);
}

TEST(the_shortest_and_the_longest_rows_of_each_fast_class_are_right)
{
    test_device->info.has_tensor = false;
    fit_each_variant(false);
}

TEST(the_shortest_and_the_longest_rows_of_each_tensor_class_are_right)
{
    tune_for_tensor_or_skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI - METHOD_SPAI)
        if (is_in_part(method, CLSPAI_DOUBLE))
            fit_both_ends_of_each_class((enum method)method, CLSPAI_DOUBLE, false);
}

TEST(the_shortest_and_the_longest_rows_of_each_scratch_class_are_right)
{
    fit_each_variant(true);
}

TEST(the_kernels_for_a_cpu_are_right)
{
    tune_for_cpu_or_skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        fit_rows_up_to(10, (enum method)method, CLSPAI_DOUBLE, TIER_TEAM);
        fit_rows_up_to(5, (enum method)method, CLSPAI_DOUBLE, TIER_SCRATCH);
    }
}

static void assert_budget_changes_no_bit(const struct csr *a, struct options options, int64_t budget)
{
    int64_t before = test_device->launches, unbroken;
    struct csr whole = m_of(a, options);

    unbroken = test_device->launches - before;
    test_device->budget = budget;
    assert_close_and_free(m_of(a, options), whole, 0);
    test_device->budget = 0;
    assert_true(test_device->launches - before > 2 * unbroken);
}

TEST(rows_that_take_several_launches_give_the_same_bits)
{
    tune_for_gpu();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = matrix_with_long_rows(17, is_simulated() ? 1 : 4, false, method == METHOD_FSAI);

        assert_budget_changes_no_bit(&a, options_for((enum method)method, CLSPAI_DOUBLE, true),
                                     is_simulated() ? 150 : 1);
        csr_free(&a);
    }
}

TEST(a_fast_class_that_takes_several_launches_gives_the_same_bits)
{
    struct csr a = matrix_with_long_rows(4, (int)test_device->info.compute_units + 5, false, false);

    tune_for_gpu();
    assert_budget_changes_no_bit(&a, options_for(METHOD_ISAI, CLSPAI_DOUBLE, false), 1);
    csr_free(&a);
}

/* The long rows of A meet more columns than the 40 equations that a slice with nine unknowns holds. */
TEST(least_squares_with_more_equations_than_a_slice_holds_is_right)
{
    struct csr a = matrix_with_long_rows(50, 3, false, false);
    struct options options = options_of_method(METHOD_SPAI, CLSPAI_DOUBLE, "--max-entries 9");
    int64_t budget = is_simulated() ? 300 : 20;

    tune_for_gpu();
    options.kernel = KERNEL_SCRATCH;
    assert_true(build_verified(&a, options, NULL).capped >= 3);
    assert_budget_changes_no_bit(&a, options, budget);
    csr_free(&a);
}

TEST(the_guards_pass_nearly_dependent_rows_on_to_scratch)
{
    tune_for_gpu();
    for (int n = 3; n <= 9; n += 6)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
            double complex dense[81];
            struct csr a;

            for (int k = 0; k < n * n; k++)
                dense[k] = 1 + (k % (n + 1) == 0 ? 1e-7 : 0);
            a = sparse_of(n, dense);
            assert_int_equal(
                build_verified(&a, options_for((enum method)method, CLSPAI_DOUBLE, false), NULL).by_tier[TIER_SCRATCH],
                n - (method == METHOD_FSAI));
            csr_free(&a);
        }
}

/* The eigenvalues are `least`, and two that are about n / 2. */
static struct csr nearly_of_rank_two(int n, double least, double sign)
{
    static double complex dense[96 * 96];

    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            dense[i * n + j] = sign * (cos(i - j) + (i == j ? least : 0));
    return sparse_of(n, dense);
}

TEST(the_tensor_kernel_of_fsai_is_right_on_both_sides_of_its_guard)
{
    struct options options = options_from("--method fsai");

    tune_for_tensor_or_skip();
    if (is_simulated() || !is_in_part(METHOD_FSAI, CLSPAI_DOUBLE))
        skip();
    for (int n = 21; n < 96; n += 9) {
        struct csr a;

        for (int digits = 0; digits <= 8; digits++) {
            int64_t passed_on;

            a = nearly_of_rank_two(n, pow(10, -digits), digits % 2 ? -1 : 1);
            passed_on = build_verified(&a, options, NULL).by_tier[TIER_SCRATCH];
            assert_in_range(passed_on, digits < 6 ? 0 : n - 8, digits < 4 ? 0 : n);
            csr_free(&a);
        }
        a = nearly_of_rank_two(n, 1, 1);
        a.value[csr_find(&a, n - 2, n - 2)] = 1e-3;
        assert_refused(&a, options, CLSPAI_ERROR_UNSUITABLE, "indefinite");
        csr_free(&a);
    }
}

TEST(patterns_scaling_and_the_filter_are_right)
{
    static const char *const flags[] = {
        "--method isai --power 2 --threshold 0.05 --max-entries 4",
        "--method isai --side right --scale match --max-entries 5 --filter 0.05",
        "--method fsai --power 2 --max-entries 4 --scale diag --filter 0.05",
        "--method isai --power 0",
    };

    tune_for_gpu();
    for (int k = 0; k < COUNT(flags); k++) {
        struct csr a = matrix_with_long_rows(7, 4, false, strstr(flags[k], "fsai") != NULL);

        build_verified(&a, options_from(flags[k]), NULL);
        csr_free(&a);
    }
}

/* Many sizes are alike, so ties decide. The pattern is all that Oclgrind has time for. */
TEST(a_team_cuts_a_dense_row_as_one_work_item_does)
{
    static const char *const flags[] = {"--method isai --max-entries 40",
                                        "--max-entries 7 --threshold 0.001 --power 2"};
    struct csr a = bordered_matrix(DENSE_ROW + 70, 1, false);

    for (int32_t p = 0; p < a.start[1]; p++)
        a.value[p] = round(100 * a.value[p]) / 100;
    for (int k = 0; k < COUNT(flags) - is_simulated(); k++) {
        struct options options = options_from(flags[k]);
        struct device_csr copy = uploaded(&a, &options), cut[2];
        struct row_range all = {0, a.rows};
        struct statistics statistics = {0};
        struct workspace workspace = {0};
        struct csr host[2];
        int64_t capped;

        tune_for_gpu();
        for (int serial = 0; serial < 2; serial++) {
            test_device->serial = serial;
            assert_done(statistics_take(&copy, METHOD_ISAI, all, &statistics));
            assert_done(pattern_create(&copy, &statistics, NULL, &options, all, &workspace, &cut[serial], &capped));
            assert_done(buffer_zero(cut[serial].value, 0, (size_t)cut[serial].entries * sizeof(double)));
            host[serial] = downloaded(&cut[serial]);
            device_csr_free(&cut[serial]);
        }
        assert_int_equal(host[0].start[1], options.max_entries);
        assert_close_and_free(host[0], host[1], 0);
        workspace_free(&workspace);
        statistics_free(&statistics);
        device_csr_free(&copy);
    }
    csr_free(&a);
}

TEST(a_transpose_is_the_hosts_on_both_sides_of_the_longest_ranked_row)
{
    const int32_t sizes[] = {1, 192, 129, is_simulated() ? 2 : 3000};

    tune_for_gpu();
    for (int k = 0; k < COUNT(sizes); k++) {
        struct csr a = bordered_matrix(sizes[k], is_simulated() ? 1 : 5, false), expected;
        struct device_csr copy;
        struct gather transposed;

        a.rows -= k == 2 ? 0 : a.rows / 3; /* and so wider than it is tall */
        copy = uploaded(&a, &(struct options){0});
        assert_done(gather_transpose(&copy, &transposed));
        assert_done(csr_transpose(&test_log, &a, &expected));
        assert_close_and_free(downloaded(&transposed.matrix), expected, 0);
        gather_free(&transposed);
        device_csr_free(&copy);
        csr_free(&a);
    }
}

/* Rows of the given lengths; the status of turning them into a pattern. */
static clspai_status allot(int32_t rows, const int32_t *length, struct device_csr *out, int32_t *longest)
{
    assert_done(device_csr_begin(test_device, rows, rows, CLSPAI_FLOAT, out));
    assert_done(buffer_write(out->start, 0, (size_t)rows * sizeof *length, length));
    return device_csr_allot(out, false, longest);
}

TEST(the_scan_is_right_on_both_sides_of_a_block_and_of_a_block_of_blocks)
{
    tune_for_gpu();
    const int32_t group = test_device->group, block = 8 * group;
    const int32_t sizes[] = {1, block - 1, block, block + 1, block * group + 1};

    for (int k = 0; k < COUNT(sizes) - is_simulated(); k++) {
        int32_t rows = sizes[k], *values = calloc((size_t)rows + 1, sizeof *values), longest, sum = 0;
        struct device_csr pattern;

        assert_non_null(values);
        for (int32_t i = 0; i < rows; i++)
            values[i] = i == rows / 2 ? 9 : i % 4;
        assert_done(allot(rows, values, &pattern, &longest));
        assert_done(buffer_read(pattern.start, 0, ((size_t)rows + 1) * sizeof *values, values));
        for (int32_t i = 0; i < rows; sum += i == rows / 2 ? 9 : i % 4, i++)
            assert_int_equal(values[i], sum);
        assert_int_equal(values[rows], sum);
        assert_int_equal(pattern.entries, sum);
        assert_int_equal(longest, 9);
        device_csr_free(&pattern);
        free(values);
    }
}

TEST(more_entries_than_32_bits_count_are_refused_before_they_are_allocated)
{
    const int32_t lengths[] = {INT32_MAX, INT32_MAX, 3};
    struct device_csr pattern;

    tune_for_gpu();
    assert_fails(&test_log, allot(COUNT(lengths), lengths, &pattern, NULL), CLSPAI_ERROR_UNSUITABLE, "4294967297");
    assert_null(pattern.column);
    device_csr_free(&pattern);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(the_shortest_and_the_longest_rows_of_each_fast_class_are_right),
        device_test(the_shortest_and_the_longest_rows_of_each_tensor_class_are_right),
        device_test(the_shortest_and_the_longest_rows_of_each_scratch_class_are_right),
        device_test(the_kernels_for_a_cpu_are_right),
        device_test(rows_that_take_several_launches_give_the_same_bits),
        device_test(a_fast_class_that_takes_several_launches_gives_the_same_bits),
        device_test(least_squares_with_more_equations_than_a_slice_holds_is_right),
        device_test(the_guards_pass_nearly_dependent_rows_on_to_scratch),
        device_test(the_tensor_kernel_of_fsai_is_right_on_both_sides_of_its_guard),
        device_test(patterns_scaling_and_the_filter_are_right),
        device_test(a_team_cuts_a_dense_row_as_one_work_item_does),
        device_test(a_transpose_is_the_hosts_on_both_sides_of_the_longest_ranked_row),
        device_test(the_scan_is_right_on_both_sides_of_a_block_and_of_a_block_of_blocks),
        device_test(more_entries_than_32_bits_count_are_refused_before_they_are_allocated),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
