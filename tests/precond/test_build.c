/* What a build and a refresh compute, with the tuning that the device has by default. */
#include "precond/building.h"
#include "precond/tuning.h"

static const char *const sided_flags[] = {"--method spai", "--method spai --side right", "--method isai",
                                          "--method isai --side right"};

static struct options scratch_only(struct options options)
{
    options.kernel = KERNEL_SCRATCH;
    return options;
}

static void assert_refused(const struct csr *a, struct options options, clspai_status status, const char *words)
{
    struct preconditioner *preconditioner = NULL;

    assert_fails(&test_log, try_build(a, &options, NULL, &preconditioner), status, words);
    assert_null(preconditioner);
}

static struct csr copy_of(const struct csr *a)
{
    struct csr copy;

    assert_done(csr_copy(&test_log, a, &copy));
    return copy;
}

static struct csr mixed_matrix(int longest, bool is_complex, bool is_hermitian)
{
    return matrix_with_long_rows(longest, longest, is_complex, is_hermitian);
}

/* Frees both. Every method but fsai, on both sides, in scratch and by default. */
static void assert_inverse(struct csr a, int power, struct csr expected)
{
    for (int k = 0; k < 2 * COUNT(sided_flags); k++) {
        struct options options = options_from(sided_flags[k / 2]);

        OPTIONS_GIVE(&options, OPTION_POWER, power, power);
        struct csr m = inverse_of(&a, k % 2 ? scratch_only(options) : options);

        for (int32_t i = 0; i < a.rows; i++)
            for (int32_t j = 0; j < a.rows; j++) {
                int32_t p = csr_find(&m, i, j), q = csr_find(&expected, i, j);

                assert_near(cabs((p < 0 ? 0 : csr_value(&m, p)) - (q < 0 ? 0 : csr_value(&expected, q))), 0, 1e-12);
            }
        csr_free(&m);
    }
    csr_free(&a);
    csr_free(&expected);
}

TEST(tridiagonal_at_full_power_gives_the_exact_inverse)
{
    assert_inverse(SPARSE(4, 1, 2, 0, 0, 1, 3, 2, 0, 0, 1, 3, 2, 0, 0, 1, 3), 3,
                   SPARSE(4, 15, -14, 12, -8, -7, 7, -6, 4, 3, -3, 3, -2, -1, 1, -1, 1));
}

TEST(the_inverse_of_i_is_minus_i)
{
    assert_inverse(SPARSE(1, I), 1, SPARSE(1, -I));
}

TEST(an_exchange_is_its_own_inverse)
{
    assert_inverse(SPARSE(2, 0, 1, 1, 0), 1, SPARSE(2, 0, 1, 1, 0));
}

static int longest_in_fast_tiers(enum method method)
{
    struct size_class classes[MOST_CLASSES];
    int count = tuning_classes(test_device, method, CLSPAI_DOUBLE, false, classes), longest = 0;

    for (int k = 0; k < count && classes[k].tier != TIER_SCRATCH; k++)
        longest = classes[k].entries;
    return longest;
}

TEST(rows_of_every_length_to_130_and_past_the_fast_tiers_are_right_and_scratch_agrees)
{
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        int fast = longest_in_fast_tiers((enum method)method), longest = MAX(130, fast + 1);
        struct csr a = mixed_matrix(longest, false, method == METHOD_FSAI), m;
        struct options options = options_from(method_flags[method]);
        struct row_counts counts = build_verified(&a, options, &m);

        assert_int_equal(counts.by_tier[TIER_SCRATCH], longest - fast);
        assert_close_and_free(inverse_of(&a, scratch_only(options)), m, 1e-11);
        csr_free(&a);
    }
}

/* Where compiling is slow, each method takes one of the other three types. */
TEST(every_scalar_type_is_right_in_every_tier)
{
    for (int scalar = CLSPAI_FLOAT; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
            if (!is_exhaustive() && scalar != CLSPAI_FLOAT + method)
                continue;
            struct csr a = mixed_matrix(20, scalar_is_complex(scalar), method == METHOD_FSAI);
            struct options options = options_of_method((enum method)method, (clspai_scalar)scalar, "");

            assert_int_equal(build_verified(&a, options, NULL).by_tier[TIER_SCRATCH], 0);
            assert_int_equal(build_verified(&a, scratch_only(options), NULL).by_tier[TIER_SCRATCH], a.rows);
            csr_free(&a);
        }
}

