/* The kernels that only spai has, on the matrices that strain them: tensor_spai.cl and scratch_gram.cl. */
#include "inverse/building.h"
#include "inverse/tuning.h"

/* Row 0 names rows 0 to members - 1. Each of the others among those has `length` more entries, spread evenly over
 * `spread` columns of their own kind, in which no two rows meet if there is room. The rest is the identity. */
static struct csr fan_matrix(int32_t members, int32_t length, int32_t spread, bool is_complex)
{
    int32_t n = members + spread, p = 0, step = spread / length;
    uint64_t seed = 3;
    struct csr a;

    assert_done(csr_create(&test_log, n, n, n + members * (length + 1), false, &a));
    for (int32_t i = 0; i < n; i++) {
        int32_t more = i == 0 ? members - 1 : i < members ? length : 0;

        a.column[p] = i;
        a.value[p++] = 1;
        for (int32_t k = 0; k < more; k++) {
            a.column[p] = i == 0 ? k + 1 : members + k * step + (step >= members ? i : random_below(&seed, step));
            a.value[p++] = random_unit(&seed) - 0.5;
        }
        a.start[i + 1] = p;
    }
    return is_complex ? made_complex(a) : a;
}

/* Makes row `to` the same as row `from`, which is as long, but for `gap` times a value of order 1. */
static void copy_row(struct csr *a, int32_t from, int32_t to, double gap)
{
    for (int32_t k = 0; k < a->start[from + 1] - a->start[from]; k++) {
        int32_t p = a->start[from] + k, q = a->start[to] + k;

        a->column[q] = a->column[p];
        csr_set_value(a, (size_t)q, csr_value(a, (size_t)p) + gap * (k % 3));
    }
}

static struct csr first_rows(const struct csr *a, struct options options, int32_t rows, struct row_counts *counts)
{
    struct inverse *part;
    struct csr m;

    assert_done(try_build(a, &options, &(struct row_range){0, rows}, &part));
    *counts = part->base.rows;
    m = downloaded(&part->m);
    inverse_destroy(part);
    return m;
}

/* Frees `a`. A few rows are all that Oclgrind has time for. */
static void assert_first_rows_agree_with_scratch(struct csr a, struct options options, int32_t rows, enum tier tier)
{
    struct row_counts counts;
    struct csr m = first_rows(&a, options, rows, &counts);

    assert_int_equal(counts.by_tier[tier], rows);
    if (!is_simulated())
        assert_close_and_free(first_rows(&a, options, rows, &counts), first_rows(&a, options, rows, &counts), 0);
    assert_close_and_free(m, first_rows(&a, scratch_only(options), rows, &counts), 1e-11);
    csr_free(&a);
}

TEST(a_window_that_holds_too_many_shared_columns_or_too_many_in_all_is_split)
{
    tune_for_tensor_or_skip();
    assert_first_rows_agree_with_scratch(fan_matrix(15, 34, 34 * 8, false), options_from(""), 1, TIER_TEAM);
    assert_first_rows_agree_with_scratch(fan_matrix(15, 30, 30 * 15, false), options_from(""), 1, TIER_TEAM);
}

TEST(each_tensor_class_takes_members_of_many_windows)
{
    tune_for_tensor_or_skip();
    for (int32_t members = 15; members < 128 && !is_simulated(); members += 8)
        for (int32_t step = 2; step < 200; step *= 4)
            assert_first_rows_agree_with_scratch(fan_matrix(members, 150, 150 * step, false), options_from(""), 1,
                                                 TIER_TEAM);
}

TEST(two_warps_share_a_row)
{
    struct csr a;

    tune_for_tensor_or_skip();
    a = fan_matrix(65, 2, 4, false);
    assert_first_rows_agree_with_scratch(a, options_from(""), 1, TIER_TEAM);
}

TEST(the_tensor_guard_passes_nearly_dependent_rows_on)
{
    struct row_counts counts;
    struct csr a, m;

    tune_for_tensor_or_skip();
    a = fan_matrix(13, 4, 8, false);
    copy_row(&a, 2, 9, 1e-5);
    m = first_rows(&a, options_from(""), 1, &counts);
    assert_int_equal(counts.by_tier[TIER_SCRATCH], 1);
    csr_free(&m);
    csr_free(&a);
}

