#include "sparse/triangle.h"

#include "sparse/properties.h"
#include "sparse/triplets.h"

enum { LOWER = 1, UPPER = 2, BOTH = LOWER | UPPER };

/* The sides of the diagonal that hold a nonzero, or with `counts_zeros` any entry. */
static int sides_of(const struct csr *a, bool counts_zeros)
{
    int sides = 0;

    for (int32_t i = 0; i < a->rows && sides != BOTH; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            if (a->column[p] != i && (counts_zeros || csr_value(a, (size_t)p) != 0))
                sides |= a->column[p] < i ? LOWER : UPPER;
    return sides;
}

const char *triangle_word(const struct csr *a)
{
    int sides = a->rows == a->cols ? sides_of(a, false) : BOTH;

    return sides == LOWER ? "lower" : sides == UPPER ? "upper" : NULL;
}

static clspai_status mirror(struct log *log, const struct csr *a, int side, bool conjugates, struct csr *out)
{
    struct triplets half = {a->rows, a->cols, a->is_complex,
                            .symmetry = conjugates ? SYMMETRY_HERMITIAN : SYMMETRY_SYMMETRIC};
    struct csr values;
    clspai_status status;

    TRY(triplets_resize(log, &half, csr_entries(a)));
    values = (struct csr){.is_complex = a->is_complex, .value = half.value};
    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            if (side == LOWER ? a->column[p] <= i : a->column[p] >= i) {
                half.row[half.count] = i;
                half.column[half.count] = a->column[p];
                csr_set_value(&values, (size_t)half.count++, csr_value(a, (size_t)p));
            }
    TRY(triplets_assemble(log, &half, out));
done:
    triplets_free(&half);
    return status;
}

clspai_status triangle_mirror(struct log *log, const struct csr *a, bool conjugates, struct csr *out)
{
    const char *kind = conjugates ? "hermitian" : "symmetric";
    int sides;

    if (a->rows != a->cols)
        return failure(log, CLSPAI_ERROR_UNSUITABLE, "--%s needs a square matrix, but this one is %d x %d", kind,
                       a->rows, a->cols);
    for (int32_t i = 0; conjugates && a->is_complex && i < a->rows; i++)
        if (fabs(cimag(csr_at(a, i, i))) > 1e-6 * cabs(csr_at(a, i, i)))
            return failure(log, CLSPAI_ERROR_UNSUITABLE,
                           "--hermitian needs a real diagonal, but that of row %d is complex; use --symmetric", i + 1);
    /* The pattern decides where it can, so that new values give the same one. */
    sides = sides_of(a, true);
    if (sides == BOTH && csr_is_symmetric(a, conjugates))
        return csr_copy(log, a, out);
    if (sides == BOTH && (sides = sides_of(a, false)) == BOTH)
        return failure(log, CLSPAI_ERROR_UNSUITABLE,
                       "--%s mirrors one triangle, but this matrix stores both, and they differ; leave the flag out",
                       kind);
    return mirror(log, a, sides, conjugates, out);
}
