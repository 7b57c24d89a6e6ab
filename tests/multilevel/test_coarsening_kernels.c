/* The coarsenings against their formulas, and whole cycles, in both mappings. */
#include "base/scalar.h"
#include "multilevel/hierarchy.h"
#include "multilevel/modes.h"
#include "multilevel/schur.h"
#include "support/device.h"
#include "support/vectors.h"

#include <string.h>

enum { SIDE = 12, NODES = SIDE * SIDE };

/* Diffusion between `block` coupled unknowns at each node of a square, with random conductances. */
static struct csr diffusion(int block, double excess, uint64_t seed)
{
    size_t order = (size_t)NODES * (size_t)block;
    double *dense = calloc(order * order, sizeof *dense);
    struct csr a;

    for (size_t edge = 0; edge < 2 * (size_t)NODES; edge++) {
        size_t from = edge / 2, to = from + (edge % 2 ? SIDE : 1), k = (size_t)block;
        double conductance = pow(10, random_unit(&seed));

        for (size_t entry = 0; entry < k * k && to < NODES && (edge % 2 || to % SIDE); entry++) {
            size_t r = entry / k, c = entry % k;
            double value = conductance * (r == c ? 1 : 0.3);

            dense[(from * k + r) * order + to * k + c] = dense[(to * k + r) * order + from * k + c] = -value;
            dense[(from * k + r) * order + from * k + c] += value * (1 + excess);
            dense[(to * k + r) * order + to * k + c] += value * (1 + excess);
        }
    }
    a = dense_rows((int32_t)order, dense);
    free(dense);
    return a;
}

/* P, and in *modes the coarse modes if there are any. */
static struct csr prolongator(const struct csr *a, struct options options, double complex **modes)
{
    struct device_csr uploaded, p;
    struct unknowns unknowns = {0};
    struct roles roles = {0};
    struct workspace workspace = {0};
    struct csr copy;

    assert_done(device_csr_upload(test_device, a, CLSPAI_DOUBLE, &uploaded));
    assert_done(unknowns_create(&(struct subject){.a = &uploaded}, &options, &unknowns));
    unknowns.is_definite = true;
    assert_done(roles_assign(&uploaded, &roles));
    assert_done(modes ? coarsen_by_aggregates(&uploaded, &roles, &unknowns, &workspace, &p)
                      : coarsen_by_split(&uploaded, &roles, &unknowns, &p));
    assert_done(device_csr_download(&p, &copy));
    if (modes)
        *modes = vector_download(unknowns.modes, CLSPAI_DOUBLE, p.cols * unknowns.mode_count);
    unknowns_free(&unknowns);
    roles_free(&roles);
    workspace_free(&workspace);
    device_csr_free(&uploaded);
    device_csr_free(&p);
    return copy;
}

/* -a_ij / a_ii if that coupling is strong, else 0. */
static double strong(const struct csr *a, int32_t i, int32_t j)
{
    double largest = 0, own = i == j ? 0 : -creal(csr_at(a, i, j));

    for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
        largest = fmax(largest, -a->value[p]);
    return own >= 0.25 * largest ? own / creal(csr_at(a, i, i)) : 0;
}

/* With an excess in every row, only a coarse point has a weight of 1. */
static bool is_coarse(const struct csr *p, int32_t i)
{
    return csr_row_length(p, i) == 1 && p->value[p->start[i]] == 1;
}

/* Adds what fine point k passes on to its coarse neighbours. */
static void pass_on(const struct csr *a, const struct csr *p, int32_t k, double coupling, double *weight)
{
    double sums[2] = {0, 0};
    int fine = 0;

    for (int32_t j = 0; j < NODES; j++) {
        sums[is_coarse(p, j)] += strong(a, k, j);
        fine += !is_coarse(p, j) && strong(a, k, j) > 0;
    }
    for (int32_t j = 0; j < NODES && sums[1] > 0; j++)
        if (is_coarse(p, j))
            weight[p->column[p->start[j]]] += coupling * strong(a, k, j) / (sums[1] + sums[0] / MAX(fine, 1));
}

static void expect_extended_weights(const struct csr *a, const struct csr *p, int32_t i, double excess)
{
    double weight[NODES] = {0}, all = 0, kept = 0, lightest = INFINITY, heaviest = 0;

    for (int32_t k = 0; k < NODES; k++)
        if (is_coarse(p, k))
            weight[p->column[p->start[k]]] += strong(a, i, k);
        else if (strong(a, i, k) > 0)
            pass_on(a, p, k, strong(a, i, k), weight);
    for (int32_t j = 0; j < p->cols; j++) {
        all += weight[j];
        heaviest = fmax(heaviest, weight[j]);
        kept += csr_find(p, i, j) < 0 ? 0 : weight[j];
        lightest = csr_find(p, i, j) < 0 ? lightest : fmin(lightest, weight[j]);
    }
    for (int32_t j = 0; j < p->cols; j++)
        if (csr_find(p, i, j) >= 0)
            assert_near(creal(csr_at(p, i, j)), weight[j] / kept * all / (all + excess), 1e-5);
        else
            assert_true(weight[j] <= (csr_row_length(p, i) == 4 ? lightest : 0.1 * heaviest) * (1 + 1e-5));
}

