/* The three Krylov methods, with Jacobi given as a matrix, judged by a residual formed on the host. */
#include "base/scalar.h"
#include "solver/attempt.h"
#include "support/device.h"
#include "support/vectors.h"

#include <math.h>
#include <stdlib.h>

static bool is_serial;

#define EACH_SOLVER(solver) for (enum solver solver = SOLVER_CG; (solver) <= SOLVER_GMRES; (solver)++)

/* What is left zero takes a default. */
struct trial {
    const struct csr *a;
    enum solver solver;
    clspai_scalar scalar;
    bool other_mapping; /* a GPU's on a CPU, and the reverse */
    bool packs, unpreconditioned;
    const double complex *b, *guess;
    double b_scale, rtol;
    int max_iters, restart;
    struct watch watch;
};

struct verdict {
    struct attempt attempt;
    double residual;
    double complex checksum;
};

/* Jacobi, or a multiple of the identity that has the size of the inverse. */
static struct linop *diagonal_preconditioner(const struct trial *trial, clspai_scalar stored)
{
    const struct csr *a = trial->a;
    struct linop *linop;
    struct csr m;

    assert_done(csr_create(&test_log, a->rows, a->rows, a->rows, a->is_complex, &m));
    for (int32_t i = 0; i < a->rows; i++) {
        m.start[i + 1] = i + 1;
        m.column[i] = i;
        csr_set_value(&m, (size_t)i,
                      trial->unpreconditioned ? ldexp(1, -ilogb(csr_magnitude(a, 0)))
                                              : 1 / csr_value(a, (size_t)csr_find(a, i, i)));
    }
    linop = matrix_operator(test_device, &m, stored, trial->packs ? PACK_IN_SINGLE : PACK_NOTHING, trial->scalar);
    csr_free(&m);
    return linop;
}

static struct verdict run(struct trial trial)
{
    int32_t rows = trial.a->rows;
    clspai_scalar stored = scalar_of(trial.a->is_complex, scalar_is_single(trial.scalar));
    double complex *b = random_vector(rows, scalar_is_complex(trial.scalar), 1), *x, *product;
    struct options options = {.rtol = trial.rtol ? trial.rtol : 1e-8,
                              .max_iters = trial.max_iters ? trial.max_iters : 2000,
                              .restart = trial.restart ? trial.restart : 50};
    struct linop *m;
    struct device_csr a;
    struct equations equations = {.a = &a, .scalar = trial.scalar};
    struct system system;
    struct rhs rhs = {0};
    struct verdict verdict = {0};

    test_device->serial = is_serial != trial.other_mapping;
    m = diagonal_preconditioner(&trial, stored);
    for (int32_t i = 0; i < rows; i++)
        b[i] = trial.b ? trial.b[i] : b[i] * (trial.b_scale ? trial.b_scale : 1);
    rhs.b = vector_upload(test_device, trial.scalar, rows, b);
    rhs.guess = vector_upload(test_device, trial.scalar, rows, trial.guess ? trial.guess : b);
    if (!trial.guess)
        assert_done(buffer_zero(rhs.guess, 0, (size_t)rows * scalar_size(trial.scalar)));
    assert_done(device_csr_upload(test_device, trial.a, stored, &a));
    assert_done(system_create(&equations, trial.packs, &system));
    assert_done(system_measure(&system, &rhs));
    assert_done(attempt_run(&system, m, trial.solver, &options, trial.watch, 1, &rhs, &verdict.attempt));
    x = vector_download(verdict.attempt.x, trial.scalar, rows);
    product = host_product(trial.a, CLSPAI_PLAIN, x);
    verdict.residual = vector_error(rows, product, b);
    for (int32_t i = 0; i < rows; i++)
        verdict.checksum += x[i];
    assert_true(isfinite(cabs(verdict.checksum)));
    assert_near(verdict.attempt.residual, verdict.residual,
                1e-6 * verdict.residual + (scalar_is_single(trial.scalar) ? 1e-5 : 1e-13));
    assert_int_equal(verdict.attempt.outcome == OUTCOME_CONVERGED, verdict.attempt.residual <= options.rtol);
    buffer_release(verdict.attempt.x);
    buffer_release(rhs.b);
    buffer_release(rhs.guess);
    system_free(&system);
    device_csr_free(&a);
    operator_destroy(m);
    free(b);
    free(x);
    free(product);
    return verdict;
}

