/* For the peers that call hypre: a failure ends the program with exit code 2. */
#pragma once

#include <clspai.h>

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static inline void require_success(const clspai_context *context, clspai_status status)
{
    require(status == CLSPAI_OK, clspai_context_message(context));
}

/* Every rank reads the whole matrix, and gives hypre its share of the nodes, which have `block` rows each. */
static inline HYPRE_IJMatrix distribute(const char *source, int block, int rank, int ranks)
{
    clspai_context *context = NULL;
    clspai_matrix *a = NULL;
    HYPRE_IJMatrix matrix;

    require(clspai_context_create(&context) == CLSPAI_OK, "out of memory");
    require_success(context, clspai_matrix_read(context, source, &a));
    int64_t rows = clspai_matrix_rows(a), nodes = rows / block;
    HYPRE_BigInt first = block * (HYPRE_BigInt)(nodes * rank / ranks);
    HYPRE_BigInt last = block * (HYPRE_BigInt)(nodes * (rank + 1) / ranks) - 1;
    HYPRE_BigInt *start = calloc((size_t)rows + 1, sizeof *start);
    HYPRE_BigInt *column = calloc((size_t)clspai_matrix_entries(a), sizeof *column);
    double *value = calloc((size_t)clspai_matrix_entries(a), sizeof *value);

    require(start && column && value, "out of memory");
    require_success(context, clspai_matrix_export(context, a, sizeof *start == 4 ? CLSPAI_INT32 : CLSPAI_INT64, 0,
                                                  start, column, CLSPAI_DOUBLE, value));
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &matrix);
    HYPRE_IJMatrixSetObjectType(matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(matrix);
    for (HYPRE_BigInt i = first; i <= last; i++) {
        HYPRE_Int length = (HYPRE_Int)(start[i + 1] - start[i]);

        HYPRE_IJMatrixSetValues(matrix, 1, &length, &i, column + start[i], value + start[i]);
    }
    require(HYPRE_IJMatrixAssemble(matrix) == 0, "hypre refused the matrix");
    free(start);
    free(column);
    free(value);
    clspai_matrix_destroy(a);
    clspai_context_destroy(context);
    return matrix;
}
