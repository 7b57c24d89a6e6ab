#include "api/handles.h"
#include "support/test.h"

#include <string.h>

enum { ROWS = 5, COLS = 300, MOST_ENTRIES = 4000 };

static clspai_context context;
static struct log *const messages = &context.log;

static clspai_status create(int rows, int cols, int base, const int32_t *starts, const int32_t *columns,
                            const double *values, clspai_matrix **out)
{
    return clspai_matrix_create(&context, rows, cols, CLSPAI_INT32, base, starts, columns, CLSPAI_DOUBLE, values, out);
}

static double described(const clspai_matrix *matrix, const char *name)
{
    clspai_report *report;
    double number;

    assert_ok(messages, clspai_matrix_describe(&context, matrix, &report));
    number = clspai_report_number(report, name);
    clspai_report_destroy(report);
    return number;
}

TEST(unsorted_rows_with_duplicates_equal_their_dense_sum)
{
    static int64_t starts[ROWS + 1], columns[MOST_ENTRIES];
    static float complex values[MOST_ENTRIES];
    uint64_t seed = 1;

    for (int trial = 0; trial < 100; trial++) {
        double complex dense[ROWS][COLS] = {0};
        bool is_stored[ROWS][COLS] = {0};
        int base = trial % 2, p = 0, distinct = 0;
        clspai_matrix *matrix;
        const struct csr *a;

        starts[0] = base;
        for (int i = 0; i < ROWS; i++) {
            for (int length = random_below(&seed, 1 + trial * 8); length > 0; length--, p++) {
                int j = random_below(&seed, COLS);

                columns[p] = j + base;
                values[p] = (float)random_below(&seed, 9) - 4 + (float)random_below(&seed, 9) * I;
                dense[i][j] += values[p];
                distinct += !is_stored[i][j];
                is_stored[i][j] = true;
            }
            starts[i + 1] = p + base;
        }
        assert_ok(messages, clspai_matrix_create(&context, ROWS, COLS, CLSPAI_INT64, base, starts, columns,
                                                 CLSPAI_COMPLEX_FLOAT, values, &matrix));
        a = &matrix->csr;
        assert_int_equal(clspai_matrix_entries(matrix), distinct);
        for (int i = 0; i < ROWS; i++)
            for (int q = a->start[i]; q < a->start[i + 1]; q++) {
                assert_true(q == a->start[i] || a->column[q - 1] < a->column[q]);
                assert_true(is_stored[i][a->column[q]] && csr_value(a, q) == dense[i][a->column[q]]);
            }
        clspai_matrix_destroy(matrix);
    }
}

TEST(faulty_arrays_are_refused_with_the_place)
{
    const int32_t starts[] = {0, 1, 3}, columns[] = {0, 1, 1};
    clspai_matrix *matrix = NULL;

    assert_fails(messages, create(-1, 2, 0, starts, columns, NULL, &matrix), CLSPAI_ERROR_INPUT, "-1 x 2");
    assert_fails(messages, create(2, 2, 2, starts, columns, NULL, &matrix), CLSPAI_ERROR_ARGUMENT, "base");
    assert_fails(messages, create(2, 2, 1, starts, columns, NULL, &matrix), CLSPAI_ERROR_INPUT, "row_starts[0] is 0");
    assert_fails(messages, create(2, 2, 0, (int32_t[]){0, 3, 1}, columns, NULL, &matrix), CLSPAI_ERROR_INPUT,
                 "row_starts[2] is 1 after 3");
    assert_fails(messages, create(2, 1, 0, starts, columns, NULL, &matrix), CLSPAI_ERROR_INPUT, "columns[1] is 1");
    assert_fails(messages, create(2, 2, 0, starts, (int32_t[]){0, 0, -1}, NULL, &matrix), CLSPAI_ERROR_INPUT,
                 "columns[2] is -1");
    assert_fails(messages, create(2, 2, 0, starts, NULL, NULL, &matrix), CLSPAI_ERROR_ARGUMENT, "columns is NULL");
    assert_fails(messages, create(2, 2, 0, starts, columns, (double[]){1, NAN, 1}, &matrix), CLSPAI_ERROR_INPUT,
                 "values[1] is NaN");
    assert_fails(messages, create(2, 2, 0, starts, columns, (double[]){1, 1e308, 1e308}, &matrix), CLSPAI_ERROR_INPUT,
                 "(1, 1) sum to infinity");
    assert_fails(messages,
                 clspai_matrix_create(&context, 1, 1, CLSPAI_INT64, 0, (int64_t[]){0, 1LL << 31}, columns,
                                      CLSPAI_DOUBLE, NULL, &matrix),
                 CLSPAI_ERROR_INPUT, "limit");
    assert_null(matrix);
}

