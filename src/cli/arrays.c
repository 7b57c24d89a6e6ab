#include "arrays.h"

struct arrays arrays_export(struct run *run, const clspai_matrix *matrix)
{
    size_t entries = (size_t)clspai_matrix_entries(matrix), parts = clspai_matrix_is_complex(matrix) ? 2 : 1;
    struct arrays a = {.rows = clspai_matrix_rows(matrix), .cols = clspai_matrix_cols(matrix), .parts = parts};

    a.starts = g_new(int32_t, a.rows + 1);
    a.columns = g_new(int32_t, entries);
    a.values = g_malloc_n(entries, parts * sizeof *a.values);
    /* These types hold any matrix, so no other failure is left. */
    require_memory(clspai_matrix_export(run->context, matrix, CLSPAI_INT32, 0, a.starts, a.columns,
                                        parts == 2 ? CLSPAI_COMPLEX_DOUBLE : CLSPAI_DOUBLE, a.values) == CLSPAI_OK);
    return a;
}

void arrays_free(struct arrays *arrays)
{
    g_free(arrays->starts);
    g_free(arrays->columns);
    g_free(arrays->values);
}