TEST(the_check_finds_one_entry_off_by_a_part_in_10000_and_the_wrong_side)
{
    struct csr a = random_matrix(1, false, false), m = inverse_of(&a, options_from("--method spai"));

    assert_passes(checked(&a, &m, "--method spai"));
    assert_false(checked(&a, &m, "--method spai --side right").passed);
    spoil(&m, 17, 1.0001);
    assert_int_equal(checked(&a, &m, "--method spai").failed, 1);
    csr_free(&m);
    csr_free(&a);
}

/* The normal equations would leave two digits; QR leaves eight. */
TEST(nearly_parallel_rows_are_as_accurate_as_qr_makes_them)
{
    const double gap = 0x1p-23;
    struct csr a = SPARSE(2, 1, 1, 1, 1 + gap);

    for (int k = 0; k < COUNT(sided_flags); k++)
        assert_close_and_free(inverse_of(&a, options_from(sided_flags[k])),
                              SPARSE(2, 1 / gap + 1, -1 / gap, -1 / gap, 1 / gap), 2e-8);
    csr_free(&a);
}

TEST(a_factor_of_1e200_either_way_only_scales_m)
{
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
        for (int k = 0; k < 4; k++) {
            struct csr a = mixed_matrix(12, false, method == METHOD_FSAI), plain, m;
            struct options options = options_from(method_flags[method]);
            double factor = k / 2 ? 1e200 : 1e-200;

            options.kernel = k % 2 ? KERNEL_SCRATCH : KERNEL_AUTO;
            plain = inverse_of(&a, options);
            scale_values(&a, factor);
            build_verified(&a, options, &m);
            scale_values(&m, method == METHOD_FSAI ? sqrt(factor) : factor);
            assert_close_and_free(m, plain, 1e-12);
            csr_free(&a);
        }
}

TEST(values_outside_single_precision_are_refused)
{
    struct csr a = SPARSE(2, 1, 0, 0, 1e200), b = SPARSE(2, 1e-200, 0, 0, 1);

    assert_refused(&a, options_from("--precision single"), CLSPAI_ERROR_UNSUITABLE, "row 2");
    assert_refused(&b, options_from("--precision single"), CLSPAI_ERROR_UNSUITABLE, "--precision double");
    csr_free(&a);
    csr_free(&b);
}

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
    assert_close_and_free(inverse_of(a, options), m, 0);
}

TEST(every_static_pattern_scaling_and_filter_is_right_and_gives_the_same_bits_again)
{
    for_each_setting(build_twice);
}

