/* Times the set-up of hypre's ParaSails on the pattern of A, with no threshold and no filter: the same M as static
 * spai.
 *
 * Usage: mpirun -n RANKS clspai-parasails MATRIX REPEATS. Prints the median, as JSON.
 */
#include "hypre_peer.h"
#include "median.h"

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
    HYPRE_IJMatrix matrix = distribute(arguments[1], 1, rank, ranks);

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