TEST(export_converts_indices_and_values_but_loses_no_part)
{
    int64_t starts[3], columns[2];
    float complex values[2];
    clspai_matrix *matrix;

    assert_ok(messages, create(2, 3, 0, (int32_t[]){0, 0, 2}, (int32_t[]){2, 0}, (double[]){0.5, -3}, &matrix));
    assert_ok(messages,
              clspai_matrix_export(&context, matrix, CLSPAI_INT64, 1, starts, columns, CLSPAI_COMPLEX_FLOAT, values));
    assert_memory_equal(starts, ((int64_t[]){1, 1, 3}), sizeof starts);
    assert_memory_equal(columns, ((int64_t[]){1, 3}), sizeof columns);
    assert_true(values[0] == -3 && values[1] == 0.5);
    matrix->csr.value[0] = 1e200;
    assert_fails(messages, clspai_matrix_export(&context, matrix, CLSPAI_INT32, 0, NULL, NULL, CLSPAI_FLOAT, values),
                 CLSPAI_ERROR_UNSUITABLE, "single precision");
    clspai_matrix_destroy(matrix);

    assert_ok(messages, clspai_matrix_create(&context, 1, 1, CLSPAI_INT32, 0, (int32_t[]){0, 1}, (int32_t[]){0},
                                             CLSPAI_COMPLEX_FLOAT, values, &matrix));
    assert_fails(messages, clspai_matrix_export(&context, matrix, CLSPAI_INT32, 0, NULL, NULL, CLSPAI_FLOAT, values),
                 CLSPAI_ERROR_ARGUMENT, "complex");
    clspai_matrix_destroy(matrix);
}

TEST(the_norm_is_right_at_every_magnitude)
{
    static const double scales[] = {0, 0x1p-1070, 1e-200, 1, 1e200, 1e307};

    for (int k = 0; k < COUNT(scales); k++) {
        clspai_matrix *matrix;

        assert_ok(messages, create(1, 2, 0, (int32_t[]){0, 2}, (int32_t[]){0, 1},
                                   (double[]){3 * scales[k], -4 * scales[k]}, &matrix));
        assert_near(described(matrix, "frobenius"), 5 * scales[k], 1e-15 * scales[k]);
        clspai_matrix_destroy(matrix);
    }
}

TEST(symmetry_is_judged_from_the_values)
{
    static const struct {
        double complex values[4];
        bool symmetric, hermitian;
        int zero_diagonals;
    } cases[] = {
        {{1, 2, 2, 0}, true, true, 1},          {{1, 0.1 + 0.2, 0.3, 1}, true, true, 0},
        {{1, 2, 2.000001, 1}, false, false, 0}, {{0, 2, 0, 0}, false, false, 2},
        {{1, 0, 2, 1}, false, false, 0},        {{1, I, I, 1}, true, false, 0},
        {{1, I, -I, 1}, false, true, 0},        {{I, 2, 2, 1}, true, false, 0},
    };

    for (int k = 0; k < COUNT(cases); k++) {
        clspai_matrix *matrix;

        assert_ok(messages,
                  clspai_matrix_create(&context, 2, 2, CLSPAI_INT32, 0, (int32_t[]){0, 2, 4}, (int32_t[]){0, 1, 0, 1},
                                       CLSPAI_COMPLEX_DOUBLE, cases[k].values, &matrix));
        assert_int_equal(described(matrix, "symmetric"), cases[k].symmetric);
        assert_int_equal(described(matrix, "hermitian"), cases[k].hermitian);
        assert_int_equal(described(matrix, "zero_diagonals"), cases[k].zero_diagonals);
        clspai_matrix_destroy(matrix);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unsorted_rows_with_duplicates_equal_their_dense_sum),
        cmocka_unit_test(faulty_arrays_are_refused_with_the_place),
        cmocka_unit_test(export_converts_indices_and_values_but_loses_no_part),
        cmocka_unit_test(the_norm_is_right_at_every_magnitude),
        cmocka_unit_test(symmetry_is_judged_from_the_values),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
