/* The adaptive twins, and the check of a grown pattern against its stopping rule. */
#include "reference/cases.h"

#include "api/handles.h"

#include <stdio.h>

/* The five-point Laplacian, whose gradients tie everywhere, with its couplings changed by up to `noise`. */
static struct csr laplacian(double noise)
{
    enum { SIDE = 7, N = SIDE * SIDE };
    double complex dense[N][N] = {{0}};
    uint64_t seed = 1;

    for (int i = 0; i < N; i++) {
        dense[i][i] = 4;
        if (i % SIDE > 0)
            dense[i][i - 1] = dense[i - 1][i] = -1 + noise * random_unit(&seed);
        if (i >= SIDE)
            dense[i][i - SIDE] = dense[i - SIDE][i] = -1 + noise * random_unit(&seed);
    }
    return sparse_of(N, &dense[0][0]);
}

TEST(adaptive_spai_reproduces_the_published_table_for_orsirr_2)
{
    static const struct {
        double eps, norm, fill;
    } table[] = {
        {0.6, 14.263, 0.320}, {0.5, 11.295, 0.607}, {0.4, 8.977, 0.891}, {0.3, 7.125, 1.531}, {0.2, 4.806, 3.407}};
    const char *shared = getenv("CLSPAI_SHARED");
    clspai_context *context;
    clspai_matrix *a;
    char text[4096];

    if (!shared)
        skip();
    snprintf(text, sizeof text, "%s/matrices/orsirr_2.mtx", shared);
    assert_int_equal(clspai_context_create(&context), CLSPAI_OK);
    assert_ok(&context->log, clspai_matrix_read(context, text, &a));
    for (int k = 0; k < COUNT(table); k++) {
        struct csr m;

        snprintf(text, sizeof text, "--adaptive --side right --eps %g", table[k].eps);
        m = built(&a->csr, text);
        assert_near(residual_of(&a->csr, &m, text), table[k].norm, 5e-4);
        assert_near((double)csr_entries(&m) / csr_entries(&a->csr), table[k].fill, 5e-4);
        assert_passes(checked(&a->csr, &m, text));
        csr_free(&m);
    }
    clspai_matrix_destroy(a);
    clspai_context_destroy(context);
}

TEST(with_no_limit_both_methods_grow_the_exact_inverse_at_any_scale)
{
    static const char *const flags[] = {"--adaptive --eps 1e-13", "--adaptive --eps 1e-13 --side right",
                                        "--method fsai --adaptive --eps 0 --step 1"};
    static const double scales[] = {1, 1e200, -1e-200};

    for (int k = 0; k < COUNT(flags) * COUNT(scales); k++) {
        struct csr a = SPARSE(4, 4, I, 0, 0, -I, 5, 1 + I, 0, 0, 1 - I, 6, 2, 0, 0, 2, 7), m;

        scale_values(&a, scales[k % COUNT(scales)]);
        m = built(&a, flags[k / COUNT(scales)]);
        assert_near(residual_of(&a, &m, flags[k / COUNT(scales)]), 0, 1e-13);
        assert_passes(checked(&a, &m, flags[k / COUNT(scales)]));
        csr_free(&a);
        csr_free(&m);
    }
}

TEST(a_complex_candidate_is_scored_with_its_conjugate)
{
    /* The residual of row 0 is along (1, i, 0), as row 1 is; with no conjugate, row 2 would win. */
    struct csr a = SPARSE(3, 1, -I, 0, 1, I, 0, 1, -I, 0.5), m = built(&a, "--adaptive --max-entries 2");

    assert_true(csr_find(&m, 0, 1) >= 0);
    csr_free(&a);
    csr_free(&m);
}

TEST(adaptive_fsai_follows_the_gradient_of_the_scaled_matrix)
{
    /* a_20 is the larger entry, but a_21 is the larger once the diagonal is 1. */
    struct csr a = SPARSE(3, 100, 0, 2, 0, 1, 0.5, 2, 0.5, 1),
               g = built(&a, "--method fsai --adaptive --max-entries 2");

    assert_true(csr_find(&g, 2, 1) >= 0);
    assert_near(creal(csr_at(&g, 2, 2)), 1 / sqrt(0.75), 1e-15);
    csr_free(&a);
    csr_free(&g);
}

