/* What real matrices have and stencils lack: rows that share a pattern, and rows far longer than the rest. */
#include "inverse/building.h"
#include "inverse/pattern.h"
#include "inverse/schedule.h"

/* Node k has size[k] unknowns, all coupled with each other and with those of the nodes beside it. */
static struct csr matrix_of_nodes(int nodes, const int *size, bool is_complex, bool is_hermitian)
{
    int node_of[256], n = 0;
    uint64_t seed = 11;
    double complex *dense;
    struct csr a;

    for (int k = 0; k < nodes; k++)
        for (int unknown = 0; unknown < size[k]; unknown++)
            node_of[n++] = k;
    assert_non_null(dense = calloc((size_t)n * n, sizeof *dense));
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            if (abs(node_of[i] - node_of[j]) <= 1)
                dense[i * n + j] = i == j                  ? 2 * sqrt(n)
                                   : is_hermitian && j < i ? conj(dense[j * n + i])
                                                           : random_value(&seed, is_complex);
    a = sparse_of(n, dense);
    free(dense);
    return a;
}

/* How many factorisations the first try makes. */
static int32_t supernodes_of(const struct csr *a, struct options options)
{
    struct device_csr copy = uploaded(a, &options), m;
    struct row_range all = {0, a->rows};
    struct statistics statistics = {0};
    struct schedule schedule = {0};
    int32_t supernodes = 0;
    int64_t capped;

    assert_done(statistics_take(&copy, (enum method)options.method, all, &statistics));
    assert_done(pattern_create(&copy, &statistics, NULL, &options, all, NULL, &m, &capped));
    assert_done(schedule_make(&copy, &statistics, &m, (enum method)options.method, TRIAL_FAST,
                              (struct row_set){NULL, 0, a->rows}, &schedule));
    for (int k = 0; k < schedule.count; k++)
        supernodes += schedule.batches[k].rows.count;
    schedule_free(&schedule);
    statistics_free(&statistics);
    device_csr_free(&m);
    device_csr_free(&copy);
    return supernodes;
}

static void assert_nodes_are_shared_and_right(int nodes, const int *size, enum method method, clspai_scalar scalar)
{
    struct csr a = matrix_of_nodes(nodes, size, scalar_is_complex(scalar), method == METHOD_FSAI);
    struct options options = options_of_method(method, scalar, "");

    assert_true(supernodes_of(&a, options) < a.rows);
    assert_int_equal(build_verified(&a, options, NULL).by_tier[TIER_SCRATCH], 0);
    csr_free(&a);
}

/* The sizes are on both sides of LARGEST_SUPERNODE, and the rows span work-groups. */
TEST(supernodes_are_right_on_a_cpu)
{
    const int size[] = {3, 8, 9, 1, 3, 3, 2, 6, 6, 6, 17, 3, 3, 7, 5, 4};

    tune_for_cpu_or_skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
        assert_nodes_are_shared_and_right(is_simulated() ? 3 : COUNT(size), size, (enum method)method, CLSPAI_DOUBLE);
}

/* Three nodes make rows of up to three times their size, which leave each class with more room or less. */
static void share_in_each_class(enum method method, clspai_scalar scalar)
{
    if (!is_exhaustive() || is_simulated()) {
        assert_nodes_are_shared_and_right(2, (const int[]){method == METHOD_FSAI ? 11 : 6, 3}, method, scalar);
        return;
    }
    for (int size = 6; size <= (scalar == CLSPAI_DOUBLE ? 42 : 9) && is_in_part(method, scalar); size++)
        assert_nodes_are_shared_and_right(4, (const int[]){size, size, size, 2}, method, scalar);
}

/* PoCL takes seconds to compile each team, so Oclgrind and GPUs test them. */
static void tune_for_teams_or_skip(void)
{
    if (!is_simulated() && !is_exhaustive())
        skip();
    tune_for_gpu();
}

TEST(supernodes_are_right_in_teams)
{
    tune_for_teams_or_skip();
    test_device->info.has_tensor = false;
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        share_in_each_class((enum method)method, CLSPAI_DOUBLE);
        if (is_exhaustive())
            share_in_each_class((enum method)method, CLSPAI_COMPLEX_DOUBLE);
    }
}