static struct attempt converge(struct trial trial)
{
    struct attempt attempt = run(trial).attempt;

    assert_string_equal(outcome_word(attempt.outcome), "converged");
    return attempt;
}

/* Hermitian for CG. */
static struct csr easy_matrix(int32_t rows, enum solver solver, bool is_complex)
{
    return random_band(rows, 7, solver == SOLVER_CG ? 0 : 0.3, is_simulated() ? 4 : 1.1, is_complex, 2);
}

static void scale_values(struct csr *a, double factor)
{
    for (int32_t p = 0; p < csr_entries(a); p++)
        a->value[p] *= factor;
}

TEST(both_mappings_converge_alike_and_repeat_their_bits)
{
    EACH_SOLVER (solver) {
        struct csr a = easy_matrix(is_simulated() ? 127 : 40000, solver, false);
        struct trial trial = {.a = &a, .solver = solver, .packs = true, .restart = 10};
        struct verdict first = run(trial), again = run(trial);

        trial.other_mapping = true;
        assert_int_equal(first.attempt.outcome, OUTCOME_CONVERGED);
        assert_true(first.attempt.applied_single);
        assert_true(first.checksum == again.checksum);
        assert_near(converge(trial).iterations, first.attempt.iterations, 2);
        csr_free(&a);
    }
}

/* An operator of the test's own: one matrix, applied twice. */
struct square {
    struct linop linop;
    struct linop *root;
    struct buffer *between;
};

static clspai_status apply_square(struct linop *self, const struct operands *operands)
{
    struct square *square = (struct square *)self;
    struct operands second = *operands;
    clspai_status status = operator_apply(square->root, (struct operands){.alpha = 1, operands->x, square->between});

    second.x = square->between;
    return status == CLSPAI_OK ? operator_apply(square->root, second) : status;
}

TEST(an_operator_from_elsewhere_serves_as_a_and_as_m)
{
    enum { ROWS = 50 };
    struct csr a = easy_matrix(ROWS, SOLVER_CG, false);
    struct trial trial = {.a = &a};
    struct options options = {.rtol = 1e-9, .max_iters = 500, .restart = 50};
    double complex *b = random_vector(ROWS, false, 1);
    struct square squares[2] = {{.root = matrix_operator(test_device, &a, CLSPAI_DOUBLE, PACK_NOTHING, CLSPAI_DOUBLE)},
                                {.root = diagonal_preconditioner(&trial, CLSPAI_DOUBLE)}};
    struct equations equations = {.linop = &squares[0].linop};
    struct rhs rhs = {.b = vector_upload(test_device, CLSPAI_DOUBLE, ROWS, b)};
    struct system system;

    test_device->serial = is_serial;
    for (int k = 0; k < 2; k++) {
        squares[k].linop = (struct linop){apply_square, NULL, test_device, ROWS, ROWS, CLSPAI_DOUBLE, .factor = 1};
        squares[k].between = vector_upload(test_device, CLSPAI_DOUBLE, ROWS, b);
    }
    rhs.guess = rhs.b;
    assert_done(system_create(&equations, false, &system));
    assert_done(system_measure(&system, &rhs));
    EACH_SOLVER (solver) {
        struct attempt attempt;
        double complex *x, *once, *twice;

        assert_done(attempt_run(&system, &squares[1].linop, solver, &options, (struct watch){0}, 1, &rhs, &attempt));
        x = vector_download(attempt.x, CLSPAI_DOUBLE, ROWS);
        once = host_product(&a, CLSPAI_PLAIN, x);
        twice = host_product(&a, CLSPAI_PLAIN, once);
        assert_int_equal(attempt.outcome, OUTCOME_CONVERGED);
        assert_near(vector_error(ROWS, twice, b), 0, 1.01e-9);
        buffer_release(attempt.x);
        free(x);
        free(once);
        free(twice);
    }
    for (int k = 0; k < 2; k++) {
        operator_destroy(squares[k].root);
        buffer_release(squares[k].between);
    }
    system_free(&system);
    buffer_release(rhs.b);
    free(b);
    csr_free(&a);
}

