/* SpMV against a plain loop, in every mapping and format. */
#include "base/scalar.h"
#include "linalg/spmv.h"
#include "support/device.h"
#include "support/vectors.h"

#include <math.h>
#include <stdlib.h>

struct setting {
    bool serial;
    clspai_scalar matrix, vectors;
    enum packing packing;
};

static const struct setting on_cpu = {true, CLSPAI_DOUBLE, CLSPAI_DOUBLE, PACK_NOTHING};
static const struct setting on_gpu = {false, CLSPAI_DOUBLE, CLSPAI_DOUBLE, PACK_NOTHING};
static const struct setting packed = {false, CLSPAI_DOUBLE, CLSPAI_DOUBLE, PACK_EXACTLY};
static const struct setting narrowed = {false, CLSPAI_DOUBLE, CLSPAI_DOUBLE, PACK_IN_SINGLE};

struct format {
    bool is_sliced, is_narrowed;
};

static void expect_sums(const struct sums *sums, clspai_scalar scalar, int32_t rows, const double complex *w,
                        const double complex *y)
{
    /* A part is the dot and then the square. */
    double complex *parts = vector_download((struct buffer *)sums->parts, scalar, 2 * sums->count), dot = 0;
    double square = 0, size = 0;

    for (int k = 0; k < sums->count; k++) {
        dot += parts[2 * k];
        square += creal(parts[2 * k + 1]);
    }
    for (int32_t i = 0; i < rows; i++) {
        dot -= conj(w[i]) * y[i];
        size += creal(conj(y[i]) * y[i]);
    }
    assert_near(square / size, 1, scalar_is_single(scalar) ? 1e-4 : 1e-11);
    assert_near(cabs(dot) / sqrt(size * rows), 0, scalar_is_single(scalar) ? 1e-4 : 1e-11);
    free(parts);
}

/* y = 2 A x - y, in place. Frees `a`, and tells which format it has exercised. */
static struct format expect_product(struct csr a, struct setting setting)
{
    bool is_complex = scalar_is_complex(setting.vectors);
    double complex *x = random_vector(a.cols, is_complex, 1), *z = random_vector(a.rows, is_complex, 2);
    double complex *expected = host_product(&a, CLSPAI_PLAIN, x), *y;
    struct buffer *from = vector_upload(test_device, setting.vectors, a.cols, x);
    struct buffer *to = vector_upload(test_device, setting.vectors, a.rows, z);
    struct buffer *w = vector_upload(test_device, setting.vectors, a.rows, z);
    struct device_csr uploaded;
    struct packed copy;
    struct linop *linop;
    struct sums sums = {0};
    struct format format;

    test_device->serial = setting.serial;
    linop = matrix_operator(test_device, &a, setting.matrix, setting.packing, setting.vectors);
    assert_done(operator_apply(linop, (struct operands){2, from, to, -1, to, .sums = &sums, .w = w}));
    y = vector_download(to, setting.vectors, a.rows);
    for (int32_t i = 0; i < a.rows; i++)
        expected[i] = 2 * expected[i] - z[i];
    assert_near(vector_error(a.rows, y, expected), 0,
                linop->is_rounded || scalar_is_single(setting.vectors) ? 1e-5 : 1e-13);
    expect_sums(&sums, setting.vectors, a.rows, z, y);
    assert_done(device_csr_upload(test_device, &a, setting.matrix, &uploaded));
    assert_done(pack_create(&uploaded, setting.packing, &copy));
    format = (struct format){copy.slices.start != NULL, linop->is_rounded};
    pack_free(&copy);
    sums_free(&sums);
    operator_destroy(linop);
    device_csr_free(&uploaded);
    buffer_release(from);
    buffer_release(to);
    buffer_release(w);
    free(x);
    free(y);
    free(z);
    free(expected);
    csr_free(&a);
    return format;
}

/* Where value i of column c lies: see kernels/linalg/columns.cl. */
static int32_t place_of(int32_t i, int c, int32_t length, int columns)
{
    return test_device->serial ? c * length + i : i * columns + c;
}

static double complex *column_of(const double complex *block, int c, int32_t length, int columns)
{
    double complex *column = calloc((size_t)length, sizeof *column);

    for (int32_t i = 0; i < length; i++)
        column[i] = block[place_of(i, c, length, columns)];
    return column;
}

