/* Small matrices, and short ways to build and check their references. */
#pragma once

#include "reference/reference.h"
#include "reference/row.h"
#include "support/log.h"
#include "support/reference_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Resolved options from flags. Only those that define M count: not --kernel or --memory. */
static inline struct options options_from(const char *flags)
{
    struct options options = {0};

    assert_done(options_inherit(&test_log, &options, flags));
    assert_done(options_resolve(&test_log, &options));
    return options;
}

/* The entries of a dense matrix that are not zero. */
static inline struct csr sparse_of(int32_t n, const double complex *dense)
{
    struct csr a;
    bool is_complex = false;
    int32_t entries = 0;

    for (int32_t k = 0; k < n * n; k++)
        is_complex |= cimag(dense[k]) != 0;
    assert_done(csr_create(&test_log, n, n, n * n, is_complex, &a));
    for (int32_t k = 0; k < n * n; k++) {
        if (dense[k] != 0) {
            a.column[entries] = k % n;
            csr_set_value(&a, (size_t)entries++, dense[k]);
        }
        a.start[k / n + 1] = entries;
    }
    return a;
}

#define SPARSE(n, ...) sparse_of(n, (const double complex[]){__VA_ARGS__})

enum { RANDOM_SIZE = 48 };

/* Diagonally dominant, with rows of uneven length. */
static inline struct csr random_matrix(uint64_t seed, bool is_complex, bool is_hermitian)
{
    enum { N = RANDOM_SIZE };
    double complex dense[N][N] = {{0}};

    for (int i = 0; i < N; i++)
        for (int count = 1 + random_below(&seed, 5); count > 0; count--) {
            int j = random_below(&seed, N);

            dense[i][j] = random_unit(&seed) - 0.5;
            if (is_complex)
                dense[i][j] += (random_unit(&seed) - 0.5) * I;
            if (is_hermitian)
                dense[j][i] = conj(dense[i][j]);
        }
    for (int i = 0; i < N; i++) {
        dense[i][i] = 0.05;
        for (int j = 0; j < N; j++)
            dense[i][i] += j == i ? 0 : cabs(dense[i][j]);
    }
    return sparse_of(N, &dense[0][0]);
}

/* Ones in the row and the column of `hub`, and a dominant diagonal. */
static inline struct csr arrow_matrix(int32_t n, int32_t hub)
{
    struct csr a;
    int32_t p = 0;

    assert_done(csr_create(&test_log, n, n, 3 * n - 2, false, &a));
    for (int32_t i = 0; i < n; i++) {
        for (int32_t j = i == hub ? 0 : MIN(i, hub); j <= (i == hub ? n - 1 : MAX(i, hub));) {
            a.column[p] = j;
            a.value[p++] = i != j ? 1 : (i == hub ? n : 2 + i % 3);
            j += i == hub ? 1 : abs(i - hub);
        }
        a.start[i + 1] = p;
    }
    return a;
}

static inline void scale_values(struct csr *a, double factor)
{
    for (int32_t p = 0; p < csr_entries(a); p++)
        csr_set_value(a, (size_t)p, factor * csr_value(a, (size_t)p));
}

static inline struct csr built(const struct csr *a, const char *flags)
{
    struct options options = options_from(flags);
    struct csr m;

    assert_done(reference_build(&test_log, a, &options, &m));
    return m;
}

static inline struct reference_result checked_with(const struct csr *a, const struct csr *m,
                                                   const struct csr *unfiltered, const char *flags, int64_t rows)
{
    struct options options = options_from(flags);
    struct reference_subject subject = {m, unfiltered, .is_negative = reference_is_negative(a)};
    struct reference_result result;

    assert_done(reference_check(&test_log, a, &subject, &options, rows, &result));
    return result;
}

static inline struct reference_result checked(const struct csr *a, const struct csr *m, const char *flags)
{
    return checked_with(a, m, NULL, flags, 0);
}

static inline double residual_of(const struct csr *a, const struct csr *m, const char *flags)
{
    struct options options = options_from(flags);
    double residual;

    assert_done(reference_residual(&test_log, a, m, &options, &residual));
    return residual;
}

/* Multiplies the largest entry of a row by `factor`. */
static inline void spoil(struct csr *m, int32_t row, double factor)
{
    size_t largest = (size_t)m->start[row];

    for (size_t p = largest; p < (size_t)m->start[row + 1]; p++)
        largest = cabs(csr_value(m, p)) > cabs(csr_value(m, largest)) ? p : largest;
    csr_set_value(m, largest, factor * csr_value(m, largest));
}

static inline void expect_verdict(struct reference_result result, const char *words, const char *file, int line)
{
    if (words ? !result.passed && result.worst > 1 && strstr(result.reason, words) : result.passed)
        return;
    print_error("the check said \"%s\"; expected \"%s\"\n", result.reason, words ? words : "");
    _fail(file, line);
}

#define assert_passes(result) expect_verdict(result, NULL, __FILE__, __LINE__)
#define assert_rejects(result, words) expect_verdict(result, words, __FILE__, __LINE__)
