/* Seeded matrices, and short ways to build their preconditioners on the device and to check them. */
#pragma once

#include "base/scalar.h"
#include "inverse/inverse.h"
#include "reference/cases.h"
#include "support/device.h"
#include "support/folder.h"

#include <stdio.h>

static const char *const method_flags[] = {"--method spai", "--method isai", "--method fsai"};
static const char *const sided_flags[] = {"--method spai", "--method spai --side right", "--method isai",
                                          "--method isai --side right"};

/* A GPU compiles quickly enough for every variant of every kernel. CLSPAI_TEST_ALL asks the same of any device. */
static inline bool is_exhaustive(void)
{
    return getenv("CLSPAI_TEST_ALL") || !(opened.info.type & CL_DEVICE_TYPE_CPU);
}

/* A GPU's local memory would leave the CPU's kernels only short rows. */
static inline void tune_for_cpu_or_skip(void)
{
    if (!(opened.info.type & CL_DEVICE_TYPE_CPU))
        skip();
    test_device->serial = true;
}

/* With no more local memory than every device has. */
static inline void tune_for_gpu(void)
{
    test_device->serial = false;
    test_device->info.local_memory = 32 << 10;
    if (is_simulated())
        test_device->group = 32;
}

/* The plain versions of kernels/common/warp.cl are too many barriers for PoCL 3, which compiles them for minutes. */
static inline void tune_for_tensor_or_skip(void)
{
    if (opened.info.type == CL_DEVICE_TYPE_CPU)
        skip();
    tune_for_gpu();
    test_device->info.local_memory = opened.info.local_memory;
    test_device->info.has_tensor = true;
}

/* All those variants take minutes to compile. With CLSPAI_TEST_PART from 0 to 11, a process takes one method and
 * scalar. */
static inline bool is_in_part(int method, int scalar)
{
    const char *part = getenv("CLSPAI_TEST_PART");

    return !part || strtol(part, NULL, 10) == 4 * method + scalar;
}

static inline double complex random_value(uint64_t *seed, bool is_complex)
{
    double real = random_unit(seed) - 0.5;

    return is_complex ? real + (random_unit(seed) - 0.5) * I : real;
}

/* Row i has length[i] entries, the diagonal among them; if Hermitian, that many up to the diagonal, or all there are.
 * The diagonal is large enough to make A definite, and small enough that every entry matters. */
static inline struct csr matrix_of_lengths(uint64_t seed, int n, const int *length, bool is_complex, bool is_hermitian)
{
    double complex *dense = calloc((size_t)n * n, sizeof *dense);
    struct csr a;

    assert_non_null(dense);
    for (int i = 0; i < n; i++) {
        int choices = is_hermitian ? i : n - 1;

        for (int k = 0, wanted = length[i] - 1; k < choices; k++) {
            int j = k + (k >= i);

            if (random_below(&seed, choices - k) >= wanted)
                continue;
            wanted--;
            dense[i * n + j] = random_value(&seed, is_complex);
            if (is_hermitian)
                dense[j * n + i] = conj(dense[i * n + j]);
        }
    }
    for (int i = 0; i < n; i++) {
        double sum = 0, squares = 0;

        for (int j = 0; j < n; j++) {
            sum += cabs(dense[i * n + j]);
            squares += pow(cabs(dense[i * n + j]), 2);
        }
        dense[i * n + i] = is_hermitian ? 0.5 + sum : (0.5 + 2.5 * sqrt(squares)) * (is_complex ? cexp(i * I) : 1);
    }
    a = sparse_of(n, dense);
    free(dense);
    return a;
}

/* The last `count` rows have `longest`, `longest` - 1, ... entries, and the others 1 to 3. */
static inline struct csr matrix_with_long_rows(int longest, int count, bool is_complex, bool is_hermitian)
{
    int n = longest + count + 3, *length = calloc((size_t)n, sizeof *length);
    struct csr a;

    assert_non_null(length);
    for (int i = 0; i < n; i++)
        length[n - 1 - i] = i < count ? MAX(longest - i, 1) : MIN(1 + i % 3, longest);
    a = matrix_of_lengths((uint64_t)longest, n, length, is_complex, is_hermitian);
    free(length);
    return a;
}

static inline struct csr mixed_matrix(int longest, bool is_complex, bool is_hermitian)
{
    return matrix_with_long_rows(longest, longest, is_complex, is_hermitian);
}

/* A real matrix with each value turned by an angle of its own. Frees `a`. */
static inline struct csr made_complex(struct csr a)
{
    struct csr turned = a;

    turned.is_complex = true;
    assert_non_null(turned.value = calloc(2 * (size_t)csr_entries(&a), sizeof *turned.value));
    for (int32_t p = 0; p < csr_entries(&a); p++)
        csr_set_value(&turned, (size_t)p, a.value[p] * cexp(p * I));
    free(a.value);
    return turned;
}

/* A band of seeded values with a dominant diagonal, in which the first `hubs` multiples of 7 are full rows and columns.
 * The pattern is symmetric. */