/* The same product on a block, and the sum of each column's squares. Frees `a`. */
static void expect_block_product(struct csr a, struct setting setting, int columns)
{
    clspai_scalar scalar = setting.vectors;
    double complex *x = random_vector(a.cols * columns, scalar_is_complex(scalar), 1);
    double complex *z = random_vector(a.rows * columns, scalar_is_complex(scalar), 2), *y, *parts;
    struct buffer *from = vector_upload(test_device, scalar, a.cols * columns, x);
    struct buffer *to = vector_upload(test_device, scalar, a.rows * columns, z);
    struct sums sums = {0};
    struct linop *linop;

    test_device->serial = setting.serial;
    linop = matrix_operator(test_device, &a, setting.matrix, setting.packing, scalar);
    assert_done(operator_apply(linop, (struct operands){2, from, to, -1, to, .sums = &sums, .columns = columns}));
    y = vector_download(to, scalar, a.rows * columns);
    parts = vector_download((struct buffer *)sums.parts, scalar, 2 * sums.count * columns);
    for (int c = 0; c < columns; c++) {
        double complex *own_x = column_of(x, c, a.cols, columns), *own_y = column_of(y, c, a.rows, columns);
        double complex *expected = host_product(&a, CLSPAI_PLAIN, own_x);
        double square = 0, size = 0;

        for (int32_t i = 0; i < a.rows; i++) {
            expected[i] = 2 * expected[i] - z[place_of(i, c, a.rows, columns)];
            size += creal(conj(expected[i]) * expected[i]);
        }
        for (int k = 0; k < sums.count; k++)
            square += creal(parts[2 * place_of(k, c, sums.count, columns) + 1]);
        assert_near(vector_error(a.rows, own_y, expected), 0, 1e-13);
        assert_near(square / size, 1, 1e-11);
        free(own_x);
        free(own_y);
        free(expected);
    }
    sums_free(&sums);
    operator_destroy(linop);
    buffer_release(from);
    buffer_release(to);
    free(x);
    free(y);
    free(z);
    free(parts);
    csr_free(&a);
}

static int every_length(int32_t i)
{
    return i % 131;
}

static int short_rows(int32_t i)
{
    return i % 4;
}

static int eight_or_nine(int32_t i)
{
    return 8 + (i % 5 == 0);
}

static int some_dense(int32_t i)
{
    return i == 0 || i == 5 || i == 700 ? INT32_MAX : 2;
}

static int one(int32_t i)
{
    (void)i;
    return 1;
}

TEST(rows_of_every_length_are_right_and_so_are_empty_ones)
{
    for (int k = 0; k < 2; k++) {
        expect_product(random_rows(1, one, false, 2), k ? on_gpu : on_cpu);
        expect_product(random_rows(300, short_rows, false, 3), k ? on_gpu : on_cpu);
        expect_product(random_rows(is_simulated() ? 140 : 3000, every_length, false, 4), k ? on_gpu : on_cpu);
    }
}

TEST(dense_rows_among_short_ones_are_right)
{
    int32_t rows = is_simulated() ? 800 : 200000;

    expect_product(random_rows(rows, some_dense, false, 5), on_cpu);
    assert_false(expect_product(random_rows(rows, some_dense, false, 5), packed).is_sliced);
}

TEST(even_rows_are_sliced_whether_or_not_they_lie_on_diagonals)
{
    int32_t rows = is_simulated() ? 1021 : 100003;

    assert_true(expect_product(random_band(rows, 17, 0.3, 1, false, 6), packed).is_sliced);
    assert_true(expect_product(random_rows(rows, eight_or_nine, false, 7), packed).is_sliced);
}

TEST(a_row_off_its_neighbours_diagonals_keeps_its_columns)
{
    struct csr a = random_band(1021, 17, 0.3, 1, false, 8);

    a.column[a.start[500]] = 3;
    a.column[a.start[1020]] = 0;
    assert_true(expect_product(a, packed).is_sliced);
}

/* The upper half of a band whose outer diagonals reach past its last row, and the transpose of that. */
TEST(wide_and_tall_matrices_are_right_in_every_format)
{
    const struct setting settings[] = {on_cpu, on_gpu, packed};

    for (int k = 0; k < COUNT(settings); k++) {
        struct csr wide = random_band(256, 17, 0.3, 1, false, 15), tall;

        wide.rows = 128;
        assert_done(csr_transpose(&test_log, &wide, &tall));
        assert_int_equal(expect_product(wide, settings[k]).is_sliced, settings[k].packing != PACK_NOTHING);
        expect_product(tall, settings[k]);
    }
}

