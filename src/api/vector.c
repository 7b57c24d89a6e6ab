#include "api/handles.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "io/market.h"
#include "sparse/arrays.h"

#include <math.h>

static clspai_status adopt(struct log *log, struct market *market, clspai_matrix **out)
{
    clspai_matrix *table;
    clspai_status status;

    TRY(allocate(log, &table, 1));
    table->csr = market->csr;
    market->csr = (struct csr){0};
    *out = table;
done:
    market_free(market);
    return status;
}

clspai_status clspai_table_read(clspai_context *context, const char *path, int64_t rows, clspai_matrix **out)
{
    struct market market;
    clspai_status status;

    REQUIRE(context, path != NULL && rows >= 0 && out != NULL);
    status = market_read_table(&context->log, path, rows, &market);
    return status == CLSPAI_OK ? adopt(&context->log, &market, out) : status;
}

clspai_status clspai_vector_read(clspai_context *context, const char *path, clspai_matrix **out)
{
    struct market market;
    clspai_status status;

    REQUIRE(context, path != NULL && out != NULL);
    status = market_read(&context->log, path, true, &market);
    return status == CLSPAI_OK ? adopt(&context->log, &market, out) : status;
}

clspai_status clspai_table_export(clspai_context *context, const clspai_matrix *table, clspai_scalar scalar,
                                  void *values)
{
    clspai_status status;

    REQUIRE(context, table != NULL && values != NULL && scalar_is_valid(scalar));
    TRY(csr_check_scalar(&context->log, &table->csr, scalar));
    csr_to_dense(&table->csr, scalar, values);
done:
    return status;
}

clspai_status clspai_vector_export(clspai_context *context, const clspai_matrix *column, clspai_scalar scalar,
                                   void *values)
{
    REQUIRE(context, column != NULL && values != NULL && scalar_is_valid(scalar));
    if (column->csr.cols != 1)
        return failure(&context->log, CLSPAI_ERROR_ARGUMENT, "a vector has one column, but this matrix has %d",
                       column->csr.cols);
    return clspai_table_export(context, column, scalar, values);
}

clspai_status clspai_table_write(clspai_context *context, int64_t rows, int64_t cols, clspai_scalar scalar,
                                 const void *values, const char *path)
{
    bool is_complex = scalar_is_complex(scalar);
    int64_t parts = is_complex ? 2 : 1;
    double *doubles = NULL;
    clspai_status status;

    REQUIRE(context, rows >= 0 && cols >= 1 && cols <= INT32_MAX && rows <= INT32_MAX / cols);
    REQUIRE(context, values != NULL && path != NULL && scalar_is_valid(scalar));
    TRY(allocate(&context->log, &doubles, rows * cols * parts));
    scalar_convert((size_t)(rows * cols), scalar, values, scalar_of(is_complex, false), doubles);
    for (int64_t k = 0; k < rows * cols * parts; k++)
        if (!isfinite(doubles[k]))
            FAIL(&context->log, CLSPAI_ERROR_INPUT, "%s: not written, since values[%d] is NaN or infinite", path,
                 (int)(k / parts));
    TRY(market_write_table(&context->log, path, (int32_t)rows, (int32_t)cols, is_complex, doubles));
done:
    free(doubles);
    return status;
}

clspai_status clspai_vector_write(clspai_context *context, int64_t length, clspai_scalar scalar, const void *values,
                                  const char *path)
{
    REQUIRE(context, length >= 0 && length <= INT32_MAX);
    REQUIRE(context, values != NULL && path != NULL && scalar_is_valid(scalar));
    return clspai_table_write(context, length, 1, scalar, values, path);
}