TEST(a_power_past_the_closure_adds_nothing)
{
    struct csr a = random_matrix(3, false, false);

    assert_close_and_free(inverse_of(&a, options_from("--power 1024 --max-entries 5")),
                          inverse_of(&a, options_from("--power 48 --max-entries 5")), 0);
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
    options.given &= ~(1U << OPTION_POWER | 1U << OPTION_THRESHOLD | 1U << OPTION_FILTER);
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

TEST(the_baselines_are_the_inverse_diagonal_and_the_identity)
{
    struct csr a = SPARSE(3, 4, 1, 0, 1, 0, 1, 0, 1, -2);

    assert_close_and_free(inverse_of(&a, options_from("--method jacobi")), SPARSE(3, 0.25, 0, 0, 0, 1, 0, 0, 0, -0.5),
                          0);
    assert_close_and_free(inverse_of(&a, options_from("--method none")), SPARSE(3, 1, 0, 0, 0, 1, 0, 0, 0, 1), 0);
    csr_free(&a);
}

TEST(fsai_of_a_negative_definite_matrix_is_that_of_its_opposite)
{
    for (int k = 0; k < 2; k++) {
        struct csr a = mixed_matrix(20, false, true), m;
        struct options options = options_from("--method fsai");
        struct preconditioner *negative;

        options.kernel = k ? KERNEL_SCRATCH : KERNEL_AUTO;
        m = inverse_of(&a, options);
        scale_values(&a, -1);
        assert_done(try_build(&a, &options, NULL, &negative));
        assert_true(negative->is_negative);
        verify(&a, &options, negative);
        assert_close_and_free(downloaded(&negative->m), m, 0);
        preconditioner_destroy(negative);
        csr_free(&a);
    }
}

TEST(fsai_names_the_row_at_which_a_matrix_is_unsuitable)
{
    struct {
        struct csr a;
        const char *words;
    } cases[] = {
        {SPARSE(3, 1, 0, 0, 0, 1, 2, 0, 2, 1), "row 3 is indefinite"},
        {SPARSE(2, 1, 1, 1, 1), "row 2 is indefinite or singular"},
        {SPARSE(3, 1, 0, 0, 0, -1, 0, 0, 0, 1), "diagonal of row 2"},
        {SPARSE(3, 1, 0, 0, 0, 1, 0, 0, 0, 0), "diagonal of row 3"},
        {SPARSE(2, 2, 1, 0.5, 2), "differs from its column; use --method spai"},
        {SPARSE(3, 2, 0, 0, 0, 2, 1, 0, 0, 2), "row 2 differs"},
        {SPARSE(2, 2, I, I, 2), "Hermitian"},
        {SPARSE(2, 2, 0, 0, 2 + I), "row 2 differs"},
    };

    for (int k = 0; k < COUNT(cases); k++) {
        assert_refused(&cases[k].a, options_from("--method fsai"), CLSPAI_ERROR_UNSUITABLE, cases[k].words);
        assert_refused(&cases[k].a, scratch_only(options_from("--method fsai")), CLSPAI_ERROR_UNSUITABLE,
                       cases[k].words);
        csr_free(&cases[k].a);
    }
}

/* A(J,J) is singular for the first row alone, and A is not. */
TEST(isai_falls_back_on_spai_where_its_system_is_singular)
{
    struct csr a = SPARSE(3, 1, 1, 0, 1, 1, 1, 0, 1, 3), spai = inverse_of(&a, options_from("--method spai"));

    for (int k = 0; k < 2; k++) {
        struct options options = options_from("--method isai");
        struct csr m;

        assert_int_equal(build_verified(&a, k ? scratch_only(options) : options, &m).fallback, 1);
        assert_near(m.value[0], spai.value[0], 1e-14);
        assert_near(m.value[1], spai.value[1], 1e-14);
        csr_free(&m);
    }
    csr_free(&spai);
    csr_free(&a);
}

TEST(singular_matrices_give_a_finite_m_and_zero_rows_are_counted)
{
    struct {
        struct csr a;
        int zero;
    } cases[] = {
        {SPARSE(3, 1, 2, 3, 2, 4, 6, 3, 6, 9), 0},
        {SPARSE(3, 1, 0, 0, 0, 0, 0, 0, 0, 1), 1},
        {SPARSE(4, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 1, 0, 0, 0), 4},
    };

    for (int k = 0; k < COUNT(cases); k++) {
        for (int way = 0; way < 2 * COUNT(sided_flags); way++) {
            struct options options = options_from(sided_flags[way / 2]);

            assert_int_equal(build_verified(&cases[k].a, way % 2 ? scratch_only(options) : options, NULL).zero,
                             cases[k].zero);
        }
        csr_free(&cases[k].a);
    }
}

/* Small integers make many local problems singular, and many sizes tie. */
TEST(seeded_matrices_of_small_integers_pass_the_check)
{
    static const char *const flags[] = {"", "--power 2 --max-entries 5", "--scale diag", "--power 3"};
    uint64_t seed = 11;

    for (int trial = 0; trial < 160; trial++) {
        int n = 2 + random_below(&seed, 11);
        double complex dense[144] = {1};
        struct options options = options_of_method((enum method)(trial % 2), CLSPAI_DOUBLE, flags[trial / 4 % 4]);

        for (int k = 1; k < n * n; k++)
            dense[k] = random_below(&seed, 3) == 0 ? random_below(&seed, 5) - 2 : 0;
        struct csr a = sparse_of(n, dense);

        OPTIONS_GIVE(&options, OPTION_SIDE, side, trial / 2 % 2);
        build_verified(&a, options, NULL);
        csr_free(&a);
    }
}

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

TEST(short_rows_that_meet_several_dense_rows_need_no_scratch_and_give_the_same_bits_again)
{
    for (int scalar = CLSPAI_DOUBLE; scalar <= CLSPAI_COMPLEX_FLOAT; scalar++) {
        if (!is_exhaustive() && scalar_is_single(scalar))
            continue;
        struct csr a = bordered_matrix(DENSE_ROW + 1, 4, false), m;
        struct options options = options_of_method(METHOD_SPAI, (clspai_scalar)scalar, "--max-entries 12");

        a = scalar_is_complex(scalar) ? made_complex(a) : a;
        assert_int_equal(build_verified(&a, options, &m).by_tier[TIER_SCRATCH], 0);
        assert_close_and_free(inverse_of(&a, options), m, 0);
        build_verified(&a, scratch_only(options), NULL);
        csr_free(&a);
    }
}

TEST(nearly_parallel_dense_rows_are_passed_on_to_scratch)
{
    struct csr a = bordered_matrix(DENSE_ROW + 1, 2, false);

    for (int32_t j = 0; j < a.rows; j++)
        a.value[a.start[7] + j] = a.value[j] + 1e-7 * (j % 3);
    assert_true(build_verified(&a, options_from("--max-entries 8"), NULL).by_tier[TIER_SCRATCH] >= a.rows - 2);
    csr_free(&a);
}

TEST(the_square_of_an_arrow_is_capped_and_never_held)
{
    struct csr a = arrow_matrix(20000, 19999);
    struct options options = options_from("--method isai --power 2 --max-entries 6");
    struct preconditioner *preconditioner;

    test_device->bytes_peak = 0;
    assert_done(try_build(&a, &options, NULL, &preconditioner));
    assert_int_equal(preconditioner->rows.capped, a.rows);
    assert_int_equal(preconditioner->m.entries, 6 * a.rows);
    assert_true(test_device->bytes_peak - preconditioner->workspace_bytes < (size_t)a.rows * 400);
    preconditioner_destroy(preconditioner);
    csr_free(&a);
}

TEST(a_limit_on_memory_bounds_the_work_space_and_changes_no_bit)
{
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = random_matrix(5, false, method == METHOD_FSAI);
        struct options options = scratch_only(options_of_method((enum method)method, CLSPAI_DOUBLE, "--power 2"));
        struct csr unlimited = inverse_of(&a, options);
        struct preconditioner *limited;

        options.memory = 30000;
        assert_done(try_build(&a, &options, NULL, &limited));
        assert_in_range(limited->workspace_bytes, 1, options.memory);
        assert_close_and_free(downloaded(&limited->m), unlimited, 0);
        preconditioner_destroy(limited);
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
    /* Every row falls back on spai, whose slice is larger. */
    for (int k = 0; k < COUNT(ones); k++)
        ones[k] = 1;
    assert_named_size_works(sparse_of(20, ones), options_from("--method isai"));
}

static void refresh_and_compare(struct csr *a, struct options options)
{
    struct device_csr values = uploaded(a, &options);
    struct preconditioner *preconditioner;
    const struct device_csr *transposed;
    struct csr old, m, expected;
    int64_t allocations;

    assert_done(preconditioner_build(&values, NULL, &options, NULL, &preconditioner));
    assert_done(preconditioner_transposed(preconditioner, &transposed));
    old = downloaded(&preconditioner->m);
    /* A scaling is kept, so it is that of a fresh build only if the new values are a multiple of the old. */
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            a->value[p] *= options.scale != SCALE_NONE ? -1 : 1 / (1 + 0.1 * abs(a->column[p] - i));
    assert_done(device_csr_upload_values(a, &values));
    buffers_trim(test_device);
    allocations = test_device->allocations;
    assert_done(preconditioner_refresh(preconditioner, &values));
    assert_int_equal(test_device->allocations, allocations);

    m = downloaded(&preconditioner->m);
    assert_done(csr_transpose(&test_log, &m, &expected));
    assert_close_and_free(downloaded(transposed), expected, 0);
    assert_close_and_free(m, inverse_of(a, with_pattern(options, &old)), 0);
    csr_free(&old);
    preconditioner_destroy(preconditioner);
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
    struct preconditioner *preconditioner;

    assert_done(preconditioner_build(&values, &a, &options, NULL, &preconditioner));
    for (int k = 1; k <= 4; k++) {
        a.value[0] = 2 - k % 2;
        assert_done(device_csr_upload_values(&a, &values));
        assert_done(preconditioner_refresh(preconditioner, &values));
        assert_int_equal(preconditioner->rows.fallback, k % 2);
        verify(&a, &options, preconditioner);
    }
    preconditioner_destroy(preconditioner);
    device_csr_free(&values);
    csr_free(&a);
}

/* The rows of `a` that rows [first, last) of `m` read; the others are empty. */
static struct csr piece_for(const struct csr *a, const struct csr *m, struct row_range range)
{
    struct csr piece = copy_of(a);
    int32_t entries = 0;

    for (int32_t j = 0; j < a->rows; j++) {
        bool needed = false;

        for (int32_t i = range.first; i < range.last; i++)
            needed = needed || csr_find(m, i, j) >= 0;
        for (int32_t p = a->start[j]; needed && p < a->start[j + 1]; p++) {
            piece.column[entries] = a->column[p];
            piece.value[entries++] = a->value[p];
        }
        piece.start[j + 1] = entries;
    }
    return piece;
}

TEST(a_range_of_rows_from_a_piece_of_a_is_that_range_of_m)
{
    const struct row_range ranges[] = {{0, 3}, {20, 24}, {RANDOM_SIZE - 1, RANDOM_SIZE}, {7, 7}};

    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
        for (int k = 0; k < 2 * COUNT(ranges); k++) {
            struct options options = options_of_method((enum method)method, CLSPAI_DOUBLE, k % 2 ? "--power 2" : "");
            struct options reach = options_from(k % 2 ? "--power 2" : "");
            struct row_range range = ranges[k / 2];
            struct csr a = random_matrix(9, false, method == METHOD_FSAI), whole = inverse_of(&a, options);
            struct csr pattern = inverse_of(&a, reach), piece = piece_for(&a, &pattern, range), m;
            struct preconditioner *part;

            assert_done(try_build(&piece, &options, &range, &part));
            m = downloaded(&part->m);
            assert_int_equal(part->rows.zero, 0);
            assert_int_equal(m.start[range.last] - m.start[range.first],
                             whole.start[range.last] - whole.start[range.first]);
            for (int32_t i = 0; i < m.rows; i++)
                for (int32_t p = m.start[i]; p < m.start[i + 1]; p++)
                    assert_near(m.value[p],
                                i >= range.first && i < range.last ? whole.value[csr_find(&whole, i, m.column[p])] : 0,
                                1e-12);
            preconditioner_destroy(part);
            csr_free(&m);
            csr_free(&piece);
            csr_free(&pattern);
            csr_free(&whole);
            csr_free(&a);
        }
}

/* Properties */

enum { SEEDS = 6 };

TEST(a_larger_pattern_never_raises_the_residual_of_spai)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        struct csr a = random_matrix(seed, false, false);
        const char *side = sided_flags[seed % 2];
        struct options options = options_from(side);
        double before = INFINITY;

        for (int power = 0; power <= 4; power++) {
            OPTIONS_GIVE(&options, OPTION_POWER, power, power);
            struct csr m = inverse_of(&a, options);
            double residual = residual_of(&a, &m, side);

            assert_true(residual <= before + 1e-12);
            before = residual;
            csr_free(&m);
        }
        csr_free(&a);
    }
}

