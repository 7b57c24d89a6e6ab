/* Whatever the units of its rows and columns, x is right or the outcome says that it is not. */
#include "support/test.h"

#include "clspai.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

enum { LARGEST = 24, DECADES = 20 };

/* A = R B C, for a well-conditioned B and scales that are powers of two. So a dense solve with B finds x*. */
struct problem {
    int n;
    double core[LARGEST][LARGEST], row[LARGEST], column[LARGEST], b[LARGEST];
};

static double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static double unit(uint64_t *state)
{
    return ldexp(1, (int)((uniform(state) - 0.5) * DECADES * log2(10)));
}

/* The bits of the seed choose: rows scaled, columns scaled, a symmetric B, and an x of size 1 in the user's units. */
static struct problem problem_of(int seed)
{
    uint64_t state = (uint64_t)seed * 977 + 1;
    bool is_symmetric = seed & 4;
    struct problem p = {.n = 2 + (int)((uniform(&state), uniform(&state)) * (LARGEST - 1))};

    for (int i = 0; i < p.n; i++)
        for (int j = 0; j < i; j++)
            if (j == i - 1 || uniform(&state) < 0.15) {
                p.core[i][j] = 2 * uniform(&state) - 1;
                p.core[j][i] = is_symmetric ? p.core[i][j] : 2 * uniform(&state) - 1;
            }
    for (int i = 0; i < p.n; i++) {
        double sum = 0.01;

        for (int j = 0; j < p.n; j++)
            sum += fabs(p.core[i][j]);
        p.core[i][i] = sum;
        p.row[i] = seed & 1 ? unit(&state) : 1;
        p.column[i] = !(seed & 2) ? 1 : is_symmetric && seed & 1 ? p.row[i] : unit(&state);
    }
    for (int j = 0; j < p.n; j++) {
        double y = (2 * uniform(&state) - 1) * (seed & 8 ? p.column[j] : 1);

        for (int i = 0; i < p.n; i++)
            p.b[i] += p.row[i] * p.core[i][j] * y;
    }
    return p;
}

/* A number in twice the precision: b may hold the part of a small column only in its last bits. */
struct wide {
    double high, low;
};

static struct wide plus(struct wide sum, double term)
{
    double total = sum.high + term, taken = total - sum.high;

    return (struct wide){total, sum.low + ((sum.high - (total - taken)) + (term - taken))};
}

/* Replaces r by B^-1 r. The diagonal of B dominates, so elimination needs no pivoting. */
static void eliminate(struct problem p, double *r)
{
    for (int k = 0; k < p.n; k++)
        for (int i = 0; i < p.n; i++) {
            double factor = i == k ? 0 : p.core[i][k] / p.core[k][k];

            for (int j = k; j < p.n; j++)
                p.core[i][j] -= factor * p.core[k][j];
            r[i] -= factor * r[k];
        }
    for (int i = 0; i < p.n; i++)
        r[i] /= p.core[i][i];
}

static void solve_densely(const struct problem *p, double *x)
{
    struct wide y[LARGEST] = {0};

    for (int round = 0; round < 4; round++) {
        double r[LARGEST] = {0};

        for (int i = 0; i < p->n; i++) {
            struct wide sum = {p->b[i] / p->row[i], 0};

            for (int j = 0; j < p->n; j++) {
                double product = fma(p->core[i][j], y[j].high, 0);

                sum = plus(sum, -product);
                sum.low -= fma(p->core[i][j], y[j].high, -product) + p->core[i][j] * y[j].low;
            }
            r[i] = sum.high + sum.low;
        }
        eliminate(*p, r);
        for (int i = 0; i < p->n; i++)
            y[i] = plus((struct wide){y[i].high, 0}, y[i].low + r[i]);
    }
    for (int i = 0; i < p->n; i++)
        x[i] = y[i].high / p->column[i];
}

static clspai_matrix *matrix_of(clspai_context *context, const struct problem *p)
{
    int32_t start[LARGEST + 1] = {0}, column[LARGEST * LARGEST], count = 0;
    double value[LARGEST * LARGEST];
    clspai_matrix *a;

    for (int i = 0; i < p->n; start[++i] = count)
        for (int j = 0; j < p->n; j++)
            if (p->core[i][j] != 0) {
                column[count] = j;
                value[count++] = p->row[i] * p->core[i][j] * p->column[j];
            }
    assert_int_equal(
        clspai_matrix_create(context, p->n, p->n, CLSPAI_INT32, 0, start, column, CLSPAI_DOUBLE, value, &a), CLSPAI_OK);
    return a;
}

/* Returns whether it converged. */
static bool solve_and_compare(clspai_context *context, const clspai_options *options, int seed)
{
    struct problem p = problem_of(seed);
    clspai_matrix *a = matrix_of(context, &p);
    double x[LARGEST] = {0}, exact[LARGEST], error = 0, norm = 0;
    clspai_report *report;
    bool has_converged;

    assert_int_equal(clspai_solve(context, a, NULL, options, CLSPAI_DOUBLE, p.b, x, &report), CLSPAI_OK);
    solve_densely(&p, exact);
    for (int i = 0; i < p.n; i++) {
        error = hypot(error, x[i] - exact[i]);
        norm = hypot(norm, x[i]);
    }
    assert_true(isfinite(norm));
    has_converged = clspai_report_number(report, "converged") > 0;
    if (has_converged && !(error / norm <= 10 * clspai_report_number(report, "error_estimate") + 1e-11))
        fail_msg("seed %d converged with an error of %.1e, and an estimate of %.1e", seed, error / norm,
                 clspai_report_number(report, "error_estimate"));
    assert_true(!has_converged || clspai_report_number(report, "error_estimate") <= 1e-4);
    clspai_report_destroy(report);
    clspai_matrix_destroy(a);
    return has_converged;
}

/* The share of the seeds that converge with this method. CLSPAI_TEST_ALL takes many more. */
static double share_solved(const char *method)
{
    int seeds = getenv("CLSPAI_TEST_ALL") ? 960 : 48, solved = 0;
    clspai_context *context;
    clspai_options *options;

    assert_int_equal(clspai_context_create(&context), CLSPAI_OK);
    assert_int_equal(clspai_options_create(context, &options), CLSPAI_OK);
    assert_int_equal(clspai_options_set(context, options, "method", method), CLSPAI_OK);
    assert_int_equal(clspai_options_set(context, options, "max-iters", "400"), CLSPAI_OK);
    for (int seed = 0; seed < seeds; seed++)
        solved += solve_and_compare(context, options, seed);
    clspai_options_destroy(options);
    clspai_context_destroy(context);
    return (double)solved / seeds;
}

TEST(auto_finds_a_right_x_or_says_that_it_has_not)
{
    assert_true(share_solved("auto") >= 0.9);
}

TEST(a_preconditioner_that_does_not_undo_the_units_makes_no_false_claim)
{
    assert_true(share_solved("none") >= 0.25);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(auto_finds_a_right_x_or_says_that_it_has_not),
        cmocka_unit_test(a_preconditioner_that_does_not_undo_the_units_makes_no_false_claim),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
