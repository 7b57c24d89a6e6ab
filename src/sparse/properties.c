#include "sparse/properties.h"

#include "base/parallel.h"
#include "base/scalar.h"

#include <stdatomic.h>

enum { ROWS_PER_TASK = 4096, MOST_SHARES = 256, LEAST_SHARE = 1 << 16 };

/* Mirror images may differ by this fraction of their size, as sums taken in two orders do. */
static const double ROUNDING = 64 * DBL_EPSILON;

/* The values in shares of a size that does not depend on the threads, and the norm of each. */
struct shares {
    const double *values;
    int64_t size;
    double norm[MOST_SHARES];
};

struct comparison {
    const struct csr *a;
    bool conjugate;
    _Atomic int64_t surplus; /* the nonzeros above the diagonal less those below */
};

static int64_t measure_share(void *data, int64_t first, int64_t last)
{
    struct shares *shares = data;

    shares->norm[first / shares->size] = norm_of_parts(shares->values + first, last - first);
    return -1;
}

double csr_frobenius(const struct csr *a)
{
    int64_t count = (int64_t)(csr_entries(a) * csr_parts(a));
    struct shares shares = {.values = a->value, .size = MAX(count / MOST_SHARES + 1, LEAST_SHARE)};

    parallel_ranges(count, shares.size, measure_share, &shares);
    return norm_of_parts(shares.norm, MOST_SHARES);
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
            double complex value = csr_value(a, p), mirror = csr_at(a, a->column[p], (int32_t)i);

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
        longest = MAX(longest, csr_row_length(a, i));
    return longest;
}

int32_t csr_zero_diagonals(const struct csr *a)
{
    int32_t zeros = 0;

    for (int32_t i = 0; i < MIN(a->rows, a->cols); i++)
        zeros += csr_at(a, i, i) == 0;
    return zeros;
}
