#include "sparse/order.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <math.h>

enum { ROWS_PER_TASK = 4096 };

struct entry {
    int32_t column;
    double real, imaginary;
};

static inline struct entry entry_at(const struct csr *a, int64_t p)
{
    return (struct entry){a->column[p], a->value[p * csr_parts(a)], a->is_complex ? a->value[2 * p + 1] : 0};
}

static inline void put_entry(struct csr *a, int64_t p, struct entry entry)
{
    a->column[p] = entry.column;
    a->value[p * csr_parts(a)] = entry.real;
    if (a->is_complex)
        a->value[2 * p + 1] = entry.imaginary;
}

/* Duplicates are ordered by magnitude, so the mirror images in a skew or Hermitian matrix sum alike. */
static inline bool precedes(struct entry x, struct entry y)
{
    if (x.column != y.column)
        return x.column < y.column;
    if (fabs(x.real) != fabs(y.real))
        return fabs(x.real) < fabs(y.real);
    return fabs(x.imaginary) < fabs(y.imaginary);
}

static bool ascends(const struct csr *a, int64_t i)
{
    for (int64_t p = (int64_t)a->start[i] + 1; p < a->start[i + 1]; p++)
        if (a->column[p - 1] >= a->column[p])
            return false;
    return true;
}

/* Shellsort: it needs no memory, and on a short row it is an insertion sort. */
static void sort_row(struct csr *a, int64_t i)
{
    int64_t first = a->start[i], last = a->start[i + 1], gap = 1;

    while (gap * 16 < last - first)
        gap = gap * 9 / 4 + 2;
    for (; gap > 0; gap = gap * 4 / 9)
        for (int64_t p = first + gap; p < last; p++) {
            struct entry entry = entry_at(a, p);
            int64_t q = p;

            for (; q - gap >= first && precedes(entry, entry_at(a, q - gap)); q -= gap)
                put_entry(a, q, entry_at(a, q - gap));
            put_entry(a, q, entry);
        }
}

/* Returns the first row with a duplicate. */
static int64_t sort_rows(void *data, int64_t first, int64_t last)
{
    struct csr *a = data;
    int64_t repeating = -1;

    for (int64_t i = first; i < last; i++)
        if (!ascends(a, i)) {
            sort_row(a, i);
            if (repeating < 0 && !ascends(a, i))
                repeating = i;
        }
    return repeating;
}

static clspai_status sum_duplicates(struct log *log, struct csr *a, int32_t first_row, int base)
{
    int32_t p = a->start[first_row], kept = p;
    clspai_status status;

    for (int32_t i = first_row; i < a->rows; i++) {
        while (p < a->start[i + 1]) {
            struct entry sum = entry_at(a, p++);

            for (; p < a->start[i + 1] && a->column[p] == sum.column; p++) {
                sum.real += entry_at(a, p).real;
                sum.imaginary += entry_at(a, p).imaginary;
            }
            if (!isfinite(sum.real) || !isfinite(sum.imaginary))
                FAIL(log, CLSPAI_ERROR_INPUT, "the duplicates of entry (%d, %d) sum to infinity", i + base,
                     sum.column + base);
            put_entry(a, kept++, sum);
        }
        a->start[i + 1] = kept;
    }
    TRY(reallocate(log, &a->column, kept));
    TRY(reallocate(log, &a->value, kept * csr_parts(a)));
done:
    return status;
}

clspai_status csr_order(struct log *log, struct csr *a, int base)
{
    int64_t repeating = parallel_ranges(a->rows, ROWS_PER_TASK, sort_rows, a);

    return repeating < 0 ? CLSPAI_OK : sum_duplicates(log, a, (int32_t)repeating, base);
}
