#include "reference/hermitian.h"

#include "base/memory.h"

/* The images lie all over A, so each is asked for this many entries ahead. */
enum { AHEAD = 16 };

bool row_is_held(const struct csr *a, int32_t i)
{
    for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
        if (a->column[p] != i && csr_value(a, (size_t)p) != 0)
            return false;
    return true;
}

/* Of entry p, in row i. The rows come in turn, so the search for images goes on where it left row j: passed[j]. */
static double complex averaged(const struct csr *a, int32_t i, int32_t p, double nearly, int32_t *passed)
{
    int32_t j = a->column[p], q = a->start[j] + passed[j];
    int32_t later = a->column[p + MIN(AHEAD, csr_entries(a) - 1 - p)], later_image = a->start[later] + passed[later];

    __builtin_prefetch(a->column + later_image);
    __builtin_prefetch(a->value + csr_parts(a) * later_image);
    while (q < a->start[j + 1] && a->column[q] < i)
        q++;
    bool has_image = q < a->start[j + 1] && a->column[q] == i;
    double complex entry = csr_value(a, (size_t)p), image = has_image ? conj(csr_value(a, (size_t)q)) : 0;

    passed[j] = q + has_image - a->start[j];
    if (entry == image ||
        cabs(entry - image) > nearly * fmax(cabs(entry), sqrt(cabs(csr_at(a, i, i))) * sqrt(cabs(csr_at(a, j, j)))))
        return entry;
    return has_image ? entry / 2 + image / 2 : 0;
}

clspai_status hermitian_part(struct log *log, const struct csr *a, double sign, double nearly, struct csr *out)
{
    struct csr part = {.rows = a->rows, .cols = a->cols, .is_complex = a->is_complex};
    bool *is_held = NULL;
    int32_t *passed = NULL;
    clspai_status status;

    TRY(allocate(log, &is_held, a->rows));
    TRY(allocate(log, &passed, a->rows));
    TRY(allocate(log, &part.start, (size_t)a->rows + 1));
    for (int32_t i = 0; i < a->rows; i++) {
        is_held[i] = row_is_held(a, i);
        part.start[i + 1] = csr_row_length(a, i) + (csr_find(a, i, i) < 0);
    }
    TRY(csr_allocate_rows(log, &part));
    for (int32_t i = 0; i < a->rows; i++) {
        bool lacks_diagonal = csr_row_length(&part, i) > csr_row_length(a, i);

        for (int32_t p = a->start[i], q = part.start[i]; q < part.start[i + 1]; q++) {
            bool is_stored = !lacks_diagonal || (p < a->start[i + 1] && a->column[p] < i);
            int32_t j = is_stored ? a->column[p++] : i;
            double size = is_held[i] && j == i ? cabs(csr_at(a, i, i)) : 0;

            lacks_diagonal &= j != i;
            part.column[q] = j;
            if (is_held[i] && j == i)
                csr_set_value(&part, (size_t)q, sign * (size > 0 ? size : 1));
            else if (is_stored && !is_held[i] && !is_held[j])
                csr_set_value(&part, (size_t)q, averaged(a, i, p - 1, nearly, passed));
        }
    }
    *out = part;
    part = (struct csr){0};
done:
    csr_free(&part);
    free(is_held);
    free(passed);
    return status;
}
