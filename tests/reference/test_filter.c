/* The filter, checked from the M before it and from the filtered M alone. */
#include "reference/cases.h"

#include <stdio.h>

static const char *const methods[] = {"--power 2",
                                      "--power 2 --side right",
                                      "--power 2 --method isai",
                                      "--power 2 --method fsai",
                                      "--adaptive --eps 0.05",
                                      "--adaptive --method fsai"};

/* Valid until the next call. */
static const char *with_filter(const char *flags, double t)
{
    static char text[SETTINGS_SIZE];

    snprintf(text, sizeof text, "%s --filter %.17g", flags, t);
    return text;
}

TEST(entries_are_weighed_by_the_norms_of_the_rows_or_columns_that_they_multiply)
{
    /* The inverse has -0.01 off the diagonal; row 1 of A has the norm 100, and column 0 the norm 1. */
    struct csr a = SPARSE(2, 1, 1, 0, 100), left = built(&a, "--filter 0.5"),
               right = built(&a, "--filter 0.5 --side right");

    assert_int_equal(csr_entries(&left), 3);
    assert_int_equal(csr_entries(&right), 2);
    csr_free(&a);
    csr_free(&left);
    csr_free(&right);
}

TEST(a_filtered_fsai_row_is_rescaled)
{
    struct csr a = SPARSE(2, 4, 1, 1, 9), g = built(&a, "--method fsai --filter 0.2");

    assert_int_equal(csr_entries(&g), 2);
    assert_near(g.value[1], 1.0 / 3, 1e-15);
    csr_free(&a);
    csr_free(&g);
}

TEST(a_filtered_matrix_passes_only_with_its_own_threshold_and_values)
{
    for (int k = 0; k < 2 * COUNT(methods); k++) {
        const char *flags = methods[k / 2];
        struct csr a = random_matrix(k, k % 2, strstr(flags, "fsai"));
        struct csr whole = built(&a, flags), m = built(&a, with_filter(flags, 0.02));

        assert_true(csr_entries(&m) < csr_entries(&whole));
        for (int is_known = 0; is_known < 2; is_known++) {
            const struct csr *unfiltered = is_known ? &whole : NULL;
            struct reference_result result = checked_with(&a, &m, unfiltered, with_filter(flags, 0.02), 0);

            assert_passes(result);
            assert_int_equal(result.undecided, 0);
            assert_rejects(checked_with(&a, &m, unfiltered, with_filter(flags, 0.01), 0), "lacks an entry");
            assert_rejects(checked_with(&a, &m, unfiltered, with_filter(flags, 0.04), 0), "keeps an entry");
            scale_values(&m, 1 + 1e-4);
            assert_rejects(checked_with(&a, &m, unfiltered, with_filter(flags, 0.02), 0), "filtered reference");
            scale_values(&m, 1 / (1 + 1e-4));
        }
        spoil(&whole, 30, 1 + 1e-4);
        assert_rejects(checked_with(&a, &m, &whole, with_filter(flags, 0.02), 0), "differs from the reference");
        csr_free(&a);
        csr_free(&whole);
        csr_free(&m);
    }
}

TEST(an_entry_within_rounding_of_the_threshold_may_go_either_way)
{
    struct csr a = SPARSE(2, 1, 0.5, 0, 1);

    for (int sign = -1; sign <= 1; sign += 2) {
        struct csr m = built(&a, with_filter("", 0.5 + sign * 1e-13));

        assert_int_equal(csr_entries(&m), sign < 0 ? 3 : 2);
        assert_passes(checked(&a, &m, with_filter("", 0.5 - sign * 1e-13)));
        assert_rejects(checked(&a, &m, with_filter("", 0.5 - sign * 1e-6)), "--filter");
        csr_free(&m);
    }
    csr_free(&a);
}

TEST(a_rank_deficient_row_that_was_filtered_is_undecided)
{
    struct csr a = SPARSE(2, 1, 2, 3, 6), m = SPARSE(2, -2.8, 1, 3.4, -1);
    struct reference_result result = checked(&a, &m, "--filter 0.1");

    assert_passes(result);
    assert_int_equal(result.undecided, 1);
    csr_free(&a);
    csr_free(&m);
}

TEST(an_isai_row_with_a_small_backward_error_passes_when_filtered_too)
{
    /* Row 1 of A is a million million times larger outside the pattern of row 0 than inside it. */
    struct csr a = SPARSE(3, 1, 1e-12, 0, 0, 1, 1e12, 0, 0, 1), m = built(&a, "--method isai");

    m.value[1] += 1e-16;
    assert_passes(checked(&a, &m, "--method isai"));
    assert_passes(checked(&a, &m, "--method isai --filter 0.1"));
    csr_free(&a);
    csr_free(&m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_are_weighed_by_the_norms_of_the_rows_or_columns_that_they_multiply),
        cmocka_unit_test(a_filtered_fsai_row_is_rescaled),
        cmocka_unit_test(a_filtered_matrix_passes_only_with_its_own_threshold_and_values),
        cmocka_unit_test(an_entry_within_rounding_of_the_threshold_may_go_either_way),
        cmocka_unit_test(a_rank_deficient_row_that_was_filtered_is_undecided),
        cmocka_unit_test(an_isai_row_with_a_small_backward_error_passes_when_filtered_too),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
