/* SpGEMM against CXSparse, and the transposition against the host's, in both mappings. */
#include "base/scalar.h"
#include "linalg/gather.h"
#include "linalg/spgemm.h"
#include "reference/product.h"
#include "support/device.h"
#include "support/folder.h"
#include "support/vectors.h"

#include <string.h>

/* PoCL 5 aborts on the barriers of spgemm_long.cl, which only these tests give to a CPU. */
static bool compiles_gpu_mapping(void)
{
    return !opened.info.is_pocl || strncmp(opened.info.driver, "5.", 2) != 0;
}

struct setting {
    bool serial;
    clspai_scalar a, b, c;
    int width;
};

static const struct setting on_cpu = {true, CLSPAI_DOUBLE, CLSPAI_DOUBLE, CLSPAI_DOUBLE, 1};
static const struct setting on_gpu = {false, CLSPAI_DOUBLE, CLSPAI_DOUBLE, CLSPAI_DOUBLE, 1};

/* Rows of the given lengths, on random columns of `cols`. */
static struct csr random_matrix(int32_t rows, int32_t cols, const int *lengths, bool is_complex, uint64_t seed)
{
    struct csr a;
    int32_t entries = 0;

    for (int32_t i = 0; i < rows; i++)
        entries += lengths[i];
    assert_done(csr_create(&test_log, rows, cols, entries, is_complex, &a));
    for (int32_t i = 0, p = 0; i < rows; a.start[++i] = p)
        for (int32_t j = 0, left = lengths[i]; left > 0; j++)
            if (random_below(&seed, cols - j) < left) {
                a.column[p] = j;
                csr_set_value(&a, (size_t)p++, random_unit(&seed) - 0.5 + (random_unit(&seed) - 0.5) * I);
                left--;
            }
    return a;
}

static void assert_close(const struct csr *actual, const struct csr *expected, double tolerance)
{
    assert_int_equal(actual->cols, expected->cols);
    assert_memory_equal(actual->start, expected->start, ((size_t)expected->rows + 1) * sizeof(int32_t));
    assert_memory_equal(actual->column, expected->column, (size_t)csr_entries(expected) * sizeof(int32_t));
    for (size_t p = 0; p < (size_t)csr_entries(expected); p++)
        assert_near(cabs(csr_value(actual, p) - csr_value(expected, p)), 0, tolerance);
}

/* Frees both factors. Returns how many classes had rows; negated if long rows were among them. */
static int expect_product(struct csr a, struct csr b, struct setting setting)
{
    bool is_rounded = scalar_is_single(setting.a) || scalar_is_single(setting.b);
    struct device_csr left, right, product;
    struct factors factors = {&left, &right, a.is_complex, setting.width};
    struct workspace workspace = {0};
    struct spgemm spgemm;
    struct csr expected, actual[2];
    int used = 0;

    test_device->serial = setting.serial || !compiles_gpu_mapping();
    assert_done(device_csr_upload(test_device, &a, setting.a, &left));
    assert_done(device_csr_upload(test_device, &b, setting.b, &right));
    assert_done(spgemm_analyse(factors, setting.c, INT32_MAX, &workspace, &spgemm));
    for (int run = 0; run < 2; run++) {
        assert_done(spgemm_multiply(&spgemm, factors, &workspace, &product));
        assert_done(device_csr_download(&product, &actual[run]));
        device_csr_free(&product);
    }
    assert_done(spgemm_reference(&test_log, &a, &b, factors.conjugates_a, &expected));
    assert_close(&actual[0], &expected, is_rounded ? 1e-4 : 1e-12);
    assert_same_csr(&actual[0], &actual[1]);
    for (int k = 0; k < spgemm.class_count && spgemm.classes[k].rows > 0; k++)
        used = spgemm.classes[k].shift < 0 ? -used - 1 : used + 1;
    spgemm_free(&spgemm);
    workspace_free(&workspace);
    device_csr_free(&left);
    device_csr_free(&right);
    for (int k = 0; k < 5; k++)
        csr_free((struct csr *[]){&a, &b, &expected, &actual[0], &actual[1]}[k]);
    return used;
}

/* Each entry becomes a run of `width`. Frees b. */
static struct csr widened(struct csr b, int width)
{
    struct csr wide;

    assert_done(csr_create(&test_log, b.rows, b.cols * width, csr_entries(&b) * width, b.is_complex, &wide));
    for (int32_t i = 0; i <= b.rows; i++)
        wide.start[i] = b.start[i] * width;
    for (int32_t p = 0; p < csr_entries(&wide); p++) {
        wide.column[p] = b.column[p / width] * width + p % width;
        csr_set_value(&wide, (size_t)p, csr_value(&b, (size_t)(p / width)) / (1 + p % width));
    }
    csr_free(&b);
    return wide;
}

