#include "api/handles.h"
#include "base/memory.h"
#include "base/scalar.h"

clspai_status clspai_piece_create(clspai_context *context, int64_t order, int64_t first, int64_t last, int64_t rows,
                                  clspai_index index, const void *row_indices, const void *row_starts,
                                  const void *columns, clspai_scalar scalar, const void *values, clspai_piece **out)
{
    struct loose_rows loose = {rows, {index, 0, scalar}, row_indices, row_starts, columns, values};
    clspai_piece *piece = NULL;
    clspai_status status;

    REQUIRE(context, 0 <= first && first <= last && last <= order);
    REQUIRE(context, rows == 0 || (rows > 0 && row_indices != NULL));
    REQUIRE(context, row_starts != NULL && out != NULL);
    REQUIRE(context, index_is_valid(index) && scalar_is_valid(scalar));
    TRY(allocate(&context->log, &piece, 1));
    TRY(compact_create(&context->log, order, first, last, &loose, &piece->compact));
    *out = piece;
    piece = NULL;
done:
    clspai_piece_destroy(piece);
    return status;
}

void clspai_piece_destroy(clspai_piece *piece)
{
    if (piece)
        compact_free(&piece->compact);
    free(piece);
}