TEST(complex_and_single_systems_converge)
{
    EACH_SOLVER (solver) {
        struct csr real = easy_matrix(90, solver, false), hermitian = easy_matrix(90, solver, true);

        converge((struct trial){.a = &real, .solver = solver, .scalar = CLSPAI_FLOAT, .rtol = 1e-4});
        converge((struct trial){.a = &hermitian, .solver = solver, .scalar = CLSPAI_COMPLEX_DOUBLE});
        converge((struct trial){.a = &real, .solver = solver, .scalar = CLSPAI_COMPLEX_DOUBLE});
        converge((struct trial){.a = &hermitian, .solver = solver, .scalar = CLSPAI_COMPLEX_FLOAT, .rtol = 1e-4});
        /* Oclgrind compiles quickly enough for a GPU's mapping too. */
        if (is_simulated())
            converge((struct trial){.a = &hermitian,
                                    .solver = solver,
                                    .scalar = CLSPAI_COMPLEX_DOUBLE,
                                    .other_mapping = true,
                                    .rtol = 1e-3});
        csr_free(&real);
        csr_free(&hermitian);
    }
}

TEST(neither_the_scale_nor_the_sign_of_a_system_changes_its_iterations)
{
    const double scales[][2] = {{1e200, 1e200}, {1e-200, 1e-200}, {1, 1e200}, {-1e-200, 1}, {-1, 1e-200}};

    EACH_SOLVER (solver)
        for (int k = 0; k < (is_simulated() ? 1 : 2 * COUNT(scales)); k++) {
            struct csr a = easy_matrix(60, solver, false);
            struct trial trial = {.a = &a, .solver = solver, .unpreconditioned = k % 2};
            int plain = converge(trial).iterations;

            scale_values(&a, scales[k / 2][0]);
            trial.b_scale = scales[k / 2][1];
            assert_near(converge(trial).iterations, plain, 1);
            csr_free(&a);
        }
}

TEST(a_solution_past_the_range_is_not_finite_and_the_guess_survives)
{
    struct csr a = easy_matrix(20, SOLVER_CG, false);
    struct verdict verdict;

    scale_values(&a, 1e-200);
    verdict = run((struct trial){.a = &a, .solver = SOLVER_CG, .b_scale = 1e200});
    assert_int_equal(verdict.attempt.outcome, OUTCOME_NOT_FINITE);
    assert_true(verdict.checksum == 0);
    csr_free(&a);
}

TEST(trivial_systems_take_no_iteration_or_one)
{
    struct csr a = easy_matrix(30, SOLVER_CG, false), single = dense_rows(1, (double[]){-3});
    double complex *x = random_vector(30, false, 3), *b = host_product(&a, CLSPAI_PLAIN, x), zero[30] = {0};

    EACH_SOLVER (solver) {
        struct verdict homogeneous = run((struct trial){.a = &a, .solver = solver, .b = zero, .guess = x});

        assert_true(homogeneous.attempt.outcome == OUTCOME_CONVERGED && homogeneous.checksum == 0);
        assert_int_equal(converge((struct trial){.a = &a, .solver = solver, .b = b, .guess = x}).iterations, 0);
        assert_int_equal(converge((struct trial){.a = &single, .solver = solver}).iterations, 1);
    }
    csr_free(&a);
    csr_free(&single);
    free(x);
    free(b);
}

TEST(a_good_guess_saves_iterations)
{
    struct csr a = easy_matrix(60, SOLVER_CG, false);
    double complex *x = random_vector(60, false, 4), *b = host_product(&a, CLSPAI_PLAIN, x);

    x[9] += 1e-6;
    EACH_SOLVER (solver)
        assert_true(2 * converge((struct trial){.a = &a, .solver = solver, .b = b, .guess = x}).iterations <
                    converge((struct trial){.a = &a, .solver = solver, .b = b}).iterations);
    csr_free(&a);
    free(x);
    free(b);
}

TEST(a_drifted_recurrence_is_carried_on_from_the_true_residual)
{
    struct csr a = easy_matrix(60, SOLVER_CG, false);
    double complex *guess = random_vector(60, false, 5);

    for (int i = 0; i < 60; i++)
        guess[i] *= 1e12;
    EACH_SOLVER (solver)
        assert_true(converge((struct trial){.a = &a, .solver = solver, .guess = guess}).restarts > 0);
    csr_free(&a);
    free(guess);
}

TEST(a_tolerance_below_rounding_is_stagnation)
{
    struct csr a = easy_matrix(40, SOLVER_CG, false);

    EACH_SOLVER (solver) {
        struct verdict verdict = run((struct trial){.a = &a, .solver = solver, .rtol = 1e-25});

        assert_int_equal(verdict.attempt.outcome, OUTCOME_STAGNATION);
        assert_true(verdict.residual < 1e-14);
    }
    csr_free(&a);
}

