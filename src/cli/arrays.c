#include "arrays.h"

#include <stdlib.h>

clspai_status arrays_export(struct run *run, const clspai_matrix *matrix, struct arrays *arrays)
{
    size_t entries = (size_t)clspai_matrix_entries(matrix);
    bool is_complex = clspai_matrix_is_complex(matrix);

    arrays->rows = clspai_matrix_rows(matrix);
    arrays->cols = clspai_matrix_cols(matrix);
    arrays->parts = is_complex ? 2 : 1;
    arrays->starts = calloc((size_t)arrays->rows + 1, sizeof *arrays->starts);
    arrays->columns = calloc(entries + 1, sizeof *arrays->columns);
    arrays->values = calloc(entries * arrays->parts + 1, sizeof *arrays->values);
    if (!arrays->starts || !arrays->columns || !arrays->values)
        return out_of_memory(run);
    return clspai_matrix_export(run->context, matrix, CLSPAI_INT32, 0, arrays->starts, arrays->columns,
                                is_complex ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_DOUBLE, arrays->values);
}

void arrays_free(struct arrays *arrays)
{
    free(arrays->starts);
    free(arrays->columns);
    free(arrays->values);
    *arrays = (struct arrays){0};
}
