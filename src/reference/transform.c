#include "reference/transform.h"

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

    if (csr_row_length(b, i) != csr_row_length(a, source_row(scaling, i)))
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
static clspai_status verify(struct log *log, const struct csr *a, const struct csr *b, struct transform *transform)
{
    const struct scaling *scaling = &transform->scaling;
    bool *is_taken = NULL;
    clspai_status status;

    TRY(allocate(log, &is_taken, a->rows));
    for (int32_t i = 0; i < a->rows && transform->is_sound; i++) {
        double r = scaling->row_scale[i], c = scaling->column_scale[i];

        transform->is_sound = !is_taken[source_row(scaling, i)] && isnormal(r) && isnormal(c) &&
                              (!transform->is_factor || r == c) && is_scaled_row(a, scaling, b, i);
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

clspai_status transform_create(struct log *log, const struct csr *a, const struct options *options,
                               const struct scaling *kept, struct transform *out, struct csr *storage,
                               const struct csr **x)
{
    clspai_status status = CLSPAI_OK;

    *out = (struct transform){
        .is_transposed = options->side == SIDE_RIGHT, .is_factor = options->method == METHOD_FSAI, .is_sound = true};
    *x = a;
    if (options->scale != SCALE_NONE) {
        if (kept)
            TRY(scaling_copy(log, kept, a->rows, &out->scaling));
        else if (options->scale == SCALE_MATCH)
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

void transform_free(struct transform *transform)
{
    scaling_free(&transform->scaling);
}

/* The same for scaling and permuting the transpose of W or M: row i of the one is row_of[i] of the other. */
static clspai_status permute_into(struct log *log, const struct transform *transform, enum direction direction,
                                  const struct csr **matrix, struct csr *storage)
{
    const struct scaling *scaling = &transform->scaling;
    const struct csr *t = *matrix;
    bool to_m = direction == W_TO_M;
    struct csr moved;
    clspai_status status;

    TRY(csr_create(log, t->rows, t->cols, csr_entries(t), t->is_complex, &moved));
    for (int32_t i = 0; i < t->rows; i++)
        moved.start[(to_m ? source_row(scaling, i) : i) + 1] = csr_row_length(t, to_m ? i : source_row(scaling, i));
    for (int32_t i = 0; i < t->rows; i++)
        moved.start[i + 1] += moved.start[i];
    for (int32_t i = 0; i < t->rows; i++) {
        int32_t from = to_m ? i : source_row(scaling, i), to = to_m ? source_row(scaling, i) : i;

        for (int32_t p = t->start[from], q = moved.start[to]; p < t->start[from + 1]; p++, q++) {
            double c = transform->is_factor ? 1 : scaling->column_scale[t->column[p]];

            moved.column[q] = t->column[p];
            csr_set_value(&moved, (size_t)q, rescaled(csr_value(t, (size_t)p), scaling->row_scale[i], c, direction));
        }
    }
    csr_free(storage);
    *storage = moved;
    *matrix = storage;
done:
    return status;
}

clspai_status transform_apply(struct log *log, const struct transform *transform, enum direction direction,
                              const struct csr *from, struct csr *storage, const struct csr **to)
{
    /* The permutation moves the rows of the transposes, and for side right the problem holds W as that already. */
    bool is_scaled = transform->scaling.row_scale != NULL;
    bool transposes_m = is_scaled || transform->is_transposed, transposes_w = is_scaled && !transform->is_transposed;
    clspai_status status = CLSPAI_OK;

    *to = from;
    if (direction == M_TO_W ? transposes_m : transposes_w)
        TRY(transpose_into(log, to, storage));
    if (is_scaled)
        TRY(permute_into(log, transform, direction, to, storage));
    if (direction == M_TO_W ? transposes_w : transposes_m)
        TRY(transpose_into(log, to, storage));
done:
    return status;
}