TEST(a_rotation_breaks_cg_and_stalls_gmres_1_but_bicgstab_recovers)
{
    struct csr a = dense_rows(2, (double[]){0, 1, -1, 0});
    struct trial trial = {.a = &a, .solver = SOLVER_CG, .unpreconditioned = true, .b = (double complex[]){1, 0}};

    assert_int_equal(run(trial).attempt.outcome, OUTCOME_BREAKDOWN);
    trial.solver = SOLVER_BICGSTAB;
    assert_true(converge(trial).restarts > 0);
    trial.solver = SOLVER_GMRES;
    assert_int_equal(converge(trial).iterations, 2);
    trial.restart = 1;
    assert_int_equal(run(trial).attempt.outcome, OUTCOME_STAGNATION);
    csr_free(&a);
}

TEST(an_inconsistent_system_keeps_a_finite_x_and_gmres_finds_its_least_residual)
{
    struct csr a = dense_rows(3, (double[]){2, 1, 0, 1, 2, 0, 0, 0, 0});

    EACH_SOLVER (solver) {
        struct verdict verdict = run((struct trial){
            .a = &a, .solver = solver, .unpreconditioned = true, .b = (double complex[]){0, 3, 4}, .max_iters = 30});

        assert_int_not_equal(verdict.attempt.outcome, OUTCOME_CONVERGED);
        assert_true(verdict.residual <= (solver == SOLVER_GMRES ? 0.8 + 1e-12 : 1));
    }
    csr_free(&a);
}

TEST(gmres_keeps_its_basis_orthogonal_on_an_ill_conditioned_matrix)
{
    enum { N = 24 };
    double entries[N * N] = {0};
    struct csr a;

    for (int i = 0; i < N; i++)
        entries[i * N + i] = pow(10, -10.0 * i / N);
    a = dense_rows(N, entries);
    assert_true(
        converge((struct trial){.a = &a, .solver = SOLVER_GMRES, .unpreconditioned = true, .rtol = 1e-5}).iterations <=
        N);
    csr_free(&a);
}

struct history {
    int next, stop_at;
    double least;
};

static int record(void *data, int attempt, int iteration, double residual)
{
    struct history *history = data;

    (void)attempt;
    assert_int_equal(iteration, history->next++);
    history->least = fmin(history->least, residual);
    return iteration == history->stop_at;
}

TEST(at_the_limit_x_is_the_iterate_with_the_least_residual)
{
    struct csr a = random_band(80, 7, 0, 0.8, false, 6);

    EACH_SOLVER (solver)
        for (int limit = is_simulated() ? 13 : 1; limit < 14; limit++) {
            struct history history = {.stop_at = -1, .least = INFINITY};
            struct verdict verdict = run((struct trial){
                .a = &a, .solver = solver, .max_iters = limit, .watch = {.handler = record, .data = &history}});

            assert_int_equal(verdict.attempt.outcome, OUTCOME_LIMIT);
            assert_int_equal(history.next, limit + 1);
            assert_near(verdict.residual, history.least, 1e-9);
        }
    csr_free(&a);
}

TEST(an_attempt_ends_when_its_handler_says_so_or_its_patience_runs_out)
{
    struct csr a = random_band(80, 7, 0, 0.5, false, 7);
    struct history history = {.stop_at = 2};
    struct attempt stopped =
        run((struct trial){.a = &a, .solver = SOLVER_GMRES, .watch = {.handler = record, .data = &history}}).attempt;
    struct attempt stalled = run((struct trial){.a = &a, .solver = SOLVER_GMRES, .watch.patience = 5}).attempt;

    assert_true(stopped.outcome == OUTCOME_STOPPED && history.next == 3);
    assert_true(stalled.outcome == OUTCOME_STALLED && stalled.iterations < 50);
    csr_free(&a);
}

