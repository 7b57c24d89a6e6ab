/* Scalings are folded into M, and the check sees through them. */
#include "reference/cases.h"

#include <stdio.h>

/* Rows in a cyclic order, rows and columns scaled over many powers of ten; for fsai, symmetrically and in place. */
static struct csr disguised(const struct csr *a, bool is_symmetric)
{
    enum { N = RANDOM_SIZE };
    double complex dense[N][N] = {{0}};

    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            dense[is_symmetric ? i : (i + 5) % N][a->column[p]] =
                csr_value(a, (size_t)p) * pow(10, i % 7) * pow(10, a->column[p] % (is_symmetric ? 7 : 3));
    return sparse_of(N, &dense[0][0]);
}

TEST(a_full_pattern_folds_back_into_the_inverse_of_the_users_matrix)
{
    static const char *const flags[] = {"--power 3 --scale diag", "--power 3 --scale diag --side right",
                                        "--power 3 --scale match", "--power 3 --scale match --side right"};
    static const double scales[] = {1, 1e200, 1e-200};

    for (int k = 0; k < COUNT(flags) * COUNT(scales); k++) {
        struct csr a = SPARSE(3, 0, 30, 1, 0.1 * I, 0, 5, 700, 2, 0), m;

        scale_values(&a, scales[k % COUNT(scales)]);
        m = built(&a, flags[k / COUNT(scales)]);
        assert_near(residual_of(&a, &m, "--side left"), 0, 1e-11);
        assert_near(residual_of(&a, &m, "--side right"), 0, 1e-11);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(scaling_leaves_an_fsai_factor_as_it_is)
{
    struct csr plain = random_matrix(1, true, true), a = disguised(&plain, true);
    struct csr g = built(&a, "--method fsai --scale diag");

    assert_passes(checked(&a, &g, "--method fsai"));
    assert_passes(checked(&a, &g, "--method fsai --scale diag"));
    csr_free(&plain);
    csr_free(&a);
    csr_free(&g);
}

TEST(a_scaled_matrix_passes_only_with_its_own_scaling_and_values)
{
    static const char *const methods[] = {"", "--side right", "--adaptive --side right", "--filter 0.05"};

    for (int k = 0; k < 2 * COUNT(methods); k++) {
        struct csr plain = random_matrix(k, k % 2, false), a = disguised(&plain, false), m;
        char flags[SETTINGS_SIZE];

        snprintf(flags, sizeof flags, "%s --scale match", methods[k / 2]);
        m = built(&a, flags);
        assert_passes(checked(&a, &m, flags));
        assert_false(checked(&a, &m, methods[k / 2]).passed);
        spoil(&m, k, 1 + 1e-4);
        assert_rejects(checked(&a, &m, flags), "differs");
        csr_free(&plain);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(a_given_pattern_is_that_of_the_folded_matrix)
{
    for (int side = SIDE_LEFT; side <= SIDE_RIGHT; side++) {
        struct csr plain = random_matrix(2, false, false), a = disguised(&plain, false), m;
        struct options options = options_from(side == SIDE_LEFT ? "--scale match" : "--scale match --side right");

        OPTIONS_GIVE(&options, OPTION_PATTERN, pattern, &a);
        assert_done(reference_build(&test_log, &a, &options, &m));
        assert_memory_equal(m.start, a.start, (size_t)(a.rows + 1) * sizeof *a.start);
        assert_memory_equal(m.column, a.column, (size_t)csr_entries(&a) * sizeof *a.column);
        csr_free(&plain);
        csr_free(&a);
        csr_free(&m);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_full_pattern_folds_back_into_the_inverse_of_the_users_matrix),
        cmocka_unit_test(scaling_leaves_an_fsai_factor_as_it_is),
        cmocka_unit_test(a_scaled_matrix_passes_only_with_its_own_scaling_and_values),
        cmocka_unit_test(a_given_pattern_is_that_of_the_folded_matrix),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