/* Multiplies entry (i, j) by factor[i]^by_row factor[j]^by_column. */
static void scale_lines(struct csr *a, const double *factor, int by_row, int by_column)
{
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            a->value[p] *= pow(factor[i], by_row) * pow(factor[a->column[p]], by_column);
}

TEST(left_spai_commutes_with_row_scaling_and_fsai_with_symmetric_scaling)
{
    for (uint64_t trial = 0, seed = 1; trial < SEEDS; trial++) {
        bool fsai = trial % 2;
        struct options options = options_from(fsai ? "--method fsai --power 2" : "--method spai --power 2");
        struct csr a = random_matrix(trial, false, fsai), m = inverse_of(&a, options), scaled;
        double factor[RANDOM_SIZE];

        for (int i = 0; i < RANDOM_SIZE; i++)
            factor[i] = pow(10, 100 * random_unit(&seed) - 50);
        scale_lines(&a, factor, 1, fsai);
        scaled = inverse_of(&a, options);
        scale_lines(&scaled, factor, 0, 1);
        assert_close_and_free(scaled, m, 1e-11);
        csr_free(&a);
    }
}

/* Frees `a`. Entry (i, j) moves to (place[i], place[j]). */
static struct csr permuted(struct csr a, const int *place)
{
    struct csr b = copy_of(&a);
    int row_at[RANDOM_SIZE], entries = 0;

