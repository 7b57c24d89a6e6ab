#include "io/market.h"
#include "sparse/auction.h"
#include "sparse/model.h"
#include "sparse/properties.h"
#include "sparse/scaling.h"
#include "support/folder.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LARGEST = 7 };

static struct log messages;

/* NaN stands for no entry. */
static struct csr from_dense(int rows, int cols, const double *values)
{
    struct csr a;
    int32_t p = 0;

    assert_ok(&messages, csr_create(&messages, rows, cols, rows * cols, false, &a));
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < cols; j++)
            if (!isnan(values[i * cols + j])) {
                a.column[p] = j;
                a.value[p++] = values[i * cols + j];
            }
        a.start[i + 1] = p;
    }
    return a;
}

/* With ties and stored zeros, and magnitudes up to `decades` either side of 1. */
static struct csr random_matrix(uint64_t *seed, int n, double decades)
{
    double values[LARGEST * LARGEST], density = 0.2 + 0.8 * random_unit(seed);

    for (int k = 0; k < n * n; k++) {
        values[k] = random_below(seed, 3) ? pow(10, decades * (2 * random_unit(seed) - 1)) : random_below(seed, 3) - 1;
        if (random_unit(seed) > density)
            values[k] = NAN;
    }
    return from_dense(n, n, values);
}

static double log_magnitude(const struct csr *a, int32_t i, int32_t j)
{
    int32_t p = csr_find(a, i, j);

    return p < 0 ? -INFINITY : log(csr_magnitude(a, p));
}

/* Over every permutation of the rows from `column` on: the most nonzeros on the diagonal, and the largest product. */
static void try_permutations(const struct csr *a, int column, unsigned used, int nonzeros, double sum, int *rank,
                             double *best)
{
    if (column == a->cols) {
        *rank = MAX(*rank, nonzeros);
        *best = fmax(*best, sum);
    }
    for (int i = 0; i < a->rows; i++)
        if (!(used >> i & 1)) {
            double term = log_magnitude(a, i, column);

            try_permutations(a, column + 1, used | 1U << i, nonzeros + !isinf(term), sum + term, rank, best);
        }
}

/* By duality, this also proves that no permutation has a larger product. */
static void assert_unit_diagonal_dominates(const struct csr *a, const struct scaling *scaling)
{
    struct csr b;

    assert_ok(&messages, scaling_apply(&messages, a, scaling, &b));
    for (int32_t i = 0; i < b.rows; i++)
        assert_near(log_magnitude(&b, i, i), 0, 1e-14);
    for (int32_t p = 0; p < csr_entries(&b); p++)
        assert_true(csr_magnitude(&b, p) <= 1 + 1e-10);
    csr_free(&b);
}

TEST(matching_finds_the_largest_product_or_the_structural_rank)
{
    uint64_t seed = 1;
    int singular = 0;

    for (int trial = 0; trial < 1000; trial++) {
        struct csr a = random_matrix(&seed, 1 + trial % LARGEST, trial % 2 ? 1 : 30);
        struct scaling scaling = {0};
        double best = -INFINITY, sum = 0;
        int rank = 0;
        char words[64];

        try_permutations(&a, 0, 0, 0, 0, &rank, &best);
        if (rank < a.rows) {
            snprintf(words, sizeof words, "structurally singular: its structural rank is %d of", rank);
            assert_fails(&messages, scaling_match(&messages, &a, &scaling), CLSPAI_ERROR_UNSUITABLE, words);
            singular++;
        } else {
            assert_ok(&messages, scaling_match(&messages, &a, &scaling));
            for (int k = 0; k < a.rows; k++)
                sum += log_magnitude(&a, source_row(&scaling, k), k);
            assert_near(sum, best, 1e-10);
            assert_unit_diagonal_dominates(&a, &scaling);
        }
        scaling_free(&scaling);
        csr_free(&a);
    }
    assert_in_range(singular, 100, 900);
}

TEST(a_definite_matrix_keeps_its_rows_and_gets_the_symmetric_scales)
{
    struct scaling matched, equilibrated;
    struct csr a;

    assert_ok(&messages, model_create(&messages, "gen:ragged:6", &a));
    assert_ok(&messages, scaling_match(&messages, &a, &matched));
    assert_ok(&messages, scaling_equilibrate(&messages, &a, true, &equilibrated));
    for (int32_t i = 0; i < a.rows; i++) {
        double scale = 1 / sqrt(a.value[csr_find(&a, i, i)]);

        assert_int_equal(source_row(&matched, i), i);
        assert_near(equilibrated.row_scale[i], scale, 0);
        assert_near(equilibrated.column_scale[i], scale, 0);
        assert_near(matched.row_scale[i], scale, 1e-14);
        assert_near(matched.column_scale[i], scale, 1e-14);
    }
    scaling_free(&matched);
    scaling_free(&equilibrated);
    csr_free(&a);
}