TEST(a_split_is_independent_and_has_the_extended_weights)
{
    for (int k = is_simulated(); k < (is_simulated() ? 2 : 6); k++) {
        struct csr a = diffusion(1, 0.01, (uint64_t)k), p;

        test_device->serial = k % 2 == 0;
        p = prolongator(&a, (struct options){0}, NULL);
        assert_in_range(p.cols, NODES / 4, NODES / 2 + SIDE);
        for (int32_t i = 0; i < NODES; i++) {
            assert_in_range(csr_row_length(&p, i), 1, 4);
            for (int32_t j = 0; j < NODES; j++)
                assert_false(is_coarse(&p, i) && is_coarse(&p, j) && strong(&a, i, j) > 0 && strong(&a, j, i) > 0);
            if (!is_coarse(&p, i))
                expect_extended_weights(&a, &p, i, 0.01 / 1.01);
        }
        csr_free(&a);
        csr_free(&p);
    }
}

/* A annihilates the translations, so the Jacobi step leaves them as they are. */
TEST(aggregates_find_the_block_and_interpolate_its_modes_exactly)
{
    for (int k = is_simulated() ? 3 : 0; k < (is_simulated() ? 4 : 6); k++) {
        int block = 1 + k / 2;
        struct csr a = diffusion(block, 0, (uint64_t)k), p;
        double complex *modes;

        test_device->serial = k % 2 == 0;
        p = prolongator(&a, (struct options){.coarsen = COARSEN_AGGREGATE}, &modes);
        assert_in_range(p.cols, a.rows / 13, a.rows / 4);
        for (int32_t i = 0; i < a.rows; i++)
            for (int mode = 0; mode < block; mode++) {
                double sum = 0;

                for (int32_t q = p.start[i]; q < p.start[i + 1]; q++)
                    sum += p.value[q] * creal(modes[p.column[q] * block + mode]);
                assert_near(sum, i % block == mode, 1e-12);
            }
        free(modes);
        csr_free(&a);
        csr_free(&p);
    }
}

/* The error that is left by that many steps of x += M (b - A x). Frees A. */
static double error_after(int steps, struct csr a, struct options options)
{
    double complex *start = random_vector(a.rows, false, 7), *zero = calloc((size_t)a.rows, sizeof *zero), *left;
    struct buffer *error = vector_upload(test_device, CLSPAI_DOUBLE, a.rows, start);
    struct buffer *r = vector_upload(test_device, CLSPAI_DOUBLE, a.rows, zero);
    struct device_csr uploaded;
    struct preconditioner *m;
    struct linop *multiply, *cycle;
    double ratio;

    assert_done(device_csr_upload(test_device, &a, CLSPAI_DOUBLE, &uploaded));
    assert_done((options.method == METHOD_SCHUR ? schur_build : hierarchy_build)(&(struct subject){.a = &uploaded},
                                                                                 &options, &m));
    assert_done(m->kind->refresh(m, &uploaded));
    assert_done(m->kind->make_operator(m, (struct application){CLSPAI_PLAIN, PACK_NOTHING, CLSPAI_DOUBLE}, &cycle));
    assert_done(spmv_create(&uploaded, PACK_NOTHING, CLSPAI_DOUBLE, false, &multiply));
    for (int k = 0; k < steps; k++) {
        assert_done(operator_apply(multiply, (struct operands){.alpha = 1, error, r}));
        assert_done(operator_apply(cycle, (struct operands){.alpha = -1, r, error, 1, error}));
    }
    left = vector_download(error, CLSPAI_DOUBLE, a.rows);
    for (int32_t i = 0; i < a.rows; i++)
        left[i] += start[i];
    ratio = vector_error(a.rows, left, start);
    operator_destroy(multiply);
    operator_destroy(cycle);
    preconditioner_destroy(m);
    device_csr_free(&uploaded);
    buffer_release(error);
    buffer_release(r);
    free(start);
    free(zero);
    free(left);
    csr_free(&a);
    return ratio;
}

TEST(a_refreshed_cycle_contracts_the_error)
{
    for (int serial = 0; serial < (is_simulated() ? 1 : 2); serial++) {
        test_device->serial = serial;
        assert_near(error_after(2, diffusion(1, 1e-4, 8), (struct options){.method = METHOD_MULTILEVEL}), 0, 0.1);
    }
}

/* With a diagonal K, both blocks are inverted exactly, and M A - I is nilpotent. */
TEST(two_steps_with_exact_blocks_solve_a_saddle_point)
{
    enum { ORDER = 30 };
    double dense[ORDER][ORDER] = {{0}};
    uint64_t seed = 9;

    for (int i = 0; i < ORDER; i++)
        for (int j = MAX(i - 4, 0); j < MIN(i + 3, ORDER); j++)
            if (i % 3 == 1 ? j % 3 != 1 : i == j || j % 3 == 1)
                dense[i][j] = 1 + random_unit(&seed);
    test_device->serial = false;
    assert_near(error_after(2, dense_rows(ORDER, *dense), (struct options){.method = METHOD_SCHUR}), 0, 1e-10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(a_split_is_independent_and_has_the_extended_weights),
        device_test(aggregates_find_the_block_and_interpolate_its_modes_exactly),
        device_test(a_refreshed_cycle_contracts_the_error),
        device_test(two_steps_with_exact_blocks_solve_a_saddle_point),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
