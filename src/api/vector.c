#include "api/handles.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "io/market.h"
#include "sparse/arrays.h"

#include <math.h>
#include <string.h>

clspai_status clspai_vector_read(clspai_context *context, const char *path, clspai_matrix **out)
{
    clspai_matrix *column = NULL;
    struct market market;
    clspai_status status;

    REQUIRE(context, path != NULL && out != NULL);
    TRY(allocate(&context->log, &column, 1));
    TRY(market_read(&context->log, path, true, &market));
    column->csr = market.csr;
    *out = column;
    column = NULL;
done:
    clspai_matrix_destroy(column);
    return status;
}

clspai_status clspai_vector_export(clspai_context *context, const clspai_matrix *column, clspai_scalar scalar,
                                   void *values)
{
    const struct csr *a;
    size_t size = scalar_size(scalar);
    clspai_status status;

    REQUIRE(context, column != NULL && values != NULL && scalar_is_valid(scalar));
    a = &column->csr;
    if (a->cols != 1)
        FAIL(&context->log, CLSPAI_ERROR_ARGUMENT, "a vector has one column, but this matrix has %d", a->cols);
    TRY(csr_check_scalar(&context->log, a, scalar));
    memset(values, 0, (size_t)a->rows * size);
    for (int32_t i = 0; i < a->rows; i++)
        scalar_convert(a->start[i + 1] - a->start[i], scalar_of(a->is_complex, false),
                       a->value + a->start[i] * csr_parts(a), scalar, (char *)values + i * size);
done:
    return status;
}

clspai_status clspai_vector_write(clspai_context *context, int64_t length, clspai_scalar scalar, const void *values,
                                  const char *path)
{
    bool is_complex = scalar_is_complex(scalar);
    int64_t parts = is_complex ? 2 : 1;
    double *doubles = NULL;
    clspai_status status;

    REQUIRE(context, length >= 0 && length <= INT32_MAX);
    REQUIRE(context, values != NULL && path != NULL && scalar_is_valid(scalar));
    TRY(allocate(&context->log, &doubles, length * parts));
    scalar_convert((size_t)length, scalar, values, scalar_of(is_complex, false), doubles);
    for (int64_t k = 0; k < length * parts; k++)
        if (!isfinite(doubles[k]))
            FAIL(&context->log, CLSPAI_ERROR_INPUT, "%s: not written, since values[%d] is NaN or infinite", path,
                 (int)(k / parts));
    TRY(market_write_table(&context->log, path, (int32_t)length, 1, is_complex, doubles));
done:
    free(doubles);
    return status;
}
