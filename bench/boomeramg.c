/* Times hypre's BoomerAMG inside CG or BiCGSTAB, for b = 1 and x0 = 0. It tries a few usual settings once each, and
 * repeats the fastest that converges.
 *
 * Usage: mpirun -n RANKS clspai-boomeramg MATRIX cg|bicgstab BLOCK RTOL REPEATS. Prints the medians, as JSON.
 */
#include "hypre_peer.h"
#include "median.h"

#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 1000, MOST_REPEATS = 1000 };

struct problem {
    HYPRE_ParCSRMatrix a;
    HYPRE_ParVector b, x, r;
    int is_definite, block;
    double rtol;
};

/* With hypre's defaults otherwise: HMIS coarsening, and extended+i interpolation cut to 4 entries. */
static const struct setting {
    double strength;
    int aggressive_levels;
} settings[] = {{0.25, 0}, {0.25, 1}, {0.5, 0}, {0.5, 1}};

struct run {
    double setup, solve, residual;
    HYPRE_Int iterations;
};

/* The same on every rank, so that all choose the same setting. */
static double now(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime();

    MPI_Bcast(&seconds, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    return seconds;
}

static HYPRE_ParVector create_vector(HYPRE_IJMatrix like, HYPRE_IJVector *owner)
{
    HYPRE_BigInt first, last, unused;
    void *vector;

    HYPRE_IJMatrixGetLocalRange(like, &first, &last, &unused, &unused);
    HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, owner);
    HYPRE_IJVectorSetObjectType(*owner, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(*owner);
    HYPRE_IJVectorAssemble(*owner);
    HYPRE_IJVectorGetObject(*owner, &vector);
    return vector;
}

static double true_residual(const struct problem *problem)
{
    double r, b;

    HYPRE_ParVectorCopy(problem->b, problem->r);
    HYPRE_ParCSRMatrixMatvec(-1, problem->a, problem->x, 1, problem->r);
    HYPRE_ParVectorInnerProd(problem->r, problem->r, &r);
    HYPRE_ParVectorInnerProd(problem->b, problem->b, &b);
    return sqrt(r / b);
}

static HYPRE_Solver create_cycle(const struct problem *problem, struct setting setting)
{
    HYPRE_Solver cycle;

    HYPRE_BoomerAMGCreate(&cycle);
    HYPRE_BoomerAMGSetMaxIter(cycle, 1);
    HYPRE_BoomerAMGSetTol(cycle, 0);
    HYPRE_BoomerAMGSetStrongThreshold(cycle, setting.strength);
    HYPRE_BoomerAMGSetAggNumLevels(cycle, setting.aggressive_levels);
    HYPRE_BoomerAMGSetNumFunctions(cycle, problem->block);
    return cycle;
}

static struct run solve(const struct problem *problem, struct setting setting)
{
    HYPRE_Solver cycle = create_cycle(problem, setting), krylov;
    int is_cg = problem->is_definite;
    struct run run;

#define KRYLOV(name) (is_cg ? HYPRE_ParCSRPCG##name : HYPRE_ParCSRBiCGSTAB##name)
    HYPRE_ParVectorSetConstantValues(problem->x, 0);
    KRYLOV(Create)(MPI_COMM_WORLD, &krylov);
    KRYLOV(SetTol)(krylov, problem->rtol);
    KRYLOV(SetMaxIter)(krylov, MOST_ITERATIONS);
    KRYLOV(SetPrecond)(krylov, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, cycle);
    if (is_cg)
        HYPRE_ParCSRPCGSetTwoNorm(krylov, 1);
    double began = now();

    KRYLOV(Setup)(krylov, problem->a, problem->b, problem->x);
    run.setup = now() - began;
    KRYLOV(Solve)(krylov, problem->a, problem->b, problem->x);
    run.solve = now() - began - run.setup;
    KRYLOV(GetNumIterations)(krylov, &run.iterations);
    KRYLOV(Destroy)(krylov);
#undef KRYLOV
    HYPRE_BoomerAMGDestroy(cycle);
    HYPRE_ClearAllErrors();
    run.residual = true_residual(problem);
    return run;
}

/* NULL if none converges. The true residual may lie a little above the one that the recurrence sees. */
static const struct setting *fastest_setting(const struct problem *problem)
{
    const struct setting *fastest = NULL;
    double least = INFINITY;

    for (size_t k = 0; k < sizeof settings / sizeof *settings; k++) {
        struct run run = solve(problem, settings[k]);

        if (run.residual <= 2 * problem->rtol && run.setup + run.solve < least) {
            least = run.setup + run.solve;
            fastest = &settings[k];
        }
    }
    return fastest;
}

static void measure(const struct problem *problem, size_t repeats, int prints)
{
    const struct setting *setting = fastest_setting(problem);
    double setups[MOST_REPEATS], solves[MOST_REPEATS];
    struct run run = {0};

    for (size_t k = 0; k < repeats && setting; k++) {
        run = solve(problem, *setting);
        setups[k] = run.setup;
        solves[k] = run.solve;
    }
    if (prints && setting)
        printf("{\"converged\": true, \"version\": \"%s\", \"setup\": %.9f, \"solve\": %.9f, \"iterations\": %d}\n",
               HYPRE_RELEASE_VERSION, median(setups, repeats), median(solves, repeats), (int)run.iterations);
    else if (prints)
        printf("{\"converged\": false, \"version\": \"%s\"}\n", HYPRE_RELEASE_VERSION);
}

int main(int count, char **arguments)
{
    static const char usage[] = "usage: clspai-boomeramg MATRIX cg|bicgstab BLOCK RTOL REPEATS";
    HYPRE_IJVector vectors[3];
    int rank, ranks;
    void *a;

    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    require(count == 6, usage);
    struct problem problem = {.is_definite = strcmp(arguments[2], "cg") == 0,
                              .block = (int)strtol(arguments[3], NULL, 10),
                              .rtol = strtod(arguments[4], NULL)};
    long repeats = strtol(arguments[5], NULL, 10);

    require(problem.block > 0 && problem.rtol > 0 && repeats > 0 && repeats <= MOST_REPEATS, usage);
    HYPRE_Init();
    HYPRE_IJMatrix matrix = distribute(arguments[1], problem.block, rank, ranks);

    HYPRE_IJMatrixGetObject(matrix, &a);
    problem.a = a;
    problem.b = create_vector(matrix, &vectors[0]);
    problem.x = create_vector(matrix, &vectors[1]);
    problem.r = create_vector(matrix, &vectors[2]);
    HYPRE_ParVectorSetConstantValues(problem.b, 1);
    measure(&problem, (size_t)repeats, rank == 0);
    for (int k = 0; k < 3; k++)
        HYPRE_IJVectorDestroy(vectors[k]);
    HYPRE_IJMatrixDestroy(matrix);
    HYPRE_Finalize();
    MPI_Finalize();
    return 0;
}
