/* The check passes what is right and fails what is wrong. */
#include "reference/cases.h"

static const char *const methods[] = {"--method spai", "--method spai --side right",
                                      "--method isai", "--method isai --side right",
                                      "--method fsai", "--method jacobi",
                                      "--method none"};

TEST(an_entry_off_by_a_part_in_ten_thousand_fails_at_any_scale)
{
    static const double scales[] = {1, -1, 1e200, 1e-200};

    for (int k = 0; k < COUNT(methods) * COUNT(scales) * 2; k++) {
        const char *flags = methods[k / 2 % COUNT(methods)];
        struct csr a = random_matrix(k, k % 2, strstr(flags, "fsai")), m;
        struct reference_result result;

        scale_values(&a, scales[k / 2 / COUNT(methods)]);
        m = built(&a, flags);
        assert_passes(checked(&a, &m, flags));
        spoil(&m, k % RANDOM_SIZE, 1 + 1e-4);
        result = checked(&a, &m, flags);
        assert_rejects(result, "differs from the reference");
        assert_int_equal(result.failed, 1);
        assert_int_equal(result.rows, RANDOM_SIZE);
        assert_true(strstr(flags, "right") || result.worst_row == k % RANDOM_SIZE);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(the_wrong_side_method_or_pattern_fails)
{
    struct csr a = random_matrix(1, false, true), m = built(&a, "");

    assert_rejects(checked(&a, &m, "--side right"), "column");
    assert_rejects(checked(&a, &m, "--method isai"), "differs");
    assert_rejects(checked(&a, &m, "--method fsai"), "lower triangular");
    assert_rejects(checked(&a, &m, "--method jacobi"), "diagonal alone");
    assert_rejects(checked(&a, &m, "--power 2"), "lacks an entry");
    assert_rejects(checked(&a, &m, "--threshold 0.1"), "outside the pattern");
    assert_rejects(checked(&a, &m, "--max-entries 3"), "longer than");
    assert_passes(checked(&a, &m, "--pattern own --max-entries 3"));
    csr_free(&a);
    csr_free(&m);
}

TEST(single_precision_allows_its_own_rounding_and_no_more)
{
    struct csr a = random_matrix(2, false, false), m = built(&a, "");

    for (int32_t p = 0; p < csr_entries(&m); p++)
        m.value[p] = (float)m.value[p];
    assert_passes(checked(&a, &m, "--precision single"));
    assert_rejects(checked(&a, &m, ""), "differs");
    spoil(&m, 3, 1.01);
    assert_rejects(checked(&a, &m, "--precision single"), "row 4 differs");
    csr_free(&a);
    csr_free(&m);
}

TEST(a_value_that_is_not_finite_fails)
{
    struct csr a = random_matrix(3, false, false), m = built(&a, "");

    m.value[m.start[1]] = NAN;
    assert_rejects(checked(&a, &m, ""), "row 2 is not finite");
    assert_rejects(checked_with(&a, &m, NULL, "", 1), "outside the sample");
    csr_free(&a);
    csr_free(&m);
}

TEST(a_rank_deficient_row_may_be_any_minimizer_but_no_worse)
{
    struct csr a = SPARSE(2, 1, 2, 3, 6);
    struct csr first = SPARSE(2, 0.2, 1e-300, 0.4, 1e-300), mixed = SPARSE(2, -2.8, 1, 3.4, -1);
    struct csr huge = SPARSE(2, -3e17, 1e17, 3.4, -1);

    for (int isai = 0; isai < 2; isai++) {
        const char *flags = isai ? "--method isai" : "";

        assert_passes(checked(&a, &first, flags));
        assert_passes(checked(&a, &mixed, flags));
        assert_rejects(checked(&a, &huge, flags), "row 1");
    }
    spoil(&first, 1, 1 + 1e-4);
    assert_rejects(checked(&a, &first, ""), "row 2 is rank deficient");
    csr_free(&a);
    csr_free(&first);
    csr_free(&mixed);
    csr_free(&huge);
}

TEST(isai_accepts_the_spai_row_only_near_the_condition_limit)
{
    static const double gaps[] = {1e-6, 1e-11, 1e-15};

    for (int k = 0; k < COUNT(gaps); k++) {
        struct csr a = SPARSE(3, 1, 1, 0, 1, 1 + gaps[k], 1, 0, 1, 3);
        struct csr m = built(&a, "--method isai"), spai = built(&a, "");

        assert_passes(checked(&a, &m, "--method isai"));
        memcpy(m.value, spai.value, 2 * sizeof *m.value);
        assert_int_equal(checked(&a, &m, "--method isai").passed, k > 0);
        csr_free(&a);
        csr_free(&m);
        csr_free(&spai);
    }
}

TEST(fsai_fails_on_a_wrong_sign_and_on_an_unsuitable_matrix)
{
    struct csr a = SPARSE(2, -2, 1, 1, -2), g = built(&a, "--method fsai");
    struct csr indefinite = SPARSE(2, 1, 2, 2, 1), lopsided = SPARSE(2, -2, 1, 0.5, -2);
    struct options options = options_from("--method fsai");
    struct reference_result result;

    assert_done(reference_check(&test_log, &a, &(struct reference_subject){.m = &g}, &options, 0, &result));
    assert_rejects(result, "negative diagonal");
    assert_rejects(checked(&indefinite, &g, "--method fsai"), "row 2 has no fsai reference");
    assert_rejects(checked(&lopsided, &g, "--method fsai"), "row 2 has no fsai reference");
    csr_free(&a);
    csr_free(&g);
    csr_free(&indefinite);
    csr_free(&lopsided);
}

TEST(a_sample_holds_the_longest_row_and_both_ends)
{
    enum { SIZE = 1000, HUB = 617 };
    static const int32_t spoiled[] = {HUB, 0, SIZE - 1};
    struct csr a = arrow_matrix(SIZE, HUB), m = built(&a, "--max-entries 9");

    assert_int_equal(checked_with(&a, &m, NULL, "--max-entries 9", 5 * (int64_t)SIZE).rows, SIZE);
    for (int k = 0; k < COUNT(spoiled); k++) {
        struct reference_result result;

        spoil(&m, spoiled[k], 2);
        result = checked_with(&a, &m, NULL, "--max-entries 9", k ? 10 : 1);
        assert_int_equal(result.rows, k ? 10 : 1);
        assert_int_equal(result.failed, k + 1);
    }
    csr_free(&a);
    csr_free(&m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_entry_off_by_a_part_in_ten_thousand_fails_at_any_scale),
        cmocka_unit_test(the_wrong_side_method_or_pattern_fails),
        cmocka_unit_test(single_precision_allows_its_own_rounding_and_no_more),
        cmocka_unit_test(a_value_that_is_not_finite_fails),
        cmocka_unit_test(a_rank_deficient_row_may_be_any_minimizer_but_no_worse),
        cmocka_unit_test(isai_accepts_the_spai_row_only_near_the_condition_limit),
        cmocka_unit_test(fsai_fails_on_a_wrong_sign_and_on_an_unsuitable_matrix),
        cmocka_unit_test(a_sample_holds_the_longest_row_and_both_ends),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
