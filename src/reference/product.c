#include "reference/product.h"

#include <cs.h>

/* Read by columns, the arrays of A are those of its transpose. */
static cs_ci *transpose_of(const struct csr *a, bool conjugates)
{
    cs_ci *columns = cs_ci_spalloc(a->cols, a->rows, csr_entries(a), 1, 0);

    for (int32_t i = 0; columns && i <= a->rows; i++)
        columns->p[i] = a->start[i];
    for (int32_t p = 0; columns && p < csr_entries(a); p++) {
        columns->i[p] = a->column[p];
        columns->x[p] = conjugates ? conj(csr_value(a, (size_t)p)) : csr_value(a, (size_t)p);
    }
    return columns;
}

/* (A B)^T = B^T A^T. Two adjoints then sort its columns. */
clspai_status spgemm_reference(struct log *log, const struct csr *a, const struct csr *b, bool conjugates_a,
                               struct csr *out)
{
    cs_ci *left = transpose_of(b, false), *right = transpose_of(a, conjugates_a);
    cs_ci *product = cs_ci_multiply(left, right), *adjoint = cs_ci_transpose(product, 1);
    cs_ci *sorted = cs_ci_transpose(adjoint, 1);
    clspai_status status;

    if (!sorted)
        FAIL(log, CLSPAI_ERROR_MEMORY, "out of memory for the reference's product of matrices");
    TRY(csr_create(log, a->rows, b->cols, sorted->p[a->rows], a->is_complex || b->is_complex, out));
    for (int32_t i = 0; i <= a->rows; i++)
        out->start[i] = sorted->p[i];
    for (int32_t p = 0; p < csr_entries(out); p++) {
        out->column[p] = sorted->i[p];
        csr_set_value(out, (size_t)p, sorted->x[p]);
    }
done:
    cs_ci_spfree(left);
    cs_ci_spfree(right);
    cs_ci_spfree(product);
    cs_ci_spfree(adjoint);
    cs_ci_spfree(sorted);
    return status;
}