/* Every row prefers its lower neighbours, so the last rows are matched only by paths across the whole grid. With an
 * odd number of nodes the grid's two colours differ in number, and one row is left over. */
TEST(a_skewed_grid_with_a_zero_diagonal_is_matched_or_found_singular)
{
    static const char *const names[] = {"gen:grid7:16:0.3", "gen:grid7:15:0.3"};

    for (int k = 0; k < COUNT(names); k++) {
        struct scaling scaling = {0};
        struct csr a;
        clspai_status status;

        assert_ok(&messages, model_create(&messages, names[k], &a));
        for (int32_t i = 0; i < a.rows; i++)
            a.value[csr_find(&a, i, i)] = 0;
        status = scaling_match(&messages, &a, &scaling);
        if (a.rows % 2) {
            assert_fails(&messages, status, CLSPAI_ERROR_UNSUITABLE, "rank is 3374 of 3375");
        } else {
            assert_ok(&messages, status);
            assert_unit_diagonal_dominates(&a, &scaling);
        }
        scaling_free(&scaling);
        csr_free(&a);
    }
}

/* Central differences: every row prefers its lower neighbours, and the duals rise across the whole grid. With an odd
 * side, one row must keep its diagonal. */
TEST(convection_is_matched_exactly)
{
    for (int32_t side = 60; side <= 61; side++) {
        int32_t n = side * side, p = 0;
        struct scaling scaling = {0};
        struct csr a;

        assert_ok(&messages, csr_create(&messages, n, n, 5 * n, false, &a));
        for (int32_t i = 0; i < n; a.start[++i] = p) {
            const int32_t column[] = {i - side, i % side ? i - 1 : -1, i, (i + 1) % side ? i + 1 : -1, i + side};

            for (int k = 0; k < COUNT(column); k++)
                if (column[k] >= 0 && column[k] < n) {
                    a.column[p] = column[k];
                    a.value[p++] = k < 2 ? -6 : 4;
                }
        }
        assert_ok(&messages, scaling_match(&messages, &a, &scaling));
        assert_unit_diagonal_dominates(&a, &scaling);
        scaling_free(&scaling);
        csr_free(&a);
    }
}

TEST(an_auction_that_runs_out_of_effort_keeps_its_last_round)
{
    enum { N = 7 };
    double values[N * N], duals[N] = {0}, row_dual[N], column_dual[N];
    int32_t row_of[N], column_of[N];
    uint64_t seed = 5;
    struct csr costs;
    int inexact = 0;

    for (int k = 0; k < N * N; k++)
        values[k] = random_unit(&seed);
    costs = from_dense(N, N, values);
    for (int64_t effort = 0; effort < 4000; effort += 100) {
        struct assignment sold = {N, 0, row_of, column_of, row_dual, column_dual};

        assert_ok(&messages, auction_solve(&messages, &costs, duals, 1, effort, &sold));
        inexact += isfinite(sold.slack) && sold.slack > EXACT_SLACK;
        for (int k = 0; isfinite(sold.slack) && k < N * N; k++) {
            double reduced = values[k] - row_dual[k / N] - column_dual[k % N];

            assert_true(reduced >= -sold.slack - 1e-14);
            assert_true(column_of[k / N] != k % N || (fabs(reduced) < 1e-14 && row_of[k % N] == k / N));
        }
    }
    assert_in_range(inexact, 1, 38);
    csr_free(&costs);
}

TEST(matching_scales_stay_in_range_from_1e_minus_200_to_1e200)
{
    const double cases[][4] = {{1e200, 1e-200, 1e200, NAN},
                               {1e-200, 1e200, NAN, 1e-200},
                               {1e-200, NAN, NAN, 1e200},
                               {1e-200, 2e-200, 1e200, 1e200},
                               {1e200, 2e-200, 1e200, 1e-200}};

    for (int k = 0; k < COUNT(cases); k++) {
        struct csr a = from_dense(2, 2, cases[k]);
        struct scaling scaling;

        assert_ok(&messages, scaling_match(&messages, &a, &scaling));
        assert_unit_diagonal_dominates(&a, &scaling);
        scaling_free(&scaling);
        csr_free(&a);
    }
}

static void count_notice(void *count, const char *text)
{
    *(int *)count += strstr(text, "equilibrated instead") != NULL;
}

/* Each step along this chain multiplies the scales by 1e200. */
TEST(scales_that_cannot_exist_give_way_to_equilibration)
{
    int notices = 0;
    struct log log = {.notice = count_notice, .notice_data = &notices};
    double values[LARGEST * LARGEST];
    struct scaling scaling;
    struct csr a, b;

    for (int k = 0; k < COUNT(values); k++)
        values[k] = k % (LARGEST + 1) == 0 ? 1 : k % (LARGEST + 1) == 1 ? 1e200 : NAN;
    a = from_dense(LARGEST, LARGEST, values);
    assert_ok(&log, scaling_match(&log, &a, &scaling));
    assert_int_equal(notices, 1);
    assert_ok(&log, scaling_apply(&log, &a, &scaling, &b));
    for (int32_t p = 0; p < csr_entries(&b); p++)
        assert_true(b.value[p] <= 1.1);
    scaling_free(&scaling);
    csr_free(&a);
    csr_free(&b);
}

