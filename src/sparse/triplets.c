/* A counting sort by row. Each task owns a band of rows and looks through all the entries for its own: that needs no
 * locks and no counts for each thread, and the order within a row does not depend on the bands. */
#include "sparse/triplets.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sparse/order.h"

#include <string.h>

enum { ENTRIES_PER_TASK = 1 << 16, MOST_BANDS = 16, RUN_SIZE = 1024 };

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

static inline void append(const struct csr *a, int32_t i, int32_t j, const double *value, const double sign[2])
{
    size_t p = (size_t)a->start[i]++;

    a->column[p] = j;
    a->value[p * csr_parts(a)] = sign[0] * value[0];
    if (a->is_complex)
        a->value[2 * p + 1] = sign[1] * value[1];
}

/* Takes the entries of one run, or their mirror images, that fall in the rows [first, last). They are picked out first
 * and with no branch, which entries in random order would mispredict. */
static void take_run(const struct assembly *assembly, int64_t run, bool mirrors, int64_t first, int64_t last)
{
    static const double signs[][2] = {[SYMMETRY_GENERAL] = {1, 1},
                                      [SYMMETRY_SYMMETRIC] = {1, 1},
                                      [SYMMETRY_SKEW] = {-1, -1},
                                      [SYMMETRY_HERMITIAN] = {1, -1}};
    const struct triplets *triplets = assembly->triplets;
    const struct csr a = assembly->a;
    const int32_t *row = (mirrors ? triplets->column : triplets->row) + run;
    const int32_t *column = (mirrors ? triplets->row : triplets->column) + run;
    const double *sign = signs[mirrors ? triplets->symmetry : SYMMETRY_GENERAL];
    int picked[RUN_SIZE], count = 0, size = (int)MIN(RUN_SIZE, triplets->count - run);

    for (int k = 0; k < size; k++) {
        picked[count] = k;
        count += (uint64_t)(row[k] - first) < (uint64_t)(last - first);
    }
    for (const int *k = picked; k < picked + count; k++) {
        if (mirrors && row[*k] == column[*k])
            continue;
        if (a.column)
            append(&a, row[*k], column[*k], triplets->value + (run + *k) * csr_parts(&a), sign);
        else
            a.start[row[*k] + 1]++;
    }
}

/* Counts the rows' entries while the matrix has no room for them. Then places them, which leaves start[i] at the end
 * of row i. */
static int64_t take_band(void *data, int64_t first, int64_t last)
{
    const struct assembly *assembly = data;

    for (int64_t run = 0; run < assembly->triplets->count; run += RUN_SIZE) {
        take_run(assembly, run, false, first, last);
        if (assembly->triplets->symmetry != SYMMETRY_GENERAL)
            take_run(assembly, run, true, first, last);
    }
    return -1;
}

static clspai_status sort_into_rows(struct log *log, struct assembly *assembly)
{
    struct csr *a = &assembly->a;
    int bands = assembly->triplets->count < ENTRIES_PER_TASK ? 1 : MIN(parallel_threads(), MOST_BANDS);
    int64_t band = a->rows / bands + 1;
    clspai_status status;

    parallel_ranges(a->rows, band, take_band, assembly);
    TRY(csr_allocate_rows(log, a));
    parallel_ranges(a->rows, band, take_band, assembly);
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