TEST(supernodes_are_right_in_the_tensor_kernels)
{
    tune_for_tensor_or_skip();
    assert_nodes_are_shared_and_right(3, (const int[]){5, 7, 1}, METHOD_SPAI, CLSPAI_DOUBLE);
    assert_nodes_are_shared_and_right(2, (const int[]){17, 3}, METHOD_FSAI, CLSPAI_DOUBLE);
    if (is_simulated())
        return;
    share_in_each_class(METHOD_SPAI, CLSPAI_DOUBLE);
    share_in_each_class(METHOD_FSAI, CLSPAI_DOUBLE);
}

/* Rows come in runs of 1 to 9 with one pattern, whose columns begin and end anywhere. */
static struct csr matrix_of_runs(uint64_t seed, int n, bool is_hermitian)
{
    double complex *dense = calloc((size_t)n * n, sizeof *dense);
    struct csr a;

    assert_non_null(dense);
    for (int first = 0, end; first < n; first = end) {
        end = first + 1 + random_below(&seed, MIN(9, n - first));
        for (int j = 0; j < (is_hermitian ? end : n); j++) {
            bool is_stored = (j >= first && j < end) || random_below(&seed, 4) > 0;

            for (int i = is_hermitian ? MAX(first, j) : first; is_stored && i < end; i++) {
                dense[i * n + j] = i == j ? 2 * sqrt(n) : random_value(&seed, false);
                if (is_hermitian)
                    dense[j * n + i] = dense[i * n + j];
            }
        }
    }
    a = sparse_of(n, dense);
    free(dense);
    return a;
}

/* At power 2 the rows of M have one pattern where those of A do not. */
TEST(the_tensor_kernels_take_members_together_only_where_their_patterns_agree)
{
    tune_for_tensor_or_skip();
    for (int n = 19; n < (is_simulated() ? 20 : 130); n += 7)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method += METHOD_FSAI - METHOD_SPAI)
            for (int power = 1 + is_simulated(); power <= 2; power++) {
                struct csr a = matrix_of_runs((uint64_t)n, n, method == METHOD_FSAI);
                struct options options = options_from(method_flags[method]);

                OPTIONS_GIVE(&options, OPTION_POWER, power, power);
                assert_int_equal(build_verified(&a, options, NULL).by_tier[TIER_SCRATCH], 0);
                csr_free(&a);
            }
}

TEST(every_row_of_a_rejected_supernode_goes_on_to_scratch)
{
    enum { N = 18 };
    double complex dense[N * N];

    if (is_simulated())
        skip();
    for (int k = 0; k < N * N; k++)
        dense[k] = 1 + (k % (N + 1) == 0 ? 1e-7 : 0);
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = sparse_of(N, dense);
        struct options options = options_from(method_flags[method]);

        assert_true(supernodes_of(&a, options) < N);
        assert_int_equal(build_verified(&a, options, NULL).by_tier[TIER_SCRATCH], N - (method == METHOD_FSAI));
        csr_free(&a);
    }
}

static struct csr some_rows(const struct csr *a, struct options options, struct row_range range, enum tier tier)
{
    struct inverse *part;
    struct csr m;

    assert_done(try_build(a, &options, &range, &part));
    assert_int_equal(part->base.rows.by_tier[tier], range.last - range.first);
    m = downloaded(&part->m);
    inverse_destroy(part);
    return m;
}

/* Rows of 5 entries would be items, but they meet two hubs. */
TEST(teams_look_up_the_entries_of_long_rows)
{
    tune_for_teams_or_skip();
    for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++) {
        struct csr a = bordered_matrix(SHORT_ROW + 6, 2, method == METHOD_FSAI);
        struct options options = options_of_method((enum method)method, CLSPAI_DOUBLE, "--max-entries 11");
        struct row_range range = {7, 10};

        assert_close_and_free(some_rows(&a, options, range, TIER_TEAM),
                              some_rows(&a, scratch_only(options), range, TIER_SCRATCH), 1e-12);
        csr_free(&a);
    }
}

