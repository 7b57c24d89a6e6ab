#include "sparse/compact.h"

#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

static int compare_indices(const void *left, const void *right)
{
    int64_t x = *(const int64_t *)left, y = *(const int64_t *)right;

    return (x > y) - (x < y);
}

/* The new number of an index, or -1. Those in the range, which are nearly all, need no search. */
static int32_t place_of(const struct compact *compact, int64_t index)
{
    int64_t offset = compact->first < compact->last ? index - compact->global[compact->first] : -1;
    const int64_t *found;

    if (offset >= 0 && offset < compact->last - compact->first)
        return compact->first + (int32_t)offset;
    found = bsearch(&index, compact->global, (size_t)compact->a.rows, sizeof index, compare_indices);
    return found ? (int32_t)(found - compact->global) : -1;
}

/* The indices outside the range [first, last) of a matrix of that order. */
struct halo {
    int64_t order, first, last;
    int64_t *index, count, capacity;
};

static clspai_status add_to_halo(struct log *log, const char *name, clspai_index type, const void *array,
                                 int64_t length, struct halo *halo)
{
    clspai_status status = CLSPAI_OK;

    for (int64_t k = 0; k < length; k++) {
        int64_t index = index_at(type, array, k);

        if (index >= halo->first && index < halo->last)
            continue;
        if (index < 0 || index >= halo->order)
            FAIL(log, CLSPAI_ERROR_INPUT, "%s[%" PRId64 "] is %" PRId64 ", out of range for a matrix of order %" PRId64,
                 name, k, index, halo->order);
        if (halo->count == halo->capacity)
            TRY(reallocate(log, &halo->index, halo->capacity = 2 * halo->capacity + 1024));
        halo->index[halo->count++] = index;
    }
done:
    return status;
}

/* Makes `global`, the range and the size of a. */
static clspai_status renumber(struct log *log, int64_t first, int64_t last, const struct loose_rows *rows,
                              struct compact *compact)
{
    clspai_index type = rows->format.index;
    struct halo halo = {.order = compact->order, .first = first, .last = last};
    int64_t distinct = 0, below = 0, size;
    clspai_status status;

    TRY(add_to_halo(log, "row_indices", type, rows->indices, rows->count, &halo));
    TRY(add_to_halo(log, "columns", type, rows->columns, index_at(type, rows->starts, rows->count), &halo));
    if (halo.count > 0)
        qsort(halo.index, (size_t)halo.count, sizeof *halo.index, compare_indices);
    for (int64_t k = 0; k < halo.count; k++)
        if (distinct == 0 || halo.index[k] != halo.index[distinct - 1]) {
            below += halo.index[k] < first;
            halo.index[distinct++] = halo.index[k];
        }
    if ((size = distinct + (last - first)) > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_INPUT, "the piece has entries in more than the limit of %d columns", INT32_MAX);
    TRY(allocate(log, &compact->global, size));
    compact->a.rows = compact->a.cols = (int32_t)size;
    compact->first = (int32_t)below;
    compact->last = (int32_t)(below + (last - first));
    for (int64_t k = 0; k < distinct; k++)
        compact->global[k < below ? k : k + (last - first)] = halo.index[k];
    for (int32_t i = compact->first; i < compact->last; i++)
        compact->global[i] = first + (i - compact->first);
done:
    free(halo.index);
    return status;
}

/* The rows in the caller's order, with the new columns. */
static clspai_status import_rows(struct log *log, const struct loose_rows *rows, const struct compact *compact,
                                 struct csr *out)
{
    clspai_index type = rows->format.index;
    int64_t entries = index_at(type, rows->starts, rows->count);
    int32_t *starts = NULL, *columns = NULL;
    clspai_status status;

    TRY(allocate(log, &starts, rows->count + 1));
    TRY(allocate(log, &columns, entries));
    for (int64_t k = 0; k <= rows->count; k++)
        starts[k] = (int32_t)index_at(type, rows->starts, k);
    for (int64_t p = 0; p < entries; p++)
        columns[p] = place_of(compact, index_at(type, rows->columns, p));
    TRY(csr_import(log, rows->count, compact->a.cols, (struct array_format){CLSPAI_INT32, 0, rows->format.scalar},
                   starts, columns, rows->values, out));
done:
    free(starts);
    free(columns);
    return status;
}

static clspai_status place_rows(struct log *log, const struct loose_rows *rows, const struct csr *imported,
                                struct compact *compact)
{
    struct csr *a = &compact->a;
    size_t parts = csr_parts(imported);
    clspai_status status;

    a->is_complex = imported->is_complex;
    TRY(allocate(log, &a->start, (size_t)a->rows + 1));
    TRY(allocate(log, &compact->is_held, a->rows));
    for (int32_t k = 0; k < imported->rows; k++) {
        int32_t i = place_of(compact, index_at(rows->format.index, rows->indices, k));

        if (compact->is_held[i])
            FAIL(log, CLSPAI_ERROR_INPUT, "row_indices[%d] repeats the index %" PRId64, k, compact->global[i]);
        compact->is_held[i] = true;
        a->start[i + 1] = csr_row_length(imported, k);
    }
    TRY(csr_allocate_rows(log, a));
    for (int32_t k = 0; k < imported->rows; k++) {
        int32_t from = imported->start[k],
                to = a->start[place_of(compact, index_at(rows->format.index, rows->indices, k))];
        size_t length = (size_t)csr_row_length(imported, k);

        memcpy(a->column + to, imported->column + from, length * sizeof *a->column);
        memcpy(a->value + to * parts, imported->value + from * parts, length * parts * sizeof *a->value);
    }
done:
    return status;
}