TEST(values_are_narrowed_in_slices_and_in_rows)
{
    struct format sliced = expect_product(random_band(1021, 17, 0.3, 1, false, 9), narrowed);
    struct format ragged = expect_product(random_rows(300, short_rows, false, 10), narrowed);

    assert_true(sliced.is_sliced && sliced.is_narrowed);
    assert_true(!ragged.is_sliced && ragged.is_narrowed);
}

TEST(a_value_outside_the_range_of_single_keeps_the_matrix_double)
{
    for (int k = 0; k < 2; k++) {
        struct csr a = k ? random_band(1021, 17, 0.3, 1, false, 11) : random_rows(300, short_rows, false, 12);

        a.value[77] = k ? 1e-60 : 1e60;
        assert_false(expect_product(a, narrowed).is_narrowed);
    }
}

TEST(matrix_and_vectors_may_differ_in_type)
{
    const struct setting settings[] = {{false, CLSPAI_COMPLEX_DOUBLE, CLSPAI_COMPLEX_DOUBLE, PACK_IN_SINGLE},
                                       {false, CLSPAI_DOUBLE, CLSPAI_COMPLEX_FLOAT, PACK_NOTHING}};

    for (int k = 0; k < COUNT(settings); k++)
        expect_product(random_band(1021, 17, 0.3, 1, scalar_is_complex(settings[k].matrix), 13), settings[k]);
}

TEST(complex_rows_short_and_dense_are_right_in_both_mappings)
{
    for (int serial = 0; serial < 2; serial++)
        expect_product(random_rows(800, some_dense, true, 14),
                       (struct setting){serial, CLSPAI_COMPLEX_DOUBLE, CLSPAI_COMPLEX_DOUBLE, PACK_NOTHING});
}

TEST(every_column_of_a_block_is_right_in_every_format)
{
    const struct setting settings[] = {on_cpu, on_gpu, packed};
    int32_t dense = is_simulated() ? 150 : 1500; /* more entries than a work-group stages */

    test_device->group = MIN(opened.group, is_simulated() ? 32 : INT32_MAX);
    for (int k = 0; k < COUNT(settings); k++) {
        struct csr wide = random_band(is_simulated() ? 80 : 256, 17, 0.3, 1, false, 15);

        wide.rows = is_simulated() ? 64 : 128;
        expect_block_product(wide, settings[k], 8);
        expect_block_product(random_rows(is_simulated() ? 63 : 70001, eight_or_nine, false, 7), settings[k], 8);
    }
    for (int k = 0; k < 2; k++) {
        expect_block_product(random_rows(dense / 2, short_rows, false, 3), settings[k], 8);
        expect_block_product(random_rows(is_simulated() ? 40 : 140, every_length, false, 4), settings[k], 8);
        expect_block_product(random_rows(dense, some_dense, false, 5), settings[k], 8);
    }
    expect_block_product(random_rows(dense, some_dense, false, 5), on_gpu, 2);
    expect_block_product(random_rows(dense / 2, some_dense, true, 14),
                         (struct setting){false, CLSPAI_COMPLEX_DOUBLE, CLSPAI_COMPLEX_DOUBLE, PACK_NOTHING}, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_every_length_are_right_and_so_are_empty_ones),
        cmocka_unit_test(dense_rows_among_short_ones_are_right),
        cmocka_unit_test(even_rows_are_sliced_whether_or_not_they_lie_on_diagonals),
        cmocka_unit_test(a_row_off_its_neighbours_diagonals_keeps_its_columns),
        cmocka_unit_test(wide_and_tall_matrices_are_right_in_every_format),
        cmocka_unit_test(values_are_narrowed_in_slices_and_in_rows),
        cmocka_unit_test(a_value_outside_the_range_of_single_keeps_the_matrix_double),
        cmocka_unit_test(matrix_and_vectors_may_differ_in_type),
        cmocka_unit_test(complex_rows_short_and_dense_are_right_in_both_mappings),
        device_test(every_column_of_a_block_is_right_in_every_format),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