TEST(the_tensor_kernel_is_right_on_both_sides_of_its_guard)
{
    int64_t passed_on = 0, cases = 0;

    tune_for_tensor_or_skip();
    if (is_simulated())
        skip();
    for (int32_t members = 14; members < 128; members += 16)
        for (int halvings = 0; halvings < 30; halvings += 2, cases++) {
            struct csr a = fan_matrix(members, 6, 60, false);
            struct row_counts counts;
            struct csr m;

            copy_row(&a, 2, 3, ldexp(1, -halvings));
            copy_row(&a, 2, members - 1, -ldexp(1, -halvings / 2));
            a.value[a.start[3] + 2] += ldexp(1, -halvings);
            build_verified(&a, options_from(""), NULL);
            m = first_rows(&a, options_from(""), 1, &counts);
            passed_on += counts.by_tier[TIER_SCRATCH];
            csr_free(&m);
            csr_free(&a);
        }
    assert_in_range(passed_on, cases / 4, cases - cases / 8);
}

TEST(teams_fit_rows_that_meet_one_dense_row_or_two)
{
    tune_for_gpu();
    for (int hubs = 1; hubs <= 2; hubs++) {
        struct csr a = bordered_matrix(DENSE_ROW + 1, hubs, false);

        assert_first_rows_agree_with_scratch(a, options_from("--max-entries 6"), hubs == 1 ? 3 : 1, TIER_TEAM);
    }
}

static void skip_if_simulated(void)
{
    if (is_simulated())
        skip();
}

/* Whether a kernel of that file was used since the last call. A profile would tell too, but on NVIDIA's devices it
 * compiles every program again. */
static bool was_used(const char *file)
{
    bool used = false;

    for (struct program *program = test_device->programs; program; program = program->next)
        if (strcmp(program->file, file) == 0 && program->kernels[0].name) {
            assert_int_equal(clReleaseKernel(program->kernels[0].handle), CL_SUCCESS);
            program->kernels[0] = (struct kernel){0};
            used = true;
        }
    return used;
}

/* Verifies every row, and which kernels the first `rows` take. Frees `a`. */
static void assert_right_by(struct csr a, struct options options, int32_t rows, bool gram, bool qr)
{
    struct row_counts counts = build_verified(&a, options, NULL);
    struct csr m;

    was_used("inverse/fit/scratch_gram.cl");
    was_used("inverse/fit/scratch_qr.cl");
    m = first_rows(&a, options, rows, &counts);
    assert_int_equal(was_used("inverse/fit/scratch_gram.cl"), gram);
    assert_int_equal(was_used("inverse/fit/scratch_qr.cl"), qr);
    csr_free(&m);
    csr_free(&a);
}

