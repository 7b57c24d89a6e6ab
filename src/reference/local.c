#include "reference/local.h"

#include "base/memory.h"

/* Room for the columns, which `append` then fills one after the other. */
static clspai_status local_create(struct log *log, int32_t unknowns, int64_t entries, struct local *out)
{
    clspai_status status;

    *out = (struct local){0};
    TRY(allocate(log, &out->start, (size_t)unknowns + 1));
    TRY(allocate(log, &out->scale, unknowns));
    TRY(allocate(log, &out->equation, entries));
    TRY(allocate(log, &out->value, entries));
done:
    return status;
}

void local_free(struct local *local)
{
    free(local->start);
    free(local->equation);
    free(local->value);
    free(local->scale);
    *local = (struct local){0};
}

static void open_column(struct local *local, double scale)
{
    local->scale[local->unknowns++] = scale;
    local->start[local->unknowns] = local->start[local->unknowns - 1];
}

static void append(struct local *local, int32_t equation, double complex value)
{
    if (value == 0)
        return;
    local->equation[local->start[local->unknowns]] = equation;
    local->value[local->start[local->unknowns]++] = value;
}

/* The entries of a long row that no other row meets become one equation, by an orthogonal transformation. */
static void append_long_row(struct worker *worker, const struct problem *problem, int32_t row, struct local *local)
{
    const struct sum *equations = &worker->first;
    int32_t *entry = worker->second.column, count;
    double rest;

    sum_clear(&worker->second);
    rest = long_rows_split(&problem->long_rows, row, equations, entry, &count);
    for (int32_t k = 0; k < count; k++)
        append(local, sum_find(equations, problem->x->column[entry[k]]), csr_value(problem->x, (size_t)entry[k]));
    append(local, local->equations++, rest);
}

/* The same for the equations that one unknown has to itself, which in a circuit are most of them. */
static clspai_status merge_private_equations(struct log *log, const struct local *local, struct local *out)
{
    int32_t *number = NULL; /* first the entries of each equation; then its new number, or -1 if it is private */
    clspai_status status;

    TRY(allocate(log, &number, local->equations));
    TRY(local_create(log, local->unknowns, local->start[local->unknowns], out));
    for (int32_t p = 0; p < local->start[local->unknowns]; p++)
        number[local->equation[p]]++;
    for (int32_t e = 0; e < local->equations; e++)
        number[e] = number[e] > 1 || e == local->target ? out->equations++ : -1;
    out->target = number[local->target];
    for (int32_t k = 0; k < local->unknowns; k++) {
        double squares = 0;

        open_column(out, local->scale[k]);
        for (int32_t p = local->start[k]; p < local->start[k + 1]; p++)
            if (number[local->equation[p]] >= 0)
                append(out, number[local->equation[p]], local->value[p]);
            else
                squares += creal(local->value[p] * conj(local->value[p]));
        if (squares > 0)
            append(out, out->equations++, sqrt(squares));
    }
done:
    free(number);
    return status;
}

clspai_status local_of_rows(struct worker *worker, const struct problem *problem, const struct row *pattern,
                            struct local *out)
{
    const struct csr *x = problem->x;
    struct sum *equations = &worker->first;
    int32_t apart = long_rows_find(&problem->long_rows, pattern->column, pattern->length);
    int64_t entries = 0;
    struct local whole = {0};
    clspai_status status;

    sum_clear(equations);
    sum_touch(equations, pattern->index);
    for (int32_t k = 0; k < pattern->length; k++)
        if (k != apart) {
            sum_add_row(equations, 0, x, pattern->column[k]);
            entries += csr_row_length(x, pattern->column[k]);
        }
    TRY(local_create(&worker->log, pattern->length, entries + (apart < 0 ? 0 : equations->count + 1), &whole));
    whole.target = sum_find(equations, pattern->index);
    whole.equations = equations->count;
    for (int32_t k = 0; k < pattern->length; k++) {
        int32_t j = pattern->column[k];

        open_column(&whole, 1);
        if (k == apart)
            append_long_row(worker, problem, j, &whole);
        else
            for (int32_t p = x->start[j]; p < x->start[j + 1]; p++)
                append(&whole, sum_find(equations, x->column[p]), csr_value(x, (size_t)p));
    }
    local_normalize(&whole);
    TRY(merge_private_equations(&worker->log, &whole, out));
done:
    local_free(&whole);
    return status;
}

clspai_status local_of_square(struct worker *worker, const struct problem *problem, const struct row *pattern,
                              struct local *out)
{
    const struct csr *x = problem->x;
    struct sum *equations = &worker->first;
    int64_t entries = 0;
    clspai_status status;

    sum_clear(equations);
    for (int32_t k = 0; k < pattern->length; k++) {
        sum_touch(equations, pattern->column[k]);
        entries += MIN(csr_row_length(x, pattern->column[k]), pattern->length);
    }
    TRY(local_create(&worker->log, pattern->length, entries, out));
    out->target = sum_find(equations, pattern->index);
    out->equations = pattern->length;
    for (int32_t k = 0; k < pattern->length; k++) {
        int32_t j = pattern->column[k];

        open_column(out, 1);
        if (csr_row_length(x, j) / LOOKUP_COST > pattern->length)
            for (int32_t e = 0; e < pattern->length; e++)
                append(out, e, csr_at(x, j, pattern->column[e]));
        else
            for (int32_t p = x->start[j]; p < x->start[j + 1]; p++)
                if (sum_find(equations, x->column[p]) >= 0)
                    append(out, sum_find(equations, x->column[p]), csr_value(x, (size_t)p));
    }
done:
    return status;
}

clspai_status local_select(struct log *log, const struct local *local, const int32_t *list, int32_t count,
                           struct local *out)
{
    clspai_status status;

    TRY(local_create(log, count, local->start[local->unknowns], out));
    out->target = local->target;
    out->equations = local->equations;
    for (int32_t k = 0; k < count; k++) {
        open_column(out, local->scale[list[k]]);
        for (int32_t p = local->start[list[k]]; p < local->start[list[k] + 1]; p++)
            append(out, local->equation[p], local->value[p]);
    }
done:
    return status;
}

void local_normalize(struct local *local)
{
    for (int32_t k = 0; k < local->unknowns; k++) {
        double norm = norm_of(local->value + local->start[k], local->start[k + 1] - local->start[k]);

        local->scale[k] *= norm;
        for (int32_t p = local->start[k]; norm > 0 && p < local->start[k + 1]; p++)
            local->value[p] /= norm;
    }
}

void local_multiply(const struct local *local, const double complex *y, double complex *product)
{
    for (int32_t e = 0; e < local->equations; e++)
        product[e] = 0;
    for (int32_t k = 0; k < local->unknowns; k++)
        for (int32_t p = local->start[k]; p < local->start[k + 1]; p++)
            product[local->equation[p]] += local->value[p] * y[k];
}

double local_residual(const struct local *local, const double complex *y, double complex *work)
{
    local_multiply(local, y, work);
    if (local->target >= 0)
        work[local->target] -= 1;
    return norm_of(work, local->equations);
}

double local_growth(const struct local *local, const double complex *y, double complex *work)
{
    for (int32_t e = 0; e < local->equations; e++)
        work[e] = 0;
    for (int32_t k = 0; k < local->unknowns; k++) {
        double size = magnitude(y[k]);

        for (int32_t p = local->start[k]; p < local->start[k + 1]; p++)
            work[local->equation[p]] += size * magnitude(local->value[p]);
    }
    return norm_of(work, local->equations);
}
