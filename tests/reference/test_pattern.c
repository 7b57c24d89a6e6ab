/* Which entries a static pattern has, and which differences the check puts down to rounding. */
#include "reference/cases.h"

/* `rows` is a picture of the pattern, row after row, with a space between rows. */
static void assert_pattern(const struct csr *a, const struct options *options, const char *rows)
{
    char picture[64] = "", *next = picture;
    struct reference_result result;
    struct csr m;

    assert_done(reference_build(&test_log, a, options, &m));
    for (int32_t k = 0; k < a->rows * a->rows; k++) {
        if (k > 0 && k % a->rows == 0)
            *next++ = ' ';
        *next++ = csr_find(&m, k / a->rows, k % a->rows) < 0 ? '.' : 'x';
    }
    assert_string_equal(picture, rows);
    assert_done(reference_check(&test_log, a, &(struct reference_subject){.m = &m}, options, 0, &result));
    assert_passes(result);
    csr_free(&m);
}

static void assert_pattern_of(const struct csr *a, const char *flags, const struct csr *given, const char *rows)
{
    struct options options = options_from(flags);

    if (given)
        OPTIONS_GIVE(&options, OPTION_PATTERN, pattern, given);
    assert_pattern(a, &options, rows);
}

TEST(powers_start_from_the_thresholded_entries_and_the_diagonal)
{
    struct csr a = SPARSE(4, 4, 1, 0, 0, 0, 4, 0.5, 0, 0, 0, 4, 2, 0, 0, 1, 0);

    assert_pattern_of(&a, "--power 0", NULL, "x... .x.. ..x. ...x");
    assert_pattern_of(&a, "--power 1", NULL, "xx.. .xx. ..xx ..xx");
    assert_pattern_of(&a, "--power 2", NULL, "xxx. .xxx ..xx ..xx");
    assert_pattern_of(&a, "--power 2 --side right", NULL, "xxx. .xxx ..xx ..xx");
    assert_pattern_of(&a, "--power 9 --threshold 0.25", NULL, "xx.. .x.. ..xx ..xx");
    a.value[1] = 0;
    assert_pattern_of(&a, "--power 1", NULL, "xx.. .xx. ..xx ..xx");
    csr_free(&a);
}

TEST(the_cap_keeps_the_diagonal_and_the_largest_entries_with_ties_to_the_lower_index)
{
    struct csr a = SPARSE(4, 0.1, 1, -3, 2, 2, 9, -2, 2, 0, 0, 9, 1, 0, 1, 0, 9);

    assert_pattern_of(&a, "--max-entries 2", NULL, "x.x. xx.. ..xx .x.x");
    assert_pattern_of(&a, "--max-entries 2 --side right", NULL, "xxxx xx.. ..x. ...x");
    assert_pattern_of(&a, "--max-entries 3 --power 2", NULL, "x.xx xxx. .xxx xx.x");
    csr_free(&a);
}

TEST(an_entry_that_the_power_brings_back_counts_as_zero_in_the_cap)
{
    struct csr a = SPARSE(4, 1, 0.5, 0, 0.05, 0, 1, 0.5, 0.5, 0, 0, 1, 0, 0, 0, 0, 1);

    assert_pattern_of(&a, "--max-entries 3 --power 2 --threshold 0.1", NULL, "xxx. .xxx ..x. ...x");
    csr_free(&a);
}

TEST(a_given_pattern_is_used_as_it_is_and_fsai_takes_its_lower_triangle)
{
    struct csr a = SPARSE(3, 4, 1, 2, 1, 4, 0, 2, 0, 4), given = SPARSE(3, 0, 1, 1, 0, 0, 0, 1, 0, 1);

    assert_pattern_of(&a, "", &given, ".xx ... x.x");
    assert_pattern_of(&a, "--side right", &given, ".xx ... x.x");
    assert_pattern_of(&a, "--method isai", &given, ".xx ... x.x");
    assert_pattern_of(&a, "--max-entries 1", &given, "..x ... ..x");
    assert_pattern_of(&a, "--method fsai", &given, "x.. .x. x.x");
    csr_free(&a);
    csr_free(&given);
}

/* Builds for one matrix and checks against another, a part in 10^8 or in 10^4 away, that chooses differently. */
static bool passes_nudged(double nudge, const char *build, const char *check)
{
    struct csr a = SPARSE(3, 4, 1, 1 + nudge, 0, 4, 0, 0, 0, 4), nudged = SPARSE(3, 4, 1, 1 - nudge, 0, 4, 0, 0, 0, 4);
    struct csr m = built(&nudged, build);
    bool passed = checked(&a, &m, check).passed;

    csr_free(&a);
    csr_free(&nudged);
    csr_free(&m);
    return passed;
}

TEST(only_single_precision_may_decide_a_near_tie_either_way)
{
    assert_true(passes_nudged(1e-8, "--threshold 0.25", "--threshold 0.25 --precision single"));
    assert_false(passes_nudged(1e-4, "--threshold 0.25", "--threshold 0.25 --precision single"));
    assert_false(passes_nudged(1e-12, "--threshold 0.25", "--threshold 0.25"));
    assert_true(passes_nudged(1e-8, "--max-entries 2", "--max-entries 2 --precision single"));
    assert_false(passes_nudged(1e-4, "--max-entries 2", "--max-entries 2 --precision single"));
    assert_false(passes_nudged(1e-12, "--max-entries 2", "--max-entries 2"));
}

TEST(an_exact_tie_must_go_to_the_lower_index_in_any_precision)
{
    struct csr a = SPARSE(3, 4, 1, -1, 0, 4, 0, 0, 0, 4), other = SPARSE(3, 4, 1, -1 - 1e-12, 0, 4, 0, 0, 0, 4);
    struct csr m = built(&other, "--max-entries 2");

    assert_rejects(checked(&a, &m, "--max-entries 2 --precision single"), "not to its largest");
    csr_free(&a);
    csr_free(&other);
    csr_free(&m);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(powers_start_from_the_thresholded_entries_and_the_diagonal),
        cmocka_unit_test(the_cap_keeps_the_diagonal_and_the_largest_entries_with_ties_to_the_lower_index),
        cmocka_unit_test(an_entry_that_the_power_brings_back_counts_as_zero_in_the_cap),
        cmocka_unit_test(a_given_pattern_is_used_as_it_is_and_fsai_takes_its_lower_triangle),
        cmocka_unit_test(only_single_precision_may_decide_a_near_tie_either_way),
        cmocka_unit_test(an_exact_tie_must_go_to_the_lower_index_in_any_precision),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
