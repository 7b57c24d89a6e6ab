/* The kernels of refinement, in both mappings, beside plain loops on the host. */
#include "base/scalar.h"
#include "solver/null_space.h"
#include "solver/vectors.h"
#include "support/device.h"
#include "support/vectors.h"

#include <math.h>

enum { GROUP = 16, LONG_ROW = 8 * GROUP, ROWS = LONG_ROW + 21 };

struct fixture {
    struct csr a;
    struct device_csr uploaded;
    struct system system;
};

static int around_the_limit(int32_t i)
{
    return i == 0 || i == ROWS - 1 ? ROWS : i >= 6 && i < 9 ? LONG_ROW + i - 7 : i % 11;
}

/* Takes over `a`. A real one gets the mapping of a CPU, and a complex one that of a GPU. */
static void set_up(struct fixture *fixture, struct csr a)
{
    clspai_scalar scalar = scalar_of(a.is_complex, false);

    test_device->serial = !a.is_complex;
    test_device->group = MIN(opened.group, GROUP);
    fixture->a = a;
    assert_done(device_csr_upload(test_device, &a, scalar, &fixture->uploaded));
    assert_done(system_create(&(struct equations){.a = &fixture->uploaded, .scalar = scalar}, false, &fixture->system));
}

static void tear_down(struct fixture *fixture)
{
    system_free(&fixture->system);
    device_csr_free(&fixture->uploaded);
    csr_free(&fixture->a);
}

static double bound_of(double complex z)
{
    return fabs(creal(z)) + fabs(cimag(z));
}

static double norm_of_row(const struct csr *a, int i)
{
    return norm_of_parts(a->value + csr_parts(a) * a->start[i], csr_parts(a) * csr_row_length(a, i));
}

/* Makes each stored diagonal entry this multiple of minus the sum of its row's others, or with `dominates` of their
 * sizes.
 */
static struct csr with_diagonal(struct csr a, double multiple, bool dominates)
{
    for (int32_t i = 0; i < a.rows; i++) {
        double complex sum = 0;

        for (int32_t p = a.start[i]; p < a.start[i + 1]; p++)
            sum += a.column[p] == i ? 0 : dominates ? bound_of(csr_value(&a, p)) : -csr_value(&a, p);
        csr_set_value(&a, csr_find(&a, i, i), multiple * sum);
    }
    return a;
}

TEST(rows_of_every_length_and_size_are_scaled_and_inspected)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct csr a = random_rows(ROWS, around_the_limit, is_complex, 1);
        double complex *b = random_vector(ROWS, is_complex, 2), *x = random_vector(ROWS, is_complex, 3), *product, *r,
                       *scale;
        double excess = 0, scaled = 0, plain = 0, sizes = 0;
        struct inspection found = {0};
        struct fixture fixture;
        struct rhs rhs = {0};

        for (size_t p = 0; p < csr_parts(&a) * a.start[3]; p++)
            a.value[p] *= p < csr_parts(&a) * a.start[1] ? 1e200 : 1e-200;
        set_up(&fixture, a);
        rhs.b = vector_upload(test_device, fixture.uploaded.scalar, ROWS, b);
        rhs.guess = vector_upload(test_device, fixture.uploaded.scalar, ROWS, x);
        assert_done(vectors_inspect(&fixture.system, &rhs, rhs.guess, 0, &found));
        product = host_product(&a, CLSPAI_PLAIN, x);
        r = vector_download(found.r, fixture.uploaded.scalar, ROWS);
        scale = vector_download(fixture.system.row_scale, CLSPAI_DOUBLE, ROWS);
        for (int i = 0; i < ROWS; i++) {
            double size = bound_of(b[i]);

            for (int32_t p = a.start[i]; p < a.start[i + 1]; p++)
                size += (a.column[p] == i ? cabs : bound_of)(csr_value(&a, p) * x[a.column[p]]);
            assert_near(creal(scale[i]) * norm_of_row(&a, i), csr_row_length(&a, i) > 0, 1e-14);
            assert_near(cabs(r[i] - (b[i] - product[i])) / size, 0, 1e-14);
            excess = fmax(excess, bound_of(r[i]) / size);
            plain = hypot(plain, cabs(r[i]));
            scaled = hypot(scaled, cabs(r[i] * scale[i]));
            sizes = hypot(sizes, size * creal(scale[i]));
        }
        assert_near(found.excess / excess, 1, 1e-12);
        assert_near(found.residual.plain / plain, 1, 1e-12);
        assert_near(found.residual.scaled / scaled, 1, 1e-12);
        assert_near(found.sizes.scaled / sizes, 1, 1e-12);
        assert_true(isinf(found.relative_bound) && isinf(found.absolute_bound));
        assert_true(fixture.system.has_empty_row && !fixture.system.is_balanced);
        assert_in_range(fixture.system.spread, 1320, 1340);
        inspection_free(&found);
        buffer_release(rhs.b);
        buffer_release(rhs.guess);
        tear_down(&fixture);
        for (int k = 0; k < 5; k++)
            free((double complex *[]){b, x, product, r, scale}[k]);
    }
}

/* x is ones and b is zero, so each error is 1, and each row's residual at most three times its margin. */
TEST(a_dominant_diagonal_bounds_the_error)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        struct inspection found = {0};
        struct fixture fixture;
        double complex ones[ROWS];
        struct buffer *x;

        for (int i = 0; i < ROWS; i++)
            ones[i] = 1;
        set_up(&fixture, with_diagonal(random_band(ROWS, 5, 0.3, 1, is_complex, 4), 2, true));
        x = vector_upload(test_device, fixture.uploaded.scalar, ROWS, ones);
        assert_done(vectors_inspect(&fixture.system, &(struct rhs){0}, x, 1e-5, &found));
        assert_true(found.relative_bound >= 1 && found.relative_bound <= 3.001 && found.large_rows == ROWS);
        assert_near(found.absolute_bound, found.relative_bound, 1e-14);
        inspection_free(&found);
        buffer_release(x);
        tear_down(&fixture);
    }
}

TEST(rows_that_sum_to_zero_lose_x_its_mean)
{
    for (int is_complex = 0; is_complex < 2; is_complex++) {
        double complex *x = random_vector(ROWS, is_complex, 5), *projected, mean = 0;
        struct null_space null = {0};
        struct fixture fixture;
        struct buffer *v;

        set_up(&fixture, with_diagonal(random_band(ROWS, 5, 0.3, 1, is_complex, 4), 1, false));
        assert_done(null_space_create(&fixture.system, &(struct options){0}, &null));
        assert_int_equal(null.count, 1);
        v = vector_upload(test_device, fixture.uploaded.scalar, ROWS, x);
        assert_done(null_space_project(&fixture.system, &null, &v));
        projected = vector_download(v, fixture.uploaded.scalar, ROWS);
        for (int i = 0; i < ROWS; i++)
            mean += x[i] / ROWS;
        for (int i = 0; i < ROWS; i++)
            assert_near(cabs(projected[i] - (x[i] - mean)), 0, 1e-15);
        buffer_release(v);
        null_space_free(&null);
        tear_down(&fixture);
        free(x);
        free(projected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(rows_of_every_length_and_size_are_scaled_and_inspected),
        device_test(a_dominant_diagonal_bounds_the_error),
        device_test(rows_that_sum_to_zero_lose_x_its_mean),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
