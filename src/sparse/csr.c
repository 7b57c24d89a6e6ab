#include "sparse/csr.h"

#include "base/memory.h"

#include <string.h>

clspai_status csr_create(struct log *log, int32_t rows, int32_t cols, int32_t entries, bool is_complex, struct csr *out)
{
    struct csr a = {.rows = rows, .cols = cols, .is_complex = is_complex};
    clspai_status status;

    TRY(allocate(log, &a.start, (size_t)rows + 1));
    TRY(allocate(log, &a.column, entries));
    TRY(allocate(log, &a.value, (size_t)entries * (is_complex ? 2 : 1)));
    *out = a;
    a = (struct csr){0};
done:
    csr_free(&a);
    return status;
}

clspai_status csr_allocate_rows(struct log *log, struct csr *a)
{
    int64_t entries = 0;
    clspai_status status;

    for (int32_t i = 0; i < a->rows; i++) {
        if ((entries += a->start[i + 1]) > INT32_MAX)
            FAIL(log, CLSPAI_ERROR_INPUT, "the matrix has more than the limit of %d entries", INT32_MAX);
        a->start[i + 1] = (int32_t)entries;
    }
    TRY(allocate(log, &a->column, entries));
    TRY(allocate(log, &a->value, (size_t)entries * csr_parts(a)));
done:
    return status;
}

void csr_free(struct csr *a)
{
    free(a->start);
    free(a->column);
    free(a->value);
    *a = (struct csr){0};
}

clspai_status csr_copy(struct log *log, const struct csr *a, struct csr *out)
{
    size_t entries = (size_t)csr_entries(a);
    clspai_status status;

    TRY(csr_create(log, a->rows, a->cols, csr_entries(a), a->is_complex, out));
    memcpy(out->start, a->start, ((size_t)a->rows + 1) * sizeof *a->start);
    memcpy(out->column, a->column, entries * sizeof *a->column);
    memcpy(out->value, a->value, entries * csr_parts(a) * sizeof *a->value);
done:
    return status;
}

clspai_status csr_transpose(struct log *log, const struct csr *a, struct csr *out)
{
    clspai_status status;

    TRY(csr_create(log, a->cols, a->rows, csr_entries(a), a->is_complex, out));
    /* start[j] is first the end of row j, and moves to its beginning as the row fills from the back. */
    for (int32_t p = 0; p < csr_entries(a); p++)
        out->start[a->column[p]]++;
    for (int32_t j = 0; j < a->cols; j++)
        out->start[j + 1] += out->start[j];
    for (int32_t i = a->rows - 1; i >= 0; i--)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            int32_t q = --out->start[a->column[p]];

            out->column[q] = i;
            csr_set_value(out, (size_t)q, csr_value(a, (size_t)p));
        }
done:
    return status;
}

int32_t csr_find(const struct csr *a, int32_t row, int32_t column)
{
    int32_t low = a->start[row], length = a->start[row + 1] - low;

    /* The steps depend on the length alone, which leaves no branch to mispredict. */
    for (; length > 1; length -= length / 2)
        low += a->column[low + length / 2] <= column ? length / 2 : 0;
    return length == 1 && a->column[low] == column ? low : -1;
}

clspai_status csr_fill_in(struct log *log, const struct csr *a, struct csr *out)
{
    clspai_status status;

    if ((int64_t)a->rows * a->cols > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "a dense matrix of %d x %d has more than 2147483647 entries", a->rows,
             a->cols);
    TRY(csr_create(log, a->rows, a->cols, a->rows * a->cols, a->is_complex, out));
    for (int32_t i = 0; i < a->rows; i++) {
        out->start[i + 1] = (i + 1) * a->cols;
        for (int32_t j = 0; j < a->cols; j++)
            out->column[out->start[i] + j] = j;
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            csr_set_value(out, (size_t)out->start[i] + (size_t)a->column[p], csr_value(a, (size_t)p));
    }
done:
    return status;
}