TEST(long_rows_need_no_qr_however_dependent_their_members)
{
    const double gaps[] = {1, 1e-3, 1e-6, 1e-9, 0};

    skip_if_simulated();
    for (int scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
        for (int k = 0; k < COUNT(gaps) && (is_exhaustive() || scalar != CLSPAI_COMPLEX_DOUBLE); k++) {
            struct csr a = fan_matrix(140, 6, 300, scalar_is_complex(scalar));

            copy_row(&a, 2, 9, gaps[k]);
            copy_row(&a, 2, 120, -gaps[k] / 3);
            assert_right_by(a, options_of_method(METHOD_SPAI, (clspai_scalar)scalar, ""), 1, true, false);
        }
}

/* Row 0 is e_(n-1), with `width` zeros and ones stored, and row k is ratio e_(n-k) + e_(n-k-1); any further rows are
 * those of the identity. No pivot is small, but row 0 of the inverse grows as ratio^k. Without its largest unknown, the
 * least residual is sqrt(1 - 1 / ratio^2). */
static void assert_chain_is_cut(int32_t n, int32_t width, double ratio, bool is_complex, struct options options)
{
    double complex residual[DENSE_ROW + 1] = {-1};
    double squared = 0;
    struct row_counts counts;
    struct csr a, m;

    assert_done(csr_create(&test_log, width, width, 2 * width + n - 2, false, &a));
    for (int32_t p = 0; p < width; p++) {
        a.column[p] = p;
        a.value[p] = p == n - 1;
    }
    for (int32_t i = 1, p = a.start[1] = width; i < width; a.start[++i] = p)
        for (int32_t j = i < n ? n - i - 1 : i; j <= (i < n ? n - i : i); j++) {
            a.column[p] = j;
            a.value[p++] = j == n - i ? ratio : 1;
        }
    a = is_complex ? made_complex(a) : a;
    OPTIONS_GIVE(&options, OPTION_MAX_ENTRIES, max_entries, n);
    m = first_rows(&a, options, 1, &counts);
    for (int32_t j = 0; j < n; j++)
        for (int32_t p = a.start[j]; p < a.start[j + 1]; p++)
            residual[a.column[p]] += csr_value(&m, (size_t)j) * csr_value(&a, (size_t)p);
    for (int32_t j = 0; j < n; j++)
        squared += pow(cabs(residual[j]), 2);
    assert_near(squared, 1 - 1 / (ratio * ratio), 1e-5);
    csr_free(&m);
    csr_free(&a);
}

TEST(a_dependence_that_the_pivots_miss_does_not_spoil_the_row)
{
    if (is_simulated()) {
        tune_for_gpu();
        assert_chain_is_cut(18, 18, 2.9, false, scratch_only(options_from("--precision single")));
        return;
    }
    was_used("inverse/fit/scratch_qr.cl");
    assert_chain_is_cut(140, DENSE_ROW + 1, 1.4, false, options_from(""));
    assert_false(was_used("inverse/fit/scratch_qr.cl"));
    for (int scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
        if (is_exhaustive() || scalar != CLSPAI_COMPLEX_DOUBLE)
            assert_chain_is_cut(140, 140, 1.4, scalar_is_complex(scalar),
                                options_of_method(METHOD_SPAI, (clspai_scalar)scalar, ""));
}

TEST(long_rows_with_full_columns_are_passed_on_to_qr)
{
    skip_if_simulated();
    assert_right_by(fan_matrix(140, 250, 250, false), options_from(""), 1, true, true);
}

TEST(nearly_parallel_dense_rows_are_never_read_in_full)
{
    skip_if_simulated();
    for (int method = METHOD_SPAI; method <= METHOD_ISAI; method++)
        for (int power = 4; power <= 16; power += 6) {
            struct csr a = bordered_matrix(DENSE_ROW + 1, 3, false);

            copy_row(&a, 0, 7, pow(10, -power));
            if (method == METHOD_ISAI && power < 16)
                csr_free(&a);
            else
                assert_right_by(a, options_of_method((enum method)method, CLSPAI_DOUBLE, "--max-entries 8"), a.rows,
                                true, method == METHOD_ISAI);
        }
}

/* Every row is dense, and they are too many for the table of products. */
TEST(more_dense_rows_than_have_their_products_kept_are_right)
{
    enum { N = DENSE_ROW + 2 };
    struct options options = options_from("--max-entries 3");
    int length[N];
    struct csr a;

    skip_if_simulated();
    for (int i = 0; i < N; i++)
        length[i] = N - i % 2;
    a = matrix_of_lengths(1, N, length, false, false);
    assert_int_equal(build_verified(&a, options, NULL).by_tier[TIER_TEAM], N);
    assert_first_rows_agree_with_scratch(a, options, 20, TIER_TEAM);
}

TEST(products_of_dense_rows_that_take_several_launches_give_the_same_bits)
{
    struct options options = options_from("--max-entries 4");
    struct row_counts counts;
    struct csr a, whole;
    int64_t before = test_device->launches, unbroken;

    skip_if_simulated();
    test_device->info.compute_units = 2;
    a = bordered_matrix(DENSE_ROW + 1, 3, false);
    whole = first_rows(&a, options, 2, &counts);
    unbroken = test_device->launches - before;
    test_device->budget = 1;
    assert_close_and_free(first_rows(&a, options, 2, &counts), whole, 0);
    assert_true(test_device->launches - before >= 2 * unbroken + 2);
    csr_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_window_that_holds_too_many_shared_columns_or_too_many_in_all_is_split),
        device_test(each_tensor_class_takes_members_of_many_windows),
        device_test(two_warps_share_a_row),
        device_test(the_tensor_guard_passes_nearly_dependent_rows_on),
        device_test(the_tensor_kernel_is_right_on_both_sides_of_its_guard),
        device_test(teams_fit_rows_that_meet_one_dense_row_or_two),
        device_test(long_rows_need_no_qr_however_dependent_their_members),
        device_test(a_dependence_that_the_pivots_miss_does_not_spoil_the_row),
        device_test(long_rows_with_full_columns_are_passed_on_to_qr),
        device_test(nearly_parallel_dense_rows_are_never_read_in_full),
        device_test(more_dense_rows_than_have_their_products_kept_are_right),
        device_test(products_of_dense_rows_that_take_several_launches_give_the_same_bits),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
