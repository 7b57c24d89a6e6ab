/* The values of each method, and the matrices that it refuses, with the tuning that the device has by default. */
#include "inverse/building.h"
#include "inverse/classes.h"

/* Frees both. Every method but fsai, on both sides, in scratch and by default. */
static void assert_inverse(struct csr a, int power, struct csr expected)
{
    for (int k = 0; k < 2 * COUNT(sided_flags); k++) {
        struct options options = options_from(sided_flags[k / 2]);

        OPTIONS_GIVE(&options, OPTION_POWER, power, power);
        struct csr m = m_of(&a, k % 2 ? scratch_only(options) : options);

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
    int count = classes_of(method, CLSPAI_DOUBLE, TRIAL_FAST, classes), longest = 0;

    for (int k = 0; k < count && classes[k].tier != TIER_SCRATCH && !classes[k].looks_up; k++)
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
        assert_close_and_free(m_of(&a, scratch_only(options)), m, 1e-11);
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
    struct csr a = random_matrix(1, false, false), m = m_of(&a, options_from("--method spai"));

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
        assert_close_and_free(m_of(&a, options_from(sided_flags[k])),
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
            plain = m_of(&a, options);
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

TEST(the_baselines_are_the_inverse_diagonal_and_the_identity)
{
    struct csr a = SPARSE(3, 4, 1, 0, 1, 0, 1, 0, 1, -2);

    assert_close_and_free(m_of(&a, options_from("--method jacobi")), SPARSE(3, 0.25, 0, 0, 0, 1, 0, 0, 0, -0.5), 0);
    assert_close_and_free(m_of(&a, options_from("--method none")), SPARSE(3, 1, 0, 0, 0, 1, 0, 0, 0, 1), 0);
    csr_free(&a);
}

TEST(fsai_of_a_negative_definite_matrix_is_that_of_its_opposite)
{
    for (int k = 0; k < 2; k++) {
        struct csr a = mixed_matrix(20, false, true), m;
        struct options options = options_from("--method fsai");
        struct inverse *negative;

        options.kernel = k ? KERNEL_SCRATCH : KERNEL_AUTO;
        m = m_of(&a, options);
        scale_values(&a, -1);
        assert_done(try_build(&a, &options, NULL, &negative));
        assert_true(negative->is_negative);
        verify(&a, &options, negative);
        assert_close_and_free(downloaded(&negative->m), m, 0);
        inverse_destroy(negative);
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
        {SPARSE(3, 1, 0, 0, 0, 1, 1, 0, 1, 0), "diagonal of row 3"},
        {SPARSE(2, 2, 1, 0.5, 2), "differs from its column; use --method spai"},
        {SPARSE(3, 2, 0, 1, 0, 2, 1, 1, 0, 2), "row 2 differs"},
        {SPARSE(2, 2, I, I, 2), "Hermitian"},
        {SPARSE(2, 2, 1, 1, 2 + I), "row 2 differs"},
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
    struct csr a = SPARSE(3, 1, 1, 0, 1, 1, 1, 0, 1, 3), spai = m_of(&a, options_from("--method spai"));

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
        device_test(the_baselines_are_the_inverse_diagonal_and_the_identity),
        device_test(fsai_of_a_negative_definite_matrix_is_that_of_its_opposite),
        device_test(fsai_names_the_row_at_which_a_matrix_is_unsuitable),
        device_test(isai_falls_back_on_spai_where_its_system_is_singular),
        device_test(singular_matrices_give_a_finite_m_and_zero_rows_are_counted),
        device_test(seeded_matrices_of_small_integers_pass_the_check),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