TEST(each_class_that_looks_entries_up_is_right)
{
    if (is_simulated())
        skip();
    for (int scalar = CLSPAI_DOUBLE; scalar <= (is_exhaustive() ? CLSPAI_COMPLEX_FLOAT : CLSPAI_DOUBLE); scalar++)
        for (int method = METHOD_SPAI; method <= METHOD_FSAI; method++)
            for (int entries = 11; entries < (is_exhaustive() ? 200 : 20) && is_in_part(method, scalar);
                 entries = 2 * entries + 1) {
                struct csr a = bordered_matrix(is_exhaustive() ? 600 : 100, 1 + entries / 8, method == METHOD_FSAI);
                struct options options = options_of_method((enum method)method, (clspai_scalar)scalar, "");

                a = scalar_is_complex(scalar) && method != METHOD_FSAI ? made_complex(a) : a;
                OPTIONS_GIVE(&options, OPTION_MAX_ENTRIES, max_entries, entries);
                build_verified(&a, options, NULL);
                csr_free(&a);
            }
}

/* The pattern alone, with zeros for values. */
static struct csr pattern_of(const struct csr *a, struct options options)
{
    struct device_csr copy = uploaded(a, &options), m;
    struct row_range all = {0, a->rows};
    struct statistics statistics = {0};
    struct csr host;
    int64_t capped;

    assert_done(statistics_take(&copy, (enum method)options.method, all, &statistics));
    assert_int_equal(statistics.longest, a->rows);
    assert_int_equal(statistics.long_count, !test_device->serial);
    assert_done(pattern_create(&copy, &statistics, NULL, &options, all, NULL, &m, &capped));
    assert_done(buffer_zero(m.value, 0, (size_t)m.entries * sizeof(double)));
    host = downloaded(&m);
    statistics_free(&statistics);
    device_csr_free(&m);
    device_csr_free(&copy);
    return host;
}

TEST(a_work_group_selects_from_a_long_row_as_one_work_item_does)
{
    static const char *const flags[] = {"--method fsai", "--method fsai --threshold 0.07",
                                        "--method isai --threshold 0.07"};

    for (int k = 0; k < COUNT(flags); k++)
        for (int32_t hub = is_simulated() ? 50 : 0; hub <= 100; hub += is_simulated() ? 51 : 25) {
            struct csr a = arrow_matrix(101, hub), shared;

            tune_for_gpu();
            shared = pattern_of(&a, options_from(flags[k]));
            test_device->serial = true;
            assert_close_and_free(shared, pattern_of(&a, options_from(flags[k])), 0);
            csr_free(&a);
        }
}

static void count_launch(void *data, const char *notice)
{
    *(int *)data += strstr(notice, "launch") && strstr(notice, "scratch_qr.cl fit") && strstr(notice, "-DMETHOD=1");
}

/* These rows are too long for a fast tier, and singular. */
TEST(no_kernel_gets_a_row_that_it_has_rejected)
{
    enum { N = 140 };
    static double complex ones[N * N];
    struct options options = options_from("--method isai");
    struct log before = test_log;
    struct inverse *part;
    int launches = 0;
    struct csr a;

    if (is_simulated())
        skip();
    for (int k = 0; k < N * N; k++)
        ones[k] = 1;
    a = sparse_of(N, ones);
    test_log.notice = count_launch;
    test_log.notice_data = &launches;
    test_device->profiles = true;
    assert_done(try_build(&a, &options, &(struct row_range){0, 1}, &part));
    test_device->profiles = false;
    test_log = before;
    assert_int_equal(part->base.rows.fallback, 1);
    assert_int_equal(launches, 1);
    inverse_destroy(part);
    csr_free(&a);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        device_test(supernodes_are_right_on_a_cpu),
        device_test(supernodes_are_right_in_teams),
        device_test(supernodes_are_right_in_the_tensor_kernels),
        device_test(the_tensor_kernels_take_members_together_only_where_their_patterns_agree),
        device_test(every_row_of_a_rejected_supernode_goes_on_to_scratch),
        device_test(teams_look_up_the_entries_of_long_rows),
        device_test(each_class_that_looks_entries_up_is_right),
        device_test(a_work_group_selects_from_a_long_row_as_one_work_item_does),
        device_test(no_kernel_gets_a_row_that_it_has_rejected),
    };

    return cmocka_run_group_tests(tests, device_set_up, device_tear_down);
}