TEST(an_adaptive_spai_row_meets_eps_or_is_full)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct csr a = random_matrix(5, is_complex, false), m = built(&a, "--adaptive --eps 0.1");
        struct csr full = built(&a, "--adaptive --eps 1e-3 --max-entries 1");
        struct reference_result result = checked(&a, &m, "--adaptive --eps 0.1");
        int32_t coupled = 0;

        assert_passes(result);
        assert_int_equal(result.unconverged, 0);
        assert_rejects(checked(&a, &m, "--adaptive --eps 0.05"), "stopped short");
        assert_rejects(checked(&a, &m, "--adaptive --eps 0.9"), "grew although");
        assert_rejects(checked(&a, &m, "--adaptive --eps 0.1 --max-entries 2"), "longer than");
        result = checked(&a, &full, "--adaptive --eps 1e-3 --max-entries 1");
        assert_passes(result);
        for (int32_t i = 0; i < a.rows; i++)
            coupled += csr_row_length(&a, i) > 1;
        assert_int_equal(result.unconverged, coupled);
        spoil(&m, 9, 1 + 1e-4);
        assert_rejects(checked(&a, &m, "--adaptive --eps 0.1"), "row 10 differs");
        csr_free(&a);
        csr_free(&m);
        csr_free(&full);
    }
}

TEST(an_adaptive_spai_row_may_stop_where_no_candidate_helps_but_needs_its_diagonal)
{
    struct csr singular = SPARSE(2, 1, 1, 2, 2), m = built(&singular, "--power 0"), swap = SPARSE(2, 0, 1, 1, 0);
    struct reference_result result = checked(&singular, &m, "--adaptive");

    assert_passes(result);
    assert_int_equal(result.unconverged, 2);
    assert_rejects(checked(&swap, &swap, "--adaptive"), "lacks its diagonal");
    csr_free(&singular);
    csr_free(&m);
    csr_free(&swap);
}

TEST(an_adaptive_fsai_row_must_have_grown_by_the_rule)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct csr a = random_matrix(6, is_complex, true), g = built(&a, "--method fsai --adaptive");
        struct csr fixed = built(&a, "--method fsai");

        assert_passes(checked(&a, &g, "--method fsai --adaptive"));
        assert_rejects(checked(&a, &g, "--method fsai --adaptive --eps 1e-6"), "Kaporin");
        assert_rejects(checked(&a, &g, "--method fsai --adaptive --eps 0.1"), "Kaporin");
        assert_rejects(checked(&a, &g, "--method fsai --adaptive --step 1"), "Kaporin");
        assert_rejects(checked(&a, &fixed, "--method fsai --adaptive"), "Kaporin");
        spoil(&g, 40, 1 + 1e-4);
        assert_rejects(checked(&a, &g, "--method fsai --adaptive"), "row 41 differs");
        csr_free(&a);
        csr_free(&g);
        csr_free(&fixed);
    }
}

TEST(adaptive_fsai_may_break_ties_either_way_but_may_not_stop_early)
{
    static const char flags[] = "--method fsai --adaptive --step 1 --eps 0.05";
    struct csr a = laplacian(0), rounded = laplacian(1e-14), g = built(&a, flags), other = built(&rounded, flags);
    struct csr early = built(&rounded, "--method fsai --adaptive --step 1 --max-entries 2");

    assert_memory_not_equal(g.column, other.column,
                            (size_t)MIN(csr_entries(&g), csr_entries(&other)) * sizeof *g.column);
    assert_passes(checked(&a, &other, flags));
    /* The first two rows are complete with two entries. */
    assert_int_equal(checked(&a, &early, flags).failed, a.rows - 2);
    csr_free(&a);
    csr_free(&rounded);
    csr_free(&g);
    csr_free(&other);
    csr_free(&early);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(adaptive_spai_reproduces_the_published_table_for_orsirr_2),
        cmocka_unit_test(with_no_limit_both_methods_grow_the_exact_inverse_at_any_scale),
        cmocka_unit_test(a_complex_candidate_is_scored_with_its_conjugate),
        cmocka_unit_test(adaptive_fsai_follows_the_gradient_of_the_scaled_matrix),
        cmocka_unit_test(an_adaptive_spai_row_meets_eps_or_is_full),
        cmocka_unit_test(an_adaptive_spai_row_may_stop_where_no_candidate_helps_but_needs_its_diagonal),
        cmocka_unit_test(an_adaptive_fsai_row_must_have_grown_by_the_rule),
        cmocka_unit_test(adaptive_fsai_may_break_ties_either_way_but_may_not_stop_early),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