static inline struct csr bordered_matrix(int32_t n, int hubs, bool is_hermitian)
{
    uint64_t seed = 7;
    struct csr a;
    int32_t p = 0;

    assert_done(csr_create(&test_log, n, n, (3 + 2 * hubs) * n, false, &a));
    for (int32_t i = 0; i < n; i++) {
        bool is_hub = i % 7 == 0 && i / 7 < hubs;

        for (int32_t j = 0; j < n; j++) {
            if (!is_hub && abs(i - j) > 1 && (j % 7 != 0 || j / 7 >= hubs))
                continue;
            a.column[p] = j;
            a.value[p] = i == j ? (is_hub ? sqrt(n) : 2 + hubs) : random_unit(&seed) - 0.5;
            if (is_hermitian && j < i)
                a.value[p] = a.value[csr_find(&a, j, i)];
            p++;
        }
        a.start[i + 1] = p;
    }
    return a;
}

static inline struct options options_of_method(enum method method, clspai_scalar scalar, const char *more)
{
    char flags[SETTINGS_SIZE];

    snprintf(flags, sizeof flags, "%s --precision %s %s", method_flags[method],
             scalar_is_single(scalar) ? "single" : "double", more);
    return options_from(flags);
}

static inline struct options scratch_only(struct options options)
{
    options.kernel = KERNEL_SCRATCH;
    return options;
}

static inline struct device_csr uploaded(const struct csr *a, const struct options *options)
{
    struct device_csr copy;

    assert_done(
        device_csr_upload(test_device, a, scalar_of(a->is_complex, options->precision == PRECISION_SINGLE), &copy));
    return copy;
}

static inline struct csr downloaded(const struct device_csr *a)
{
    struct csr copy;

    assert_done(device_csr_download(a, &copy));
    return copy;
}

static inline clspai_status try_build(const struct csr *a, const struct options *options, const struct row_range *range,
                                      struct inverse **out)
{
    struct device_csr copy = {0};
    clspai_status status;

    TRY(device_csr_upload(test_device, a, scalar_of(a->is_complex, options->precision == PRECISION_SINGLE), &copy));
    TRY(inverse_build(&(struct subject){&copy, a, .range = range}, options, out));
done:
    device_csr_free(&copy);
    return status;
}

static inline void assert_refused(const struct csr *a, struct options options, clspai_status status, const char *words)
{
    struct inverse *preconditioner = NULL;

    assert_fails(&test_log, try_build(a, &options, NULL, &preconditioner), status, words);
    assert_null(preconditioner);
}

/* Fails the test unless the reference accepts every row. */
static inline void verify(const struct csr *a, const struct options *options, struct inverse *preconditioner)
{
    struct csr m = downloaded(&preconditioner->m), unfiltered = {0};
    struct reference_subject subject = {&m, .is_negative = preconditioner->is_negative};
    struct reference_result result;
    char settings[SETTINGS_SIZE];

    assert_done(inverse_unfiltered(preconditioner, &unfiltered));
    subject.unfiltered = unfiltered.start ? &unfiltered : NULL;
    assert_done(reference_check(&test_log, a, &subject, options, 0, &result));
    options_format(options, settings);
    if (!result.passed)
        fail_msg("%s, on %d %s rows with the %s tuning: %s", settings, a->rows, a->is_complex ? "complex" : "real",
                 test_device->serial ? "cpu" : "gpu", result.reason);
    csr_free(&unfiltered);
    csr_free(&m);
}

/* Builds M and verifies it. `m` may be NULL. */
static inline struct row_counts build_verified(const struct csr *a, struct options options, struct csr *m)
{
    struct inverse *preconditioner;
    struct row_counts counts;

    assert_done(try_build(a, &options, NULL, &preconditioner));
    verify(a, &options, preconditioner);
    counts = preconditioner->base.rows;
    assert_int_equal(counts.by_tier[TIER_ITEM] + counts.by_tier[TIER_TEAM] + counts.by_tier[TIER_SCRATCH], a->rows);
    if (m)
        *m = downloaded(&preconditioner->m);
    inverse_destroy(preconditioner);
    return counts;
}

/* M, unverified. */
static inline struct csr m_of(const struct csr *a, struct options options)
{
    struct inverse *preconditioner;
    struct csr m;

    assert_done(try_build(a, &options, NULL, &preconditioner));
    m = downloaded(&preconditioner->m);
    inverse_destroy(preconditioner);
    return m;
}

/* Frees both. They have one pattern, and values that differ by at most `tolerance` times the largest of their row. */
static inline void assert_close_and_free(struct csr a, struct csr b, double tolerance)
{
    assert_int_equal(a.rows, b.rows);
    assert_memory_equal(a.start, b.start, ((size_t)a.rows + 1) * sizeof *a.start);
    assert_memory_equal(a.column, b.column, (size_t)csr_entries(&a) * sizeof *a.column);
    for (int32_t i = 0; i < a.rows; i++) {
        double largest = 0;

        for (int32_t p = a.start[i]; p < a.start[i + 1]; p++)
            largest = fmax(largest, csr_magnitude(&b, (size_t)p));
        for (int32_t p = a.start[i]; p < a.start[i + 1]; p++)
            assert_near(cabs(csr_value(&a, (size_t)p) - csr_value(&b, (size_t)p)), 0, tolerance * largest);
    }
    csr_free(&a);
    csr_free(&b);
}
