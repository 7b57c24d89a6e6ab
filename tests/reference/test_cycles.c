/* The residual on graphs with hubs, against the products formed in full. */
#include "reference/cases.h"
#include "reference/cycles.h"
#include "reference/product.h"
#include "reference/row.h"

enum { N = 400, HUBS = 3 };

enum shape { GENERAL, LOWER, HERMITIAN };

/* Seeded values on the diagonal, on some pairs beside it, and in the rows and columns of the hubs. */
static struct csr graph_with_hubs(uint64_t seed, enum shape shape, bool is_complex)
{
    double complex *dense = calloc((size_t)N * N, sizeof *dense);
    struct csr a;

    assert_non_null(dense);
    for (int i = 0; i < N; i++)
        for (int j = 0; j < (shape == GENERAL ? N : i + 1); j++) {
            if (i == j || ((abs(i - j) == 1 || MIN(i, j) < HUBS) && random_below(&seed, 4)))
                dense[i * N + j] = random_unit(&seed) + (is_complex ? random_unit(&seed) - 0.5 : 0) * I;
            if (shape == HERMITIAN)
                dense[j * N + i] = i == j ? creal(dense[i * N + j]) : conj(dense[i * N + j]);
        }
    a = sparse_of(N, dense);
    free(dense);
    return a;
}

/* Frees the product. */
static double distance_from(struct csr product, double identity)
{
    double squared = 0;

    for (int32_t i = 0; i < N; i++)
        for (int32_t j = 0; j < N; j++)
            squared += pow(cabs(csr_at(&product, i, j) - identity * (i == j)), 2);
    csr_free(&product);
    return sqrt(squared);
}

TEST(the_cycles_give_the_norm_of_the_product)
{
    for (int variant = 0; variant < 16; variant++) {
        bool is_factor = variant & 1;
        struct csr x = graph_with_hubs(1, variant & 2 ? HERMITIAN : GENERAL, variant & 4);
        struct csr l = graph_with_hubs(2, is_factor ? LOWER : GENERAL, variant & 8), adjoint, half, whole;
        double identity = is_factor ? -1 : 1, norm, expected;

        assert_done(adjoint_of(&test_log, &l, &adjoint));
        assert_done(spgemm_reference(&test_log, &l, &x, false, &half));
        assert_done(spgemm_reference(&test_log, &half, &adjoint, false, &whole));
        expected = distance_from(is_factor ? whole : half, identity);
        assert_done(residual_by_cycles(&test_log, &l, &x, is_factor, identity, &norm));
        assert_near(norm, expected, 1e-12 * expected);
        csr_free(is_factor ? &half : &whole);
        csr_free(&adjoint);
        csr_free(&l);
        csr_free(&x);
    }
}

/* With couplings of 1e-9, L X differs from I by far less than the rounding of the traces. */
TEST(a_tiny_residual_is_left_to_the_rows)
{
    struct csr x = graph_with_hubs(1, GENERAL, true), product;
    double norm, expected;

    for (int32_t i = 0; i < N; i++)
        for (int32_t p = x.start[i]; p < x.start[i + 1]; p++)
            csr_set_value(&x, (size_t)p, x.column[p] == i ? 1 : 1e-9 * csr_value(&x, (size_t)p));
    assert_done(residual_by_cycles(&test_log, &x, &x, false, 1, &norm));
    assert_true(isnan(norm));
    assert_done(spgemm_reference(&test_log, &x, &x, false, &product));
    expected = distance_from(product, 1);
    assert_near(residual_of(&x, &x, ""), expected, 1e-10 * expected);
    csr_free(&x);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cycles_give_the_norm_of_the_product),
        cmocka_unit_test(a_tiny_residual_is_left_to_the_rows),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