static void assert_rows_near_one(const struct csr *b, const double *scale)
{
    for (int32_t i = 0; i < b->rows; i++) {
        double largest = 0;

        for (int32_t p = b->start[i]; p < b->start[i + 1]; p++)
            largest = fmax(largest, csr_magnitude(b, p));
        assert_near(largest > 0 ? largest : scale[i], 1, largest > 0 ? 0.1 : 0);
    }
}

static void assert_equilibrates(const struct csr *a, bool symmetric)
{
    struct scaling scaling;
    struct csr b, transposed;

    assert_ok(&messages, scaling_equilibrate(&messages, a, symmetric, &scaling));
    for (int32_t i = 0; i < a->rows; i++)
        assert_int_equal(source_row(&scaling, i), i);
    assert_ok(&messages, scaling_apply(&messages, a, &scaling, &b));
    assert_ok(&messages, csr_transpose(&messages, &b, &transposed));
    assert_rows_near_one(&b, scaling.row_scale);
    assert_rows_near_one(&transposed, scaling.column_scale);
    if (symmetric)
        assert_same_csr(&b, &transposed);
    scaling_free(&scaling);
    csr_free(&b);
    csr_free(&transposed);
}

TEST(equilibration_brings_every_row_and_column_near_one)
{
    uint64_t seed = 2;

    for (int trial = 0; trial < 500; trial++) {
        struct csr a = random_matrix(&seed, 1 + trial % LARGEST, trial % 2 ? 3 : 200);

        assert_equilibrates(&a, false);
        csr_free(&a);
    }
}

TEST(symmetric_equilibration_scales_rows_with_a_zero_diagonal_too)
{
    struct csr a = from_dense(3, 3, (double[]){4e10, 3, NAN, 3, 0, NAN, NAN, NAN, NAN});

    assert_equilibrates(&a, true);
    csr_free(&a);
}

TEST(unsuitable_matrices_are_refused)
{
    struct csr wide = from_dense(1, 2, (double[]){1, 2}), b;
    struct csr lopsided = from_dense(2, 2, (double[]){1e-200, 1e200, 1e200, 1e-200});
    struct scaling scaling;

    assert_fails(&messages, scaling_match(&messages, &wide, &scaling), CLSPAI_ERROR_UNSUITABLE, "square");
    assert_fails(&messages, scaling_equilibrate(&messages, &wide, true, &scaling), CLSPAI_ERROR_UNSUITABLE, "square");
    assert_ok(&messages, scaling_equilibrate(&messages, &lopsided, true, &scaling));
    assert_fails(&messages, scaling_apply(&messages, &lopsided, &scaling, &b), CLSPAI_ERROR_UNSUITABLE,
                 "row 1 overflows");
    scaling_free(&scaling);
    csr_free(&wide);
    csr_free(&lopsided);
}

static void scale_real_matrix(const char *path, char **columns)
{
    struct market market;
    struct scaling scaling = {0};
    clspai_status status;

    (void)columns;
    assert_ok(&messages, market_read(&messages, path, false, &market));
    assert_equilibrates(&market.csr, false);
    status = scaling_match(&messages, &market.csr, &scaling);
    if (status == CLSPAI_OK) {
        assert_unit_diagonal_dominates(&market.csr, &scaling);
    } else {
        assert_fails(&messages, status, CLSPAI_ERROR_UNSUITABLE, "structurally singular");
        assert_true(csr_zero_diagonals(&market.csr) > 0);
    }
    scaling_free(&scaling);
    csr_free(&market.csr);
}

TEST(real_matrices_are_matched_and_equilibrated)
{
    shared_index_visit("matrices", scale_real_matrix);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matching_finds_the_largest_product_or_the_structural_rank),
        cmocka_unit_test(a_definite_matrix_keeps_its_rows_and_gets_the_symmetric_scales),
        cmocka_unit_test(a_skewed_grid_with_a_zero_diagonal_is_matched_or_found_singular),
        cmocka_unit_test(convection_is_matched_exactly),
        cmocka_unit_test(an_auction_that_runs_out_of_effort_keeps_its_last_round),
        cmocka_unit_test(matching_scales_stay_in_range_from_1e_minus_200_to_1e200),
        cmocka_unit_test(scales_that_cannot_exist_give_way_to_equilibration),
        cmocka_unit_test(equilibration_brings_every_row_and_column_near_one),
        cmocka_unit_test(symmetric_equilibration_scales_rows_with_a_zero_diagonal_too),
        cmocka_unit_test(unsuitable_matrices_are_refused),
        cmocka_unit_test(real_matrices_are_matched_and_equilibrated),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
