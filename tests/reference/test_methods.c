/* The reference against the equations that define each method, and against inverses known in closed form. */
#include "reference/cases.h"

enum { N = RANDOM_SIZE };

/* (M A)(i,j) */
static double complex product_entry(const struct csr *m, const struct csr *a, int32_t i, int32_t j)
{
    double complex sum = 0;

    for (int32_t p = m->start[i]; p < m->start[i + 1]; p++)
        sum += csr_value(m, (size_t)p) * csr_at(a, m->column[p], j);
    return sum;
}

/* ((M A - shift I) B^H)(i,j) */
static double complex triple_entry(const struct csr *m, const struct csr *a, double shift, const struct csr *b,
                                   int32_t i, int32_t j)
{
    double complex sum = 0;

    for (int32_t p = b->start[j]; p < b->start[j + 1]; p++)
        sum += (product_entry(m, a, i, b->column[p]) - shift * (b->column[p] == i)) * conj(csr_value(b, (size_t)p));
    return sum;
}

/* Rows longer than 32 go through CXSparse's orderings, and the third power has such rows. */
TEST(spai_residuals_are_orthogonal_to_the_rows_of_the_pattern)
{
    for (int round = 0; round < 4; round++) {
        struct csr a = random_matrix(round, round % 2, false), m = built(&a, round < 2 ? "--power 1" : "--power 4");

        for (int32_t i = 0; i < N; i++)
            for (int32_t p = m.start[i]; p < m.start[i + 1]; p++)
                assert_near(cabs(triple_entry(&m, &a, 1, &a, i, m.column[p])), 0, 1e-13);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(isai_makes_the_product_the_identity_on_the_pattern)
{
    for (int round = 0; round < 4; round++) {
        struct csr a = random_matrix(round, round % 2, false);
        struct csr m = built(&a, round < 2 ? "--method isai" : "--method isai --power 4");

        for (int32_t i = 0; i < N; i++)
            for (int32_t p = m.start[i]; p < m.start[i + 1]; p++)
                assert_near(cabs(product_entry(&m, &a, i, m.column[p]) - (m.column[p] == i)), 0, 1e-13);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(fsai_zeroes_the_product_below_the_diagonal_and_normalizes_the_rows)
{
    for (int round = 0; round < 4; round++) {
        struct csr a = random_matrix(round, round % 2, true);
        struct csr g = built(&a, round < 2 ? "--method fsai" : "--method fsai --power 3");

        for (int32_t i = 0; i < N; i++) {
            for (int32_t p = g.start[i]; p < g.start[i + 1] - 1; p++)
                assert_near(cabs(product_entry(&g, &a, i, g.column[p])), 0, 1e-13);
            assert_near(cabs(triple_entry(&g, &a, 0, &g, i, i) - 1), 0, 1e-13);
        }
        csr_free(&a);
        csr_free(&g);
    }
}

TEST(tridiagonal_at_full_power_gives_the_exact_inverse_at_any_scale)
{
    static const char *const flags[] = {"--power 3", "--power 3 --side right", "--power 3 --method isai",
                                        "--power 3 --method isai --side right"};
    static const double scales[] = {1, 1e200, 1e-200};

    for (int k = 0; k < COUNT(flags) * COUNT(scales); k++) {
        struct csr a = SPARSE(4, 4, -1, 0, 0, -2, 5, 1, 0, 0, 3, 6, -1, 0, 0, 2, 7), m;

        scale_values(&a, scales[k % COUNT(scales)]);
        m = built(&a, flags[k / COUNT(scales)]);
        assert_near(residual_of(&a, &m, "--side left"), 0, 1e-14);
        assert_near(residual_of(&a, &m, "--side right"), 0, 1e-14);
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(the_smallest_cases_have_their_known_inverses)
{
    struct csr imaginary = SPARSE(1, I), swap = SPARSE(2, 0, 1, 1, 0);
    struct csr inverse = built(&imaginary, ""), same = built(&swap, ""), jacobi = built(&swap, "--method jacobi");

    assert_near(cabs(csr_at(&inverse, 0, 0) + I), 0, 1e-15);
    for (int k = 0; k < 4; k++) {
        assert_near(cabs(csr_at(&same, k / 2, k % 2) - csr_at(&swap, k / 2, k % 2)), 0, 1e-15);
        assert_true(csr_at(&jacobi, k / 2, k % 2) == (k / 2 == k % 2));
    }
    csr_free(&imaginary);
    csr_free(&swap);
    csr_free(&inverse);
    csr_free(&same);
    csr_free(&jacobi);
}

TEST(dependent_rows_are_dropped_and_the_residual_is_still_the_least)
{
    /* A projects onto the line of (1, 2, 0): the best M A is the projector, and ||M A - I||^2 = 3 - 1. */
    struct csr a = SPARSE(3, 1, 2, 0, 3, 6, 0, -2, -4, 0);

    for (int isai = 0; isai < 2; isai++) {
        struct csr m = built(&a, isai ? "--method isai" : "");

        assert_near(residual_of(&a, &m, ""), sqrt(2), 1e-14);
        csr_free(&m);
    }
    csr_free(&a);
}

TEST(the_residual_equals_the_dense_norm)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct csr a = random_matrix(7, is_complex, true), m = built(&a, ""), g = built(&a, "--method fsai");
        double left = 0, right = 0, factored = 0;

        for (int32_t k = 0; k < N * N; k++) {
            int32_t i = k / N, j = k % N;

            left = hypot(left, cabs(product_entry(&m, &a, i, j) - (i == j)));
            right = hypot(right, cabs(product_entry(&a, &m, i, j) - (i == j)));
            factored = hypot(factored, cabs(triple_entry(&g, &a, 0, &g, i, j) - (i == j)));
        }
        assert_near(residual_of(&a, &m, "--side left"), left, 1e-12);
        assert_near(residual_of(&a, &m, "--side right"), right, 1e-12);
        assert_near(residual_of(&a, &g, "--method fsai"), factored, 1e-12);
        scale_values(&a, -1);
        assert_near(residual_of(&a, &g, "--method fsai"), factored, 1e-12);
        csr_free(&a);
        csr_free(&m);
        csr_free(&g);
    }
}

TEST(a_dense_row_that_is_never_walked_gives_the_same_fit_and_residual)
{
    enum { SIZE = 600, HUB = 200 };
    struct csr a = arrow_matrix(SIZE, HUB), m = built(&a, "--max-entries 8");
    double norm = 0;

    for (int32_t k = 0; k < SIZE * SIZE; k++)
        norm = hypot(norm, cabs(product_entry(&m, &a, k / SIZE, k % SIZE) - (k / SIZE == k % SIZE)));
    assert_near(residual_of(&a, &m, ""), norm, 1e-11);
    for (int32_t i = 0; i < SIZE; i += 50)
        assert_near(cabs(triple_entry(&m, &a, 1, &a, i, HUB)), 0, 1e-11);
    csr_free(&a);
    csr_free(&m);
}

TEST(a_dense_column_of_the_factor_gives_the_same_residual)
{
    enum { SIZE = 1100, HUB = 20 };
    struct csr a = arrow_matrix(SIZE, HUB), real = built(&a, "--method fsai"), g = {0};
    double norm = 0;

    /* Any G has a residual, and one with phases shows a missing conjugate. */
    assert_done(csr_create(&test_log, SIZE, SIZE, csr_entries(&real), true, &g));
    memcpy(g.start, real.start, (SIZE + 1) * sizeof *g.start);
    for (int32_t p = 0; p < csr_entries(&g); p++) {
        g.column[p] = real.column[p];
        csr_set_value(&g, (size_t)p, real.value[p] * cexp(p * I));
    }
    for (int32_t k = 0; k < SIZE * SIZE; k++)
        norm = hypot(norm, cabs(triple_entry(&g, &a, 0, &g, k / SIZE, k % SIZE) - (k / SIZE == k % SIZE)));
    assert_near(residual_of(&a, &g, "--method fsai"), norm, 1e-10 * norm);
    csr_free(&a);
    csr_free(&real);
    csr_free(&g);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spai_residuals_are_orthogonal_to_the_rows_of_the_pattern),
        cmocka_unit_test(isai_makes_the_product_the_identity_on_the_pattern),
        cmocka_unit_test(fsai_zeroes_the_product_below_the_diagonal_and_normalizes_the_rows),
        cmocka_unit_test(tridiagonal_at_full_power_gives_the_exact_inverse_at_any_scale),
        cmocka_unit_test(the_smallest_cases_have_their_known_inverses),
        cmocka_unit_test(dependent_rows_are_dropped_and_the_residual_is_still_the_least),
        cmocka_unit_test(the_residual_equals_the_dense_norm),
        cmocka_unit_test(a_dense_row_that_is_never_walked_gives_the_same_fit_and_residual),
        cmocka_unit_test(a_dense_column_of_the_factor_gives_the_same_residual),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
