#include "sparse/properties.h"

#include "base/parallel.h"

#include <float.h>
#include <math.h>

enum { ROWS_PER_TASK = 4096, TERMS_PER_SUM = 1024 };

/* Mirror images may differ by this fraction of their size, as sums taken in two orders do. */
static const double ROUNDING = 64 * DBL_EPSILON;

struct comparison {
    const struct csr *a;
    bool conjugate;
};

double csr_frobenius(const struct csr *a)
{
    size_t count = csr_entries(a) * csr_parts(a);
    double largest = DBL_MIN, scale, sum = 0;

    for (size_t k = 0; k < count; k++)
        largest = MAX(largest, fabs(a->value[k]));
    scale = ldexp(1, -ilogb(largest));
    /* Partial sums keep the rounding error of a billion terms small. */
    for (size_t first = 0; first < count; first += TERMS_PER_SUM) {
        double partial = 0;

        for (size_t k = first; k < MIN(first + TERMS_PER_SUM, count); k++)
            partial += (scale * a->value[k]) * (scale * a->value[k]);
        sum += partial;
    }
    return sqrt(sum) / scale;
}

static double complex value_or_zero(const struct csr *a, int32_t row, int32_t column)
{
    int32_t p = csr_find(a, row, column);

    return p < 0 ? 0 : csr_value(a, p);
}

/* Returns the first row that differs from its column. */
static int64_t compare_rows(void *data, int64_t first, int64_t last)
{
    const struct comparison *comparison = data;
    const struct csr *a = comparison->a;

    for (int64_t i = first; i < last; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            double complex value = csr_value(a, p), mirror = value_or_zero(a, a->column[p], (int32_t)i);

            if (comparison->conjugate)
                mirror = conj(mirror);
            if (value != mirror && cabs(value - mirror) > cabs(ROUNDING * value))
                return i;
        }
    return -1;
}

bool csr_is_symmetric(const struct csr *a, bool conjugate)
{
    struct comparison comparison = {a, conjugate};

    return a->rows == a->cols && parallel_ranges(a->rows, ROWS_PER_TASK, compare_rows, &comparison) < 0;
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