static int expect_random(uint64_t seed, struct setting setting)
{
    enum { MOST = 90 };
    int rows = 1 + random_below(&seed, MOST), inner = 1 + random_below(&seed, MOST),
        cols = 1 + random_below(&seed, 300);
    int of_a[MOST], of_b[MOST], reach = 1 + random_below(&seed, is_simulated() ? 6 : 60);

    for (int i = 0; i < MOST; i++) {
        of_a[i] = random_below(&seed, MIN(inner, reach) + 1);
        of_b[i] = random_below(&seed, MIN(cols, reach) + 1);
    }
    return expect_product(
        random_matrix(rows, inner, of_a, scalar_is_complex(setting.a), seed),
        widened(random_matrix(inner, cols, of_b, scalar_is_complex(setting.b), seed + 1), setting.width), setting);
}

TEST(random_rectangular_products_are_right_and_repeat_their_bits)
{
    for (uint64_t seed = 1; seed <= (is_simulated() ? 2 : 30); seed++) {
        expect_random(seed, on_cpu);
        expect_random(seed, on_gpu);
        expect_random(seed, (struct setting){seed % 2, CLSPAI_DOUBLE, CLSPAI_DOUBLE, CLSPAI_DOUBLE, 2 + (int)seed % 5});
    }
}

TEST(factors_may_be_complex_conjugated_and_in_single_precision)
{
    for (int serial = !is_simulated();
         serial >= is_simulated() - 1 + (opened.serial && !is_simulated()) * 2 - 0 && serial >= 0; serial--) {
        expect_random(40,
                      (struct setting){serial, CLSPAI_COMPLEX_FLOAT, CLSPAI_COMPLEX_DOUBLE, CLSPAI_COMPLEX_DOUBLE, 1});
        expect_random(41, (struct setting){serial, CLSPAI_DOUBLE, CLSPAI_FLOAT, CLSPAI_DOUBLE, 1});
    }
}

/* Each row of A picks one row of B, whose lengths lie on both sides of what each class holds. */
TEST(rows_of_c_on_both_sides_of_every_capacity_are_right)
{
    enum { ROWS = 400 };
    int of_a[ROWS] = {0}, of_b[ROWS] = {0}, count = 0;
    struct csr a;

    if (!compiles_gpu_mapping())
        skip();
    for (int held = 8; held <= 8 * MIN(128, test_device->group); held *= 2)
        for (int past = 0; past < 2; past++) {
            of_a[count] = 1;
            of_b[count++] = held + past;
        }
    a = random_matrix(ROWS, ROWS, of_a, false, 50);
    for (int k = 0; k < count; k++)
        a.column[k] = k;
    assert_true(expect_product(a, random_matrix(ROWS, 1500, of_b, false, 51), on_gpu) <= -3);
}

TEST(a_hub_among_short_rows_is_right)
{
    int32_t order = is_simulated() ? 300 : 20000;
    int *lengths = calloc((size_t)order, sizeof *lengths);

    for (int32_t i = 0; i < order; i++)
        lengths[i] = i == 7 ? order : 2;
    for (int k = 0; k < 2; k++)
        assert_true(expect_product(random_matrix(order, order, lengths, false, 60),
                                   random_matrix(order, order, lengths, false, 61), k ? on_gpu : on_cpu) < 0);
    free(lengths);
}

TEST(a_product_past_its_limit_is_refused)
{
    struct csr a = random_band(50, 7, 0, 1, false, 70);
    struct device_csr uploaded, product;
    struct workspace workspace = {0};

    assert_done(device_csr_upload(test_device, &a, CLSPAI_DOUBLE, &uploaded));
    assert_fails(
        &test_log,
        spgemm_once((struct factors){.a = &uploaded, .b = &uploaded}, CLSPAI_DOUBLE, 300, &workspace, &product),
        CLSPAI_ERROR_UNSUITABLE, "past the limit of 300");
    workspace_free(&workspace);
    device_csr_free(&uploaded);
    csr_free(&a);
}

/* The columns have lengths round each power of two, so that every count of merges is met. */
TEST(long_columns_are_transposed_in_order)
{
    int32_t order = is_simulated() ? 300 : 5000;
    int lengths[32], count = 0;

    for (int length = 64; length < order; length *= 2)
        for (int past = -1; past <= 1; past++)
            lengths[count++] = length + past;
    for (int rows = 3; rows <= count; rows += 3) {
        struct csr expected = random_matrix(rows, order, lengths, false, 80), a, actual;
        struct device_csr uploaded;
        struct gather transposed;

        assert_done(csr_transpose(&test_log, &expected, &a));
        assert_done(device_csr_upload(test_device, &a, CLSPAI_DOUBLE, &uploaded));
        assert_done(gather_transpose(&uploaded, &transposed));
        assert_done(device_csr_download(&transposed.matrix, &actual));
        assert_same_csr(&actual, &expected);
        gather_free(&transposed);
        device_csr_free(&uploaded);
        csr_free(&a);
        csr_free(&actual);
        csr_free(&expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(random_rectangular_products_are_right_and_repeat_their_bits),
        device_test(factors_may_be_complex_conjugated_and_in_single_precision),
        device_test(rows_of_c_on_both_sides_of_every_capacity_are_right),
        device_test(a_hub_among_short_rows_is_right),
        device_test(a_product_past_its_limit_is_refused),
        device_test(long_columns_are_transposed_in_order),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
