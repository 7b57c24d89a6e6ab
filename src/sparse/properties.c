#include "sparse/properties.h"

#include "base/parallel.h"

#include <stdatomic.h>

enum { ROWS_PER_TASK = 4096, MOST_SHARES = 256, LEAST_SHARE = 1 << 16 };

/* Mirror images may differ by this fraction of their size, as sums taken in two orders do. */
static const double ROUNDING = 64 * DBL_EPSILON;

/* The norm of share k of the values is sqrt(sum[k]) 2^exponent[k]. */
struct squares {
    const double *values;
    int64_t share;
    double sum[MOST_SHARES];
    int exponent[MOST_SHARES];
};

struct comparison {
    const struct csr *a;
    bool conjugate;
    _Atomic int64_t surplus; /* the nonzeros above the diagonal less those below */
};

static int64_t sum_squares(void *data, int64_t first, int64_t last)
{
    struct squares *squares = data;
    double largest = DBL_MIN, scale, sum = 0;

    for (int64_t k = first; k < last; k++)
        largest = MAX(largest, fabs(squares->values[k]));
    scale = ldexp(1, -ilogb(largest));
    for (int64_t k = first; k < last; k++)
        sum += (scale * squares->values[k]) * (scale * squares->values[k]);
    squares->sum[first / squares->share] = sum;
    squares->exponent[first / squares->share] = ilogb(largest);
    return -1;
}

double csr_frobenius(const struct csr *a)
{
    int64_t count = (int64_t)(csr_entries(a) * csr_parts(a));
    struct squares squares = {.values = a->value, .share = MAX(count / MOST_SHARES + 1, LEAST_SHARE)};
    int exponent = DBL_MIN_EXP - 1;
    double sum = 0;

    parallel_ranges(count, squares.share, sum_squares, &squares);
    for (int k = 0; k * squares.share < count; k++)
        exponent = MAX(exponent, squares.exponent[k]);
    for (int k = 0; k * squares.share < count; k++)
        sum += ldexp(squares.sum[k], 2 * (squares.exponent[k] - exponent));
    return ldexp(sqrt(sum), exponent);
}

static inline double complex value_or_zero(const struct csr *a, int32_t row, int32_t column)
{
    int32_t p = csr_find(a, row, column);

    return p < 0 ? 0 : csr_value(a, p);
}

/* Returns the first row with an entry, up to the diagonal, that differs from its mirror image. */
static int64_t compare_rows(void *data, int64_t first, int64_t last)
{
    struct comparison *comparison = data;
    const struct csr *a = comparison->a;
    int64_t surplus = 0;

    for (int64_t i = first; i < last; i++) {
        int32_t p = a->start[i];

        for (; p < a->start[i + 1] && a->column[p] <= i; p++) {
            double complex value = csr_value(a, p), mirror = value_or_zero(a, a->column[p], (int32_t)i);

            if (comparison->conjugate)
                mirror = conj(mirror);
            if (value != mirror && cabs(value - mirror) > cabs(ROUNDING * value))
                return i;
            surplus -= a->column[p] < i && value != 0;
        }
        for (; p < a->start[i + 1]; p++)
            surplus += csr_value(a, p) != 0;
    }
    comparison->surplus += surplus;
    return -1;
}

bool csr_is_symmetric(const struct csr *a, bool conjugate)
{
    struct comparison comparison = {a, conjugate, 0};

    return a->rows == a->cols && parallel_ranges(a->rows, ROWS_PER_TASK, compare_rows, &comparison) < 0 &&
           comparison.surplus == 0;
}

int32_t csr_longest_row(const struct csr *a)
{
    int32_t longest = 0;

    for (int32_t i = 0; i < a->rows; i++)
        longest = MAX(longest, a->start[i + 1] - a->start[i]);
    return longest;
}

int32_t csr_zero_diagonals(const struct csr *a)
{
    int32_t zeros = 0;

    for (int32_t i = 0; i < MIN(a->rows, a->cols); i++)
        zeros += value_or_zero(a, i, i) == 0;
    return zeros;
}
