/* A counting sort by row. Each task owns a band of rows and looks through all the entries for its own: that needs no
 * locks and no counts for each thread, and gives every row its entries in the order in which they came. */
#include "sparse/triplets.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sparse/order.h"

#include <string.h>

enum { ENTRIES_PER_TASK = 1 << 16, MOST_BANDS = 16 };

struct assembly {
    const struct triplets *triplets;
    struct csr a;
};

clspai_status triplets_resize(struct log *log, struct triplets *triplets, int64_t capacity)
{
    clspai_status status;

    TRY(reallocate(log, &triplets->row, capacity));
    TRY(reallocate(log, &triplets->column, capacity));
    TRY(reallocate(log, &triplets->value, capacity * (triplets->is_complex ? 2 : 1)));
    triplets->capacity = capacity;
done:
    return status;
}

void triplets_move(struct triplets *triplets, int64_t from, int64_t to, int64_t count)
{
    int64_t parts = triplets->is_complex ? 2 : 1;

    if (from == to)
        return;
    memmove(triplets->row + to, triplets->row + from, count * sizeof *triplets->row);
    memmove(triplets->column + to, triplets->column + from, count * sizeof *triplets->column);
    memmove(triplets->value + to * parts, triplets->value + from * parts, count * parts * sizeof *triplets->value);
}

void triplets_free(struct triplets *triplets)
{
    free(triplets->row);
    free(triplets->column);
    free(triplets->value);
    *triplets = (struct triplets){0};
}

static inline bool in_band(int32_t i, int64_t first, int64_t last)
{
    return (uint64_t)(i - first) < (uint64_t)(last - first);
}

static inline bool is_mirrored_into(const struct triplets *triplets, int64_t k, int64_t first, int64_t last)
{
    return triplets->symmetry != SYMMETRY_GENERAL && in_band(triplets->column[k], first, last) &&
           triplets->column[k] != triplets->row[k];
}

static int64_t count_band(void *data, int64_t first, int64_t last)
{
    const struct assembly *assembly = data;
    const struct triplets triplets = *assembly->triplets;
    int32_t *length = assembly->a.start + 1;

    for (int64_t k = 0; k < triplets.count; k++) {
        if (in_band(triplets.row[k], first, last))
            length[triplets.row[k]]++;
        if (is_mirrored_into(&triplets, k, first, last))
            length[triplets.column[k]]++;
    }
    return -1;
}

static inline void append(const struct csr *a, int32_t i, int32_t j, const double *value, const double sign[2])
{
    size_t p = (size_t)a->start[i]++;

    a->column[p] = j;
    a->value[p * csr_parts(a)] = sign[0] * value[0];
    if (a->is_complex)
        a->value[2 * p + 1] = sign[1] * value[1];
}

/* Leaves start[i] at the end of row i. */
static int64_t fill_band(void *data, int64_t first, int64_t last)
{
    static const double signs[][2] = {[SYMMETRY_GENERAL] = {1, 1},
                                      [SYMMETRY_SYMMETRIC] = {1, 1},
                                      [SYMMETRY_SKEW] = {-1, -1},
                                      [SYMMETRY_HERMITIAN] = {1, -1}};
    const struct assembly *assembly = data;
    const struct triplets triplets = *assembly->triplets;
    const struct csr a = assembly->a;

    for (int64_t k = 0; k < triplets.count; k++) {
        const double *value = triplets.value + k * csr_parts(&a);

        if (in_band(triplets.row[k], first, last))
            append(&a, triplets.row[k], triplets.column[k], value, signs[SYMMETRY_GENERAL]);
        if (is_mirrored_into(&triplets, k, first, last))
            append(&a, triplets.column[k], triplets.row[k], value, signs[triplets.symmetry]);
    }
    return -1;
}

static clspai_status sort_into_rows(struct log *log, struct assembly *assembly)
{
    struct csr *a = &assembly->a;
    int bands = assembly->triplets->count < ENTRIES_PER_TASK ? 1 : MIN(parallel_threads(), MOST_BANDS);
    int64_t band = a->rows / bands + 1;
    clspai_status status;

    parallel_ranges(a->rows, band, count_band, assembly);
    TRY(csr_allocate_rows(log, a));
    parallel_ranges(a->rows, band, fill_band, assembly);
    memmove(a->start + 1, a->start, (size_t)a->rows * sizeof *a->start);
    a->start[0] = 0;
done:
    return status;
}

/* Returns the first entry whose row is lower than the one before it. */
static int64_t find_descent(void *data, int64_t first, int64_t last)
{
    const int32_t *row = data;

    for (int64_t k = MAX(first, 1); k < last; k++)
        if (row[k] < row[k - 1])
            return k;
    return -1;
}

/* Of entries that came row by row: a row starts wherever the row index steps up to or past it. */
static int64_t mark_starts(void *data, int64_t first, int64_t last)
{
    const struct assembly *assembly = data;
    const struct triplets *triplets = assembly->triplets;

    for (int64_t k = first; k < last; k++) {
        int64_t next = k + 1 < triplets->count ? triplets->row[k + 1] : triplets->rows;

        for (int64_t i = triplets->row[k]; i < next; i++)
            assembly->a.start[i + 1] = (int32_t)(k + 1);
    }
    return -1;
}

clspai_status triplets_assemble(struct log *log, struct triplets *triplets, struct csr *out)
{
    struct assembly assembly = {triplets,
                                {.rows = triplets->rows, .cols = triplets->cols, .is_complex = triplets->is_complex}};
    struct csr *a = &assembly.a;
    clspai_status status;

    TRY(triplets_resize(log, triplets, triplets->count));
    TRY(allocate(log, &a->start, (size_t)a->rows + 1));
    if (triplets->symmetry == SYMMETRY_GENERAL &&
        parallel_ranges(triplets->count, ENTRIES_PER_TASK, find_descent, triplets->row) < 0) {
        parallel_ranges(triplets->count, ENTRIES_PER_TASK, mark_starts, &assembly);
        a->column = triplets->column;
        a->value = triplets->value;
        triplets->column = NULL;
        triplets->value = NULL;
    } else {
        TRY(sort_into_rows(log, &assembly));
    }
    TRY(csr_order(log, a, 1));
    *out = *a;
    *a = (struct csr){0};
done:
    csr_free(a);
    return status;
}
