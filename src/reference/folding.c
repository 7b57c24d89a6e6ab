#include "reference/folding.h"

#include "base/memory.h"
#include "reference/row.h"

#include <float.h>

/* value r^power c^power, with a power of 1 or -1. The exponents are summed apart, so that nothing overflows. */
static double complex rescaled(double complex value, double r, double c, int power)
{
    int r_exponent, c_exponent;
    double fraction = frexp(r, &r_exponent) * frexp(c, &c_exponent);
    double complex scaled = power > 0 ? value * fraction : value / fraction;
    int exponent = power * (r_exponent + c_exponent);

    return ldexp(creal(scaled), exponent) + ldexp(cimag(scaled), exponent) * I;
}

static bool is_scaled_row(const struct csr *a, const struct scaling *scaling, const struct csr *b, int32_t i)
{
    int32_t from = a->start[source_row(scaling, i)];

    if (length_of_row(b, i) != length_of_row(a, source_row(scaling, i)))
        return false;
    for (int32_t p = b->start[i]; p < b->start[i + 1]; p++, from++) {
        double complex expected =
            rescaled(csr_value(a, (size_t)from), scaling->row_scale[i], scaling->column_scale[a->column[from]], 1);

        if (b->column[p] != a->column[from] ||
            !(magnitude(csr_value(b, (size_t)p) - expected) <= 8 * DBL_EPSILON * magnitude(expected) + DBL_MIN))
            return false;
    }
    return true;
}

/* The device gets its B from the same code, so that code is not taken on trust. */
static clspai_status verify(struct log *log, const struct csr *a, const struct csr *b, struct folding *folding)
{
    const struct scaling *scaling = &folding->scaling;
    bool *is_taken = NULL;
    clspai_status status;

    TRY(allocate(log, &is_taken, a->rows));
    for (int32_t i = 0; i < a->rows && folding->is_sound; i++) {
        double r = scaling->row_scale[i], c = scaling->column_scale[i];

        folding->is_sound = !is_taken[source_row(scaling, i)] && isnormal(r) && isnormal(c) &&
                            (!folding->is_factor || r == c) && is_scaled_row(a, scaling, b, i);
        is_taken[source_row(scaling, i)] = true;
    }
done:
    free(is_taken);
    return status;
}

/* Replaces *storage, which *matrix may point at, by the transpose of *matrix. */
static clspai_status transpose_into(struct log *log, const struct csr **matrix, struct csr *storage)
{
    struct csr transposed;
    clspai_status status;

    TRY(csr_transpose(log, *matrix, &transposed));
    csr_free(storage);
    *storage = transposed;
    *matrix = storage;
done:
    return status;
}

clspai_status folding_create(struct log *log, const struct csr *a, const struct options *options, struct folding *out,
                             struct csr *storage, const struct csr **x)
{
    clspai_status status = CLSPAI_OK;

    *out = (struct folding){
        .is_transposed = options->side == SIDE_RIGHT, .is_factor = options->method == METHOD_FSAI, .is_sound = true};
    *x = a;
    if (options->scale != SCALE_NONE) {
        if (options->scale == SCALE_MATCH)
            TRY(scaling_match(log, a, &out->scaling));
        else
            TRY(scaling_equilibrate(log, a, out->is_factor, &out->scaling));
        TRY(scaling_apply(log, a, &out->scaling, storage));
        TRY(verify(log, a, storage, out));
        *x = storage;
    }
    if (out->is_transposed)
        TRY(transpose_into(log, x, storage));
done:
    return status;
}

void folding_free(struct folding *folding)
{
    scaling_free(&folding->scaling);
}

/* Turns the transpose of W into that of M (power 1), or back (power -1): row i of the one is row_of[i] of the other. */
static clspai_status move_rows(struct log *log, const struct folding *folding, int power, struct csr *t)
{
    const struct scaling *scaling = &folding->scaling;
    struct csr moved;
    clspai_status status;

    TRY(csr_create(log, t->rows, t->cols, csr_entries(t), t->is_complex, &moved));
    for (int32_t i = 0; i < t->rows; i++)
        moved.start[(power > 0 ? source_row(scaling, i) : i) + 1] =
            length_of_row(t, power > 0 ? i : source_row(scaling, i));
    for (int32_t i = 0; i < t->rows; i++)
        moved.start[i + 1] += moved.start[i];
    for (int32_t i = 0; i < t->rows; i++) {
        int32_t from = power > 0 ? i : source_row(scaling, i), to = power > 0 ? source_row(scaling, i) : i;

        for (int32_t p = t->start[from], q = moved.start[to]; p < t->start[from + 1]; p++, q++) {
            double c = folding->is_factor ? 1 : scaling->column_scale[t->column[p]];

            moved.column[q] = t->column[p];
            csr_set_value(&moved, (size_t)q, rescaled(csr_value(t, (size_t)p), scaling->row_scale[i], c, power));
        }
    }
    csr_free(t);
    *t = moved;
done:
    return status;
}

clspai_status folding_undo(struct log *log, const struct folding *folding, const struct csr *m, struct csr *storage,
                           const struct csr **w)
{
    bool is_scaled = folding->scaling.row_scale != NULL;
    clspai_status status = CLSPAI_OK;

    *w = m;
    if (is_scaled || folding->is_transposed)
        TRY(transpose_into(log, w, storage));
    if (is_scaled)
        TRY(move_rows(log, folding, -1, storage));
    if (is_scaled && !folding->is_transposed)
        TRY(transpose_into(log, w, storage));
done:
    return status;
}

clspai_status folding_apply(struct log *log, const struct folding *folding, struct csr *w)
{
    bool is_scaled = folding->scaling.row_scale != NULL;
    const struct csr *current = w;
    clspai_status status = CLSPAI_OK;

    if (is_scaled && !folding->is_transposed)
        TRY(transpose_into(log, &current, w));
    if (is_scaled)
        TRY(move_rows(log, folding, 1, w));
    if (is_scaled || folding->is_transposed)
        TRY(transpose_into(log, &current, w));
done:
    return status;
}
