#include "solver/singular.h"

#include "base/memory.h"

/* A row or a column. */
struct line {
    double margin, size; /* the diagonal less the other entries, and plus them */
    int32_t length;
    bool is_held;
};

static clspai_status is_chained(struct log *log, const struct csr *a, bool by_columns, bool *out)
{
    struct csr transposed = {0};
    const struct csr *links = by_columns ? a : &transposed;
    struct line *lines = NULL;
    int32_t *held = NULL, count = 0;
    clspai_status status;

    TRY(allocate(log, &lines, a->rows));
    TRY(allocate(log, &held, a->rows));
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++) {
            struct line *line = &lines[by_columns ? a->column[p] : i];
            double entry = csr_magnitude(a, (size_t)p);

            line->margin += a->column[p] == i ? entry : -entry;
            line->size += entry;
            line->length++;
        }
    for (int32_t i = 0; i < a->rows; i++) {
        /* Enough for entries of 15 digits, and a diagonal that was summed from the others. */
        double rounding = (32.0 + lines[i].length) * DBL_EPSILON * lines[i].size;

        if (lines[i].margin < -rounding)
            goto done;
        lines[i].is_held = lines[i].margin > rounding;
        if (lines[i].is_held)
            held[count++] = i;
    }
    if (count > 0 && !by_columns)
        TRY(csr_transpose(log, a, &transposed));
    for (int32_t k = 0; k < count; k++)
        for (int32_t p = links->start[held[k]]; p < links->start[held[k] + 1]; p++)
            if (!lines[links->column[p]].is_held && csr_magnitude(links, (size_t)p) > 0) {
                lines[links->column[p]].is_held = true;
                held[count++] = links->column[p];
            }
    *out = count == a->rows;
done:
    csr_free(&transposed);
    free(lines);
    free(held);
    return status;
}

clspai_status singular_is_ruled_out(struct log *log, const struct csr *a, bool *out)
{
    clspai_status status;

    *out = false;
    TRY(is_chained(log, a, false, out));
    if (!*out)
        TRY(is_chained(log, a, true, out));
done:
    return status;
}

/* v may meet a row only in entries that assembly left in the place of zeros, as a constant pressure does in finite
 * elements. So a row whose terms do not cancel gets the size that it would have if each unknown were as large as the
 * rows that do cancel allow. Those are the rows that have a size on entry. */
static clspai_status size_other_rows(struct log *log, const struct csr *a, double *size)
{
    double *stiffness = NULL; /* 1 over that value of each unknown */
    clspai_status status;

    TRY(allocate(log, &stiffness, a->cols));
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1] && size[i] > 0; p++)
            stiffness[a->column[p]] = MAX(stiffness[a->column[p]], csr_magnitude(a, (size_t)p) / size[i]);
    for (int32_t i = 0; i < a->rows; i++)
        if (size[i] == 0)
            for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
                if (stiffness[a->column[p]] > 0)
                    size[i] += csr_magnitude(a, (size_t)p) / stiffness[a->column[p]];
done:
    free(stiffness);
    return status;
}

clspai_status singular_fit(const struct system *system, const struct csr *a, struct buffer *v,
                           const struct inspection *image, struct null_fit *out)
{
    struct log *log = system->device->log;
    size_t rows = (size_t)system->rows;
    struct buffer *sources[] = {v, image->r, image->size};
    double complex *vectors = NULL, *r, *terms, energy = 0;
    double *size = NULL, *weights = NULL, whole = 0;
    bool all_cancel = true;
    clspai_status status;

    TRY(allocate(log, &vectors, 3 * rows));
    TRY(allocate(log, &size, rows));
    TRY(allocate(log, &weights, rows));
    for (size_t k = 0; k < 3; k++)
        TRY(buffer_read_values(sources[k], system->given.scalar, rows, CLSPAI_COMPLEX_DOUBLE, vectors + k * rows));
    TRY(buffer_read(system->row_scale, 0, rows * sizeof *weights, weights));
    r = vectors + rows;
    terms = r + rows;
    for (size_t i = 0; i < rows; i++) {
        energy += conj(vectors[i]) * r[i];
        whole += cabs(vectors[i]) * creal(terms[i]);
        size[i] = cabs(r[i]) <= NULL_FIT * creal(terms[i]) ? creal(terms[i]) : 0;
        all_cancel &= size[i] > 0;
    }
    if (!all_cancel)
        TRY(size_other_rows(log, a, size));
    *out = (struct null_fit){.quotient = energy == 0 ? 0 : cabs(energy) / whole};
    for (size_t i = 0; i < rows; i++) {
        out->worst = fmax(out->worst, r[i] == 0 ? 0 : cabs(r[i]) / size[i]);
        if (isnormal(size[i]))
            weights[i] = 1 / size[i];
    }
    TRY(buffer_upload(system->device, weights, rows * sizeof *weights, &out->weights));
done:
    free(vectors);
    free(size);
    free(weights);
    return status;
}
