/* The true residual, on the device in both mappings and on the host. */
#include "base/scalar.h"
#include "solver/residual.h"
#include "solver/system.h"
#include "support/device.h"
#include "support/vectors.h"

#include <math.h>

enum { GROUP = 16, LONG_ROW = 8 * GROUP, ROWS = 2 * LONG_ROW + 3 };

/* The caller frees it. */
static double complex *residual_of(bool serial, const struct csr *a, clspai_scalar scalar, const double complex *b,
                                   const double complex *x)
{
    struct device_csr uploaded;
    struct equations equations = {.a = &uploaded, .scalar = scalar};
    struct system system;
    struct rhs rhs;
    struct buffer *r;
    double complex *values;
    struct norms norms;

    test_device->serial = serial;
    test_device->group = MIN(opened.group, GROUP);
    rhs.b = vector_upload(test_device, scalar, a->rows, b);
    rhs.guess = vector_upload(test_device, scalar, a->rows, x);
    assert_done(device_csr_upload(test_device, a, scalar_of(a->is_complex, scalar_is_single(scalar)), &uploaded));
    assert_done(system_create(&equations, false, &system));
    assert_done(buffer_create(test_device, system.vector_bytes, &r));
    assert_done(system_residual(&system, rhs.b, rhs.guess, r, &norms));
    values = vector_download(r, scalar, a->rows);
    buffer_release(r);
    buffer_release(rhs.b);
    buffer_release(rhs.guess);
    system_free(&system);
    device_csr_free(&uploaded);
    return values;
}

/* Long rows stand first, last, side by side and among empty ones. */
static int around_the_limit(int32_t i)
{
    return i == 0 || i == 9 || i == ROWS - 1 ? ROWS : i >= 6 && i < 9 ? LONG_ROW + i - 7 : i % 11;
}

TEST(rows_of_every_length_and_type_give_b_minus_a_x)
{
    const struct {
        bool is_complex;
        clspai_scalar scalar;
    } types[] = {
        {false, CLSPAI_DOUBLE}, {false, CLSPAI_FLOAT}, {false, CLSPAI_COMPLEX_DOUBLE}, {true, CLSPAI_COMPLEX_DOUBLE}};

    for (int k = 0; k < COUNT(types); k++) {
        clspai_scalar scalar = types[k].scalar;
        struct csr a = random_rows(ROWS, around_the_limit, types[k].is_complex, 1);
        double complex *b = random_vector(ROWS, scalar_is_complex(scalar), 2);
        double complex *x = random_vector(ROWS, scalar_is_complex(scalar), 3);
        double complex *expected = host_product(&a, CLSPAI_PLAIN, x);

        assert_near(residual_on_host(&a, CLSPAI_COMPLEX_DOUBLE, b, x, NULL), vector_error(ROWS, expected, b), 1e-13);
        for (int i = 0; i < ROWS; i++)
            expected[i] = b[i] - expected[i];
        for (int serial = 0; serial < 2; serial++) {
            double complex *r = residual_of(serial, &a, scalar, b, x);

            assert_near(vector_error(ROWS, r, expected), 0, scalar_is_single(scalar) ? 1e-5 : 1e-14);
            free(r);
        }
        csr_free(&a);
        free(b);
        free(x);
        free(expected);
    }
}

/* Row 0 of A x is 0.1 huge + 1 - 0.1 huge, which is 1, and 0 in plain arithmetic. The other rows hold exactly. */
static void expect_residual(double huge, double wanted, double least, double most)
{
    struct csr a = dense_rows(3, (double[]){0.1, 1, -0.1, 0, 1, 0, 1, 0, -1});
    const double complex b[] = {wanted, 1, 0}, x[] = {huge, 1, huge};
    double on_host = residual_on_host(&a, CLSPAI_COMPLEX_DOUBLE, b, x, NULL) * hypot(wanted, 1);

    assert_true(on_host >= least * (1 - 1e-15) && on_host <= most);
    for (int serial = 0; serial < 2; serial++) {
        double complex *r = residual_of(serial, &a, CLSPAI_DOUBLE, b, x);

        assert_true(cabs(r[0]) >= least && cabs(r[0]) <= most && r[1] == 0 && r[2] == 0);
        free(r);
    }
    csr_free(&a);
}

TEST(what_a_plain_sum_would_lose_is_found)
{
    expect_residual(1e20, 0, 1, 1 + 1e-9);
}

TEST(what_even_a_long_sum_loses_is_bounded)
{
    expect_residual(1e40, 0, 1, 1e10);
}

TEST(a_solution_that_plain_arithmetic_cannot_confirm_does_not_pass)
{
    expect_residual(1e20, 1, 1, 1 + 1e-9);
}

/* b - A x is at the level of rounding, so the order of a sum decides it. */
TEST(no_entry_is_smaller_than_a_plain_loop_finds_it)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct csr a = random_band(ROWS, 17, 0.3, 1, is_complex, 4);
        double complex *x = random_vector(ROWS, is_complex, 5), *plain = host_product(&a, CLSPAI_PLAIN, x), b[ROWS];

        for (int i = 0; i < ROWS; i++)
            b[i] = plain[i] * (1 + 0x1p-51);
        assert_true(residual_on_host(&a, CLSPAI_COMPLEX_DOUBLE, b, x, NULL) >= vector_error(ROWS, plain, b));
        for (int serial = 0; serial < 2; serial++) {
            double complex *r = residual_of(serial, &a, scalar_of(is_complex, false), b, x);

            for (int i = 0; i < ROWS; i++)
                assert_true(cabs(r[i]) >= cabs(b[i] - plain[i]));
            free(r);
        }
        csr_free(&a);
        free(x);
        free(plain);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(rows_of_every_length_and_type_give_b_minus_a_x),
        device_test(what_a_plain_sum_would_lose_is_found),
        device_test(what_even_a_long_sum_loses_is_bounded),
        device_test(a_solution_that_plain_arithmetic_cannot_confirm_does_not_pass),
        device_test(no_entry_is_smaller_than_a_plain_loop_finds_it),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
