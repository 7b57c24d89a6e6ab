/* Matrices that store one triangle. */
#include "api/handles.h"
#include "base/memory.h"
#include "sparse/triangle.h"

clspai_status matrix_as_meant(struct log *log, const clspai_matrix *a, const struct options *options,
                              struct csr *storage, const struct csr **out)
{
    bool mirrors = options->symmetric || options->hermitian;

    *out = mirrors ? storage : &a->csr;
    return mirrors ? triangle_mirror(log, &a->csr, options->hermitian, storage) : CLSPAI_OK;
}

clspai_status require_unmirrored(struct log *log, const struct options *options)
{
    if (options->symmetric || options->hermitian)
        return failure(log, CLSPAI_ERROR_ARGUMENT, "--%s mirrors a whole matrix on the host; here, give both triangles",
                       options->symmetric ? "symmetric" : "hermitian");
    return CLSPAI_OK;
}

void warn_of_triangle(struct log *log, const struct csr *a, const struct options *options)
{
    const char *triangle = triangle_word(a);

    if (triangle && !options_given(options, OPTION_SYMMETRIC) && !options_given(options, OPTION_HERMITIAN))
        log_notice(log, "A is %s triangular, and is taken as written; if it is half of a symmetric matrix, add %s",
                   triangle, a->is_complex ? "--symmetric or --hermitian" : "--symmetric");
}

clspai_status clspai_matrix_mirror(clspai_context *context, const clspai_matrix *matrix, int conjugates,
                                   clspai_matrix **out)
{
    clspai_matrix *whole = NULL;
    clspai_status status;

    REQUIRE(context, matrix != NULL && out != NULL);
    TRY(allocate(&context->log, &whole, 1));
    TRY(triangle_mirror(&context->log, &matrix->csr, conjugates, &whole->csr));
    whole->is_pattern = matrix->is_pattern;
    whole->is_integer = matrix->is_integer;
    *out = whole;
    whole = NULL;
done:
    clspai_matrix_destroy(whole);
    return status;
}