    for (int i = 0; i < RANDOM_SIZE; i++)
        row_at[place[i]] = i;
    for (int i = 0; i < RANDOM_SIZE; i++) {
        for (int j = 0, p; j < RANDOM_SIZE; j++)
            if ((p = csr_find(&a, row_at[i], row_at[j])) >= 0) {
                b.column[entries] = j;
                b.value[entries++] = a.value[p];
            }
        b.start[i + 1] = entries;
    }
    csr_free(&a);
    return b;
}

TEST(spai_and_isai_commute_with_symmetric_permutation)
{
    for (uint64_t trial = 0, seed = 1; trial < SEEDS; trial++) {
        struct options options = options_from(sided_flags[trial % COUNT(sided_flags)]);
        struct csr a = random_matrix(trial, false, false), m = inverse_of(&a, options);
        int place[RANDOM_SIZE] = {0};

        for (int i = 0; i < RANDOM_SIZE; i++) {
            int other = random_below(&seed, i + 1);

            place[i] = place[other];
            place[other] = i;
        }
        a = permuted(a, place);
        assert_close_and_free(inverse_of(&a, options), permuted(m, place), 1e-11);
        csr_free(&a);
    }
}

TEST(left_on_the_transpose_is_the_transpose_of_right)
{
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        const char *const *flags = &sided_flags[seed % 2 * 2];
        struct csr a = random_matrix(seed, seed % 2, false), right = inverse_of(&a, options_from(flags[1])), b,
                   expected;

        assert_done(csr_transpose(&test_log, &a, &b));
        assert_done(csr_transpose(&test_log, &right, &expected));
        assert_close_and_free(inverse_of(&b, options_from(flags[0])), expected, 0);
        csr_free(&b);
        csr_free(&right);
        csr_free(&a);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(tridiagonal_at_full_power_gives_the_exact_inverse),
        device_test(the_inverse_of_i_is_minus_i),
        device_test(an_exchange_is_its_own_inverse),
        device_test(rows_of_every_length_to_130_and_past_the_fast_tiers_are_right_and_scratch_agrees),
        device_test(every_scalar_type_is_right_in_every_tier),
        device_test(the_check_finds_one_entry_off_by_a_part_in_10000_and_the_wrong_side),
        device_test(nearly_parallel_rows_are_as_accurate_as_qr_makes_them),
        device_test(a_factor_of_1e200_either_way_only_scales_m),
        device_test(values_outside_single_precision_are_refused),
        device_test(every_static_pattern_scaling_and_filter_is_right_and_gives_the_same_bits_again),
        device_test(a_power_past_the_closure_adds_nothing),
        device_test(capped_rows_are_counted_and_ties_go_to_the_lower_column),
        device_test(a_users_pattern_may_have_empty_rows_and_no_diagonal),
        device_test(a_pattern_with_no_entries_gives_zero_rows),
        device_test(the_baselines_are_the_inverse_diagonal_and_the_identity),
        device_test(fsai_of_a_negative_definite_matrix_is_that_of_its_opposite),
        device_test(fsai_names_the_row_at_which_a_matrix_is_unsuitable),
        device_test(isai_falls_back_on_spai_where_its_system_is_singular),
        device_test(singular_matrices_give_a_finite_m_and_zero_rows_are_counted),
        device_test(seeded_matrices_of_small_integers_pass_the_check),
        device_test(one_dense_row_and_several_are_right_on_both_sides_of_the_limit),
        device_test(short_rows_that_meet_several_dense_rows_need_no_scratch_and_give_the_same_bits_again),
        device_test(nearly_parallel_dense_rows_are_passed_on_to_scratch),
        device_test(the_square_of_an_arrow_is_capped_and_never_held),
        device_test(a_limit_on_memory_bounds_the_work_space_and_changes_no_bit),
        device_test(a_row_that_cannot_fit_the_limit_names_a_size_that_works),
        device_test(a_refresh_is_a_fresh_build_on_that_pattern_and_allocates_nothing),
        device_test(a_refresh_follows_rows_into_the_fallback_and_out_of_it),
        device_test(a_range_of_rows_from_a_piece_of_a_is_that_range_of_m),
        device_test(a_larger_pattern_never_raises_the_residual_of_spai),
        device_test(left_spai_commutes_with_row_scaling_and_fsai_with_symmetric_scaling),
        device_test(spai_and_isai_commute_with_symmetric_permutation),
        device_test(left_on_the_transpose_is_the_transpose_of_right),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
