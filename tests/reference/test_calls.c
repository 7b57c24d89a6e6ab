/* The public calls: which options apply, what is reported, and what is refused. */
#include "reference/cases.h"

#include "api/handles.h"

static clspai_context context;

static clspai_report *report_of(const clspai_matrix *a, const clspai_matrix *m, const char *flags)
{
    clspai_options options = {0};
    clspai_report *report;

    assert_done(options_inherit(&test_log, &options.values, flags));
    assert_ok(&context.log, clspai_matrix_check(&context, a, m, &options, 0, &report));
    return report;
}

static bool passes(const clspai_matrix *a, const clspai_matrix *m, const char *flags)
{
    clspai_report *report = report_of(a, m, flags);
    bool passed = clspai_report_number(report, "check.passed") == 1;

    assert_int_equal(clspai_report_text(report, "check.reason") == NULL, passed);
    clspai_report_destroy(report);
    return passed;
}

TEST(flags_override_the_settings_and_without_either_the_pattern_is_that_of_m)
{
    static const char settings[] = "--method isai --side right --power 2";
    clspai_matrix a = {.csr = random_matrix(1, false, false)}, m = {.csr = built(&a.csr, settings)};

    assert_false(passes(&a, &m, ""));
    assert_true(passes(&a, &m, "--method isai --side right --max-entries 2"));
    assert_false(passes(&a, &m, "--method isai --side right --power 1"));
    memcpy(m.settings, settings, sizeof settings);
    assert_true(passes(&a, &m, ""));
    assert_true(passes(&a, &m, "--method auto"));
    assert_false(passes(&a, &m, "--side left"));
    assert_false(passes(&a, &m, "--power 1"));
    csr_free(&a.csr);
    csr_free(&m.csr);
}

TEST(a_factor_must_have_the_sign_of_a_unless_it_does_not_say)
{
    clspai_matrix a = {.csr = SPARSE(2, -2, 1, 1, -2)}, g = {.csr = built(&a.csr, "--method fsai")};

    assert_true(passes(&a, &g, "--method fsai"));
    g.is_factor = true;
    assert_false(passes(&a, &g, ""));
    g.is_negative = true;
    assert_true(passes(&a, &g, ""));
    csr_free(&a.csr);
    csr_free(&g.csr);
}

TEST(the_report_names_the_worst_row_and_gives_the_residual)
{
    clspai_matrix a = {.csr = SPARSE(3, 1, 0, 0, 0, 2, 0, 0, 0, 4)},
                  m = {.csr = SPARSE(3, 1.3, 0, 0, 0, 0.7, 0, 0, 0, 0.25)};
    clspai_report *report = report_of(&a, &m, "");
    double residual;

    assert_near(clspai_report_number(report, "check.rows"), 3, 0);
    assert_near(clspai_report_number(report, "check.failed"), 2, 0);
    assert_near(clspai_report_number(report, "check.worst_row"), 2, 0);
    assert_near(clspai_report_number(report, "check.worst"), 0.4 / (1e-8 + 1e-12), 1);
    assert_near(clspai_report_number(report, "residual"), 0.5, 1e-15);
    assert_string_equal(clspai_report_text(report, "check.reason"),
                        "row 2 differs from the reference, by 4e+07 times the tolerance");
    assert_ok(&context.log, clspai_matrix_residual(&context, &a, &m, NULL, &residual));
    assert_near(residual, 0.5, 1e-15);
    clspai_report_destroy(report);
    csr_free(&a.csr);
    csr_free(&m.csr);
}

TEST(what_cannot_be_checked_is_refused_with_its_cause)
{
    clspai_matrix a = {.csr = SPARSE(2, 1, 0, 0, 1)}, small = {.csr = SPARSE(1, 1)}, filtered = a;
    clspai_options options = {0};
    clspai_report *report = NULL;
    double residual;

    assert_fails(&context.log, clspai_matrix_check(&context, &a, &small, NULL, 0, &report), CLSPAI_ERROR_UNSUITABLE,
                 "M is 1 x 1, but A is 2 x 2");
    assert_fails(&context.log, clspai_matrix_residual(&context, &a, &small, NULL, &residual), CLSPAI_ERROR_UNSUITABLE,
                 "M is 1 x 1");
    assert_fails(&context.log, clspai_matrix_check(&context, &a, &a, NULL, -1, &report), CLSPAI_ERROR_ARGUMENT, "rows");
    OPTIONS_GIVE(&options.values, OPTION_PATTERN, pattern, &small.csr);
    assert_fails(&context.log, clspai_matrix_check(&context, &a, &a, &options, 0, &report), CLSPAI_ERROR_UNSUITABLE,
                 "the pattern is 1 x 1");
    strcpy(filtered.settings, "--pattern own --filter 0.1");
    assert_fails(&context.log, clspai_matrix_check(&context, &a, &filtered, NULL, 0, &report), CLSPAI_ERROR_UNSUITABLE,
                 "--pattern");
    small.csr.cols = 2;
    assert_fails(&context.log, clspai_matrix_check(&context, &small, &small, NULL, 0, &report), CLSPAI_ERROR_UNSUITABLE,
                 "square");
    assert_null(report);
    csr_free(&a.csr);
    csr_free(&small.csr);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(flags_override_the_settings_and_without_either_the_pattern_is_that_of_m),
        cmocka_unit_test(a_factor_must_have_the_sign_of_a_unless_it_does_not_say),
        cmocka_unit_test(the_report_names_the_worst_row_and_gives_the_residual),
        cmocka_unit_test(what_cannot_be_checked_is_refused_with_its_cause),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
