/* Times the set-up of hypre's ParaSails on the pattern of A, with no threshold and no filter: the same M as static
 * spai.
 *
 * Usage: mpirun -n RANKS clspai-parasails MATRIX REPEATS. Prints the median, as JSON.
 */
#include "median.h"

#include <clspai.h>

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static void require(int holds, const char *complaint)
{
    if (holds)
        return;
    fprintf(stderr, "clspai-parasails: %s\n", complaint);
    MPI_Abort(MPI_COMM_WORLD, 2);
    exit(2);
}

static void require_success(const clspai_context *context, clspai_status status)
{
    require(status == CLSPAI_OK, clspai_context_message(context));
}

/* Every rank reads the whole matrix, and gives hypre its share of the rows. */
static HYPRE_IJMatrix distribute(const char *source, int rank, int ranks)
{
    clspai_context *context = NULL;
    clspai_matrix *a = NULL;
    HYPRE_IJMatrix matrix;

    require(clspai_context_create(&context) == CLSPAI_OK, "out of memory");
    require_success(context, clspai_matrix_read(context, source, &a));
    int64_t rows = clspai_matrix_rows(a);
    HYPRE_BigInt first = (HYPRE_BigInt)(rows * rank / ranks), last = (HYPRE_BigInt)(rows * (rank + 1) / ranks) - 1;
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

static double time_setup(HYPRE_ParCSRMatrix a)
{
    HYPRE_Solver solver;

    HYPRE_ParaSailsCreate(MPI_COMM_WORLD, &solver);
    HYPRE_ParaSailsSetSym(solver, 0);
    HYPRE_ParaSailsSetParams(solver, 0, 0);
    HYPRE_ParaSailsSetFilter(solver, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    double began = MPI_Wtime();

    require(HYPRE_ParaSailsSetup(solver, a, NULL, NULL) == 0, "the set-up failed");
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - began;

    HYPRE_ParaSailsDestroy(solver);
    return seconds;
}

int main(int count, char **arguments)
{
    enum { MOST_REPEATS = 1000 };
    double seconds[MOST_REPEATS];
    int rank, ranks;
    void *a;

    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    long repeats = count == 3 ? strtol(arguments[2], NULL, 10) : 0;

    require(repeats > 0 && repeats <= MOST_REPEATS, "usage: clspai-parasails MATRIX REPEATS");
    HYPRE_Init();
    HYPRE_IJMatrix matrix = distribute(arguments[1], rank, ranks);

    HYPRE_IJMatrixGetObject(matrix, &a);
    time_setup(a);
    for (long k = 0; k < repeats; k++)
        seconds[k] = time_setup(a);
    if (rank == 0)
        printf("{\"seconds\": %.9f, \"version\": \"%s\"}\n", median(seconds, (size_t)repeats), HYPRE_RELEASE_VERSION);
    HYPRE_IJMatrixDestroy(matrix);
    HYPRE_Finalize();
    MPI_Finalize();
    return 0;
}