static clspai_status refuse_missing_row(struct log *log, int64_t index)
{
    return failure(log, CLSPAI_ERROR_INPUT, "the piece lacks the row of index %" PRId64 ", which its range needs",
                   index);
}

clspai_status compact_create(struct log *log, int64_t order, int64_t first, int64_t last, const struct loose_rows *rows,
                             struct compact *out)
{
    struct compact compact = {.order = order};
    struct csr imported = {0};
    clspai_status status;

    if (rows->count > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_INPUT, "%" PRId64 " rows are more than the limit of %d", rows->count, INT32_MAX);
    if (rows->count < last - first)
        FAIL(log, CLSPAI_ERROR_INPUT, "the piece has %lld %s, but its range alone has %" PRId64,
             COUNTED(rows->count, "row", "rows"), last - first);
    TRY(csr_check_starts(log, rows->count, rows->format, rows->starts));
    if (!rows->columns && index_at(rows->format.index, rows->starts, rows->count) > 0)
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "columns is NULL, but row_starts counts entries");
    TRY(renumber(log, first, last, rows, &compact));
    TRY(import_rows(log, rows, &compact, &imported));
    TRY(place_rows(log, rows, &imported, &compact));
    for (int32_t i = compact.first; i < compact.last; i++)
        if (!compact.is_held[i])
            TRY(refuse_missing_row(log, compact.global[i]));
    *out = compact;
    compact = (struct compact){0};
done:
    compact_free(&compact);
    csr_free(&imported);
    return status;
}

void compact_free(struct compact *compact)
{
    csr_free(&compact->a);
    free(compact->is_held);
    free(compact->global);
    *compact = (struct compact){0};
}

/* Breadth first: queue[head, end) is one level. */
clspai_status compact_require_levels(struct log *log, const struct compact *compact, int levels, bool lower)
{
    const struct csr *a = &compact->a;
    int32_t *queue = NULL, head = 0, tail = 0;
    bool *is_seen = NULL;
    clspai_status status;

    TRY(allocate(log, &queue, a->rows));
    TRY(allocate(log, &is_seen, a->rows));
    for (int32_t i = compact->first; i < compact->last; i++)
        is_seen[queue[tail++] = i] = true;
    for (int level = 1; level <= levels; level++)
        for (int32_t end = tail; head < end; head++)
            for (int32_t p = a->start[queue[head]]; p < a->start[queue[head] + 1]; p++) {
                int32_t j = a->column[p];

                if (is_seen[j] || (lower && level == levels && j >= compact->last))
                    continue;
                if (!compact->is_held[j])
                    TRY(refuse_missing_row(log, compact->global[j]));
                is_seen[queue[tail++] = j] = true;
            }
done:
    free(queue);
    free(is_seen);
    return status;
}

clspai_status compact_pattern(struct log *log, const struct compact *compact, const struct csr *pattern, bool lower,
                              struct csr *out)
{
    int32_t size = compact->a.rows, entries = 0;
    struct csr kept = {0};
    clspai_status status;

    if (pattern->rows != compact->order || pattern->cols != compact->order)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "the pattern is not of the matrix's order, %" PRId64, compact->order);
    for (int32_t i = compact->first; i < compact->last; i++)
        entries += pattern->start[compact->global[i] + 1] - pattern->start[compact->global[i]];
    TRY(csr_create(log, size, size, entries, false, &kept));
    entries = 0;
    for (int32_t i = 0; i < size; i++) {
        int64_t row = compact->global[i];

        for (int32_t p = pattern->start[row]; i >= compact->first && i < compact->last && p < pattern->start[row + 1];
             p++) {
            int32_t j = place_of(compact, pattern->column[p]);

            if (lower && pattern->column[p] > row)
                break;
            if (j < 0 || !compact->is_held[j])
                TRY(refuse_missing_row(log, pattern->column[p]));
            kept.column[entries++] = j;
        }
        kept.start[i + 1] = entries;
    }
    *out = kept;
    kept = (struct csr){0};
done:
    csr_free(&kept);
    return status;
}

clspai_status compact_export(struct log *log, const struct compact *compact, struct array_format format, void *starts,
                             void *columns, void *values)
{
    const struct csr *a = &compact->a;
    int32_t begin = a->start[compact->first];
    struct csr range = {.rows = compact->last - compact->first,
                        .cols = a->cols,
                        .is_complex = a->is_complex,
                        .value = a->value + begin * csr_parts(a)};
    clspai_status status;

    if (columns && format.index == CLSPAI_INT32 && compact->order - 1 > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_ARGUMENT, "a matrix of order %" PRId64 " needs 64-bit indices", compact->order);
    TRY(allocate(log, &range.start, (size_t)range.rows + 1));
    for (int32_t i = 0; i <= range.rows; i++)
        range.start[i] = a->start[compact->first + i] - begin;
    TRY(csr_export(log, &range, format, starts, NULL, values));
    for (int32_t p = 0; columns && p < csr_entries(&range); p++)
        if (format.index == CLSPAI_INT64)
            ((int64_t *)columns)[p] = compact->global[a->column[begin + p]];
        else
            ((int32_t *)columns)[p] = (int32_t)compact->global[a->column[begin + p]];
done:
    free(range.start);
    return status;
}
