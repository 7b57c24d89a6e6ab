#include "reference/row.h"

#include "base/memory.h"

clspai_status row_create(struct log *log, int32_t index, int32_t capacity, struct row *out)
{
    clspai_status status;

    *out = (struct row){.index = index};
    TRY(allocate(log, &out->column, capacity));
    TRY(allocate(log, &out->value, capacity));
done:
    return status;
}

clspai_status row_extract(struct log *log, const struct csr *a, int32_t index, struct row *out)
{
    clspai_status status;

    TRY(row_create(log, index, csr_row_length(a, index), out));
    for (int32_t p = a->start[index]; p < a->start[index + 1]; p++) {
        out->column[out->length] = a->column[p];
        out->value[out->length++] = csr_value(a, (size_t)p);
    }
done:
    return status;
}

clspai_status row_reserve(struct log *log, struct row *row, int32_t capacity)
{
    clspai_status status;

    TRY(reallocate(log, &row->column, capacity));
    TRY(reallocate(log, &row->value, capacity));
done:
    return status;
}

void row_free(struct row *row)
{
    free(row->column);
    free(row->value);
    *row = (struct row){0};
}

static int compare_indices(const void *first, const void *second)
{
    return *(const int32_t *)first - *(const int32_t *)second;
}

void sort_indices(int32_t *index, int32_t count)
{
    qsort(index, (size_t)count, sizeof *index, compare_indices);
}

int32_t row_find(const struct row *row, int32_t column)
{
    const int32_t *found = bsearch(&column, row->column, (size_t)row->length, sizeof column, compare_indices);

    return found ? (int32_t)(found - row->column) : -1;
}

void row_insert(struct row *row, int32_t column)
{
    int32_t k = row->length++;

    for (; k > 0 && row->column[k - 1] > column; k--) {
        row->column[k] = row->column[k - 1];
        row->value[k] = row->value[k - 1];
    }
    row->column[k] = column;
    row->value[k] = 0;
}

clspai_status adjoint_of(struct log *log, const struct csr *a, struct csr *out)
{
    clspai_status status = csr_transpose(log, a, out);

    for (int32_t p = 0; status == CLSPAI_OK && a->is_complex && p < csr_entries(a); p++)
        csr_set_value(out, (size_t)p, conj(csr_value(out, (size_t)p)));
    return status;
}

clspai_status sum_create(struct log *log, int32_t columns, struct sum *out)
{
    clspai_status status;

    *out = (struct sum){0};
    TRY(allocate(log, &out->column, columns));
    TRY(allocate(log, &out->value, columns));
    TRY(allocate(log, &out->place, columns));
done:
    return status;
}

void sum_free(struct sum *sum)
{
    free(sum->column);
    free(sum->value);
    free(sum->place);
    *sum = (struct sum){0};
}

void sum_clear(struct sum *sum)
{
    for (int32_t k = 0; k < sum->count; k++)
        sum->place[sum->column[k]] = 0;
    sum->count = 0;
}

void sum_add_row(struct sum *sum, double complex weight, const struct csr *a, int32_t row)
{
    struct sum local = *sum; /* stays in registers, since no store can alias it */
    int32_t first = a->start[row], last = a->start[row + 1];

    if (a->is_complex)
        for (int32_t p = first; p < last; p++)
            local.value[sum_touch(&local, a->column[p])] += weight * csr_value(a, (size_t)p);
    else
        for (int32_t p = first; p < last; p++)
            local.value[sum_touch(&local, a->column[p])] += weight * a->value[p];
    *sum = local;
}

double complex sum_dot_row(const struct sum *sum, const struct csr *a, int32_t row)
{
    double complex dot = 0;

    if (csr_row_length(a, row) / LOOKUP_COST > sum->count)
        for (int32_t k = 0; k < sum->count; k++)
            dot += sum->value[k] * conj(csr_at(a, row, sum->column[k]));
    else
        for (int32_t p = a->start[row]; p < a->start[row + 1]; p++)
            if (sum_find(sum, a->column[p]) >= 0)
                dot += sum->value[sum_find(sum, a->column[p])] * conj(csr_value(a, (size_t)p));
    return dot;
}

double sum_smallest(const struct sum *sum)
{
    double smallest = INFINITY;

    for (int32_t k = 0; k < sum->count; k++)
        smallest = fmin(smallest, magnitude(sum->value[k]));
    return smallest;
}

void sum_residual(struct sum *sum, const struct row *m, const struct csr *a)
{
    sum_clear(sum);
    sum->value[sum_touch(sum, m->index)] = -1;
    for (int32_t k = 0; k < m->length; k++)
        sum_add_row(sum, m->value[k], a, m->column[k]);
}