/* Six columns: a zero one, two of other scales, and one that starts close and so halts early. */
static void expect_columns_as_alone(enum solver solver, bool other_mapping)
{
    enum { COLUMNS = 6 };
    int32_t rows = is_simulated() ? 9 : 1100;
    struct csr a = easy_matrix(rows, solver, false);
    struct options options = {.rtol = is_simulated() ? 1e-3 : 1e-8, .max_iters = 500, .restart = 7};
    double complex *b[COLUMNS];
    struct rhs rhs[COLUMNS];
    struct attempt together[COLUMNS], alone;
    struct device_csr uploaded;
    struct system system;
    struct linop *m;

    test_device->serial = is_serial != other_mapping;
    m = diagonal_preconditioner(&(struct trial){.a = &a}, CLSPAI_DOUBLE);
    assert_done(device_csr_upload(test_device, &a, CLSPAI_DOUBLE, &uploaded));
    assert_done(system_create(&(struct equations){.a = &uploaded}, false, &system));
    for (int c = 0; c < COLUMNS; c++) {
        double complex *x = random_vector(rows, false, 1 + (uint64_t)c);

        b[c] = host_product(&a, CLSPAI_PLAIN, x);
        for (int32_t i = 0; i < rows; i++) {
            b[c][i] *= (double[]){1, 0, 1e150, 1e-150, 1, -1}[c];
            x[i] *= c == 0 ? 1 + 10 * options.rtol * sin(i) : 0;
        }
        rhs[c] = (struct rhs){.b = vector_upload(test_device, CLSPAI_DOUBLE, rows, b[c]),
                              .guess = vector_upload(test_device, CLSPAI_DOUBLE, rows, x)};
        assert_done(system_measure(&system, &rhs[c]));
        free(x);
    }
    assert_done(attempt_run(&system, m, solver, &options, (struct watch){0}, COLUMNS, rhs, together));
    assert_true(together[0].iterations < together[4].iterations && together[1].iterations == 0);
    for (int c = 0; c < COLUMNS; c++) {
        double complex *x = vector_download(together[c].x, CLSPAI_DOUBLE, rows);
        double complex *product = host_product(&a, CLSPAI_PLAIN, x);

        assert_int_equal(together[c].outcome, OUTCOME_CONVERGED);
        if (!is_simulated()) {
            assert_done(attempt_run(&system, m, solver, &options, (struct watch){0}, 1, &rhs[c], &alone));
            assert_near(together[c].iterations, alone.iterations, 1);
            buffer_release(alone.x);
        }
        assert_true(c == 1 ? x[0] == 0 : vector_error(rows, product, b[c]) <= 1.01 * options.rtol);
        buffer_release(together[c].x);
        buffer_release(rhs[c].b);
        buffer_release(rhs[c].guess);
        free(b[c]);
        free(x);
        free(product);
    }
    system_free(&system);
    device_csr_free(&uploaded);
    operator_destroy(m);
    csr_free(&a);
}

TEST(columns_in_step_converge_as_each_does_alone_in_both_mappings)
{
    EACH_SOLVER (solver)
        for (int other_mapping = 0; other_mapping < 2; other_mapping++)
            expect_columns_as_alone(solver, other_mapping);
}

static int set_up(void **state)
{
    device_set_up(state);
    /* A simulator takes as long for an idle work-item as for a busy one. */
    is_serial = test_device->serial || is_simulated();
    if (is_simulated())
        test_device->group = 32;
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_mappings_converge_alike_and_repeat_their_bits),
        cmocka_unit_test(an_operator_from_elsewhere_serves_as_a_and_as_m),
        cmocka_unit_test(complex_and_single_systems_converge),
        cmocka_unit_test(neither_the_scale_nor_the_sign_of_a_system_changes_its_iterations),
        cmocka_unit_test(a_solution_past_the_range_is_not_finite_and_the_guess_survives),
        cmocka_unit_test(trivial_systems_take_no_iteration_or_one),
        cmocka_unit_test(a_good_guess_saves_iterations),
        cmocka_unit_test(a_drifted_recurrence_is_carried_on_from_the_true_residual),
        cmocka_unit_test(a_tolerance_below_rounding_is_stagnation),
        cmocka_unit_test(a_rotation_breaks_cg_and_stalls_gmres_1_but_bicgstab_recovers),
        cmocka_unit_test(an_inconsistent_system_keeps_a_finite_x_and_gmres_finds_its_least_residual),
        cmocka_unit_test(gmres_keeps_its_basis_orthogonal_on_an_ill_conditioned_matrix),
        cmocka_unit_test(at_the_limit_x_is_the_iterate_with_the_least_residual),
        cmocka_unit_test(an_attempt_ends_when_its_handler_says_so_or_its_patience_runs_out),
        cmocka_unit_test(columns_in_step_converge_as_each_does_alone_in_both_mappings),
    };

    return cmocka_run_group_tests(tests, set_up, device_tear_down);
}
