/* A PETSc program that solves many cases in one start of MPI, for the tests beside it. It is not linked to clspai.
 *
 * Each line of the file that -cases names is the options of one case: PETSc's, and
 *   -matrix F,G,...  files of "order entries", then "row column real imaginary"; each in turn fills the same Mat
 *   -empty R         rank R owns no rows
 *   -as TYPE         converts the Mat, which has blocks of 2, before each solve
 *   -points F        a file of two numbers for each block of 2, which go to PCSetCoordinates
 *   -rigid           gives the Mat the rigid body modes of those points instead
 *   -apply           writes what the PC makes of b, even if M is no matrix
 *   -again           doubles the converted Mat in place after the solve, and solves again
 *   -cycles N        first sets up and destroys N solvers, noting the heap in use after each
 *   -out P           rank R writes what it saw to P.R as JSON, and the solver's view goes to P.view
 */
#include <malloc.h>
#include <petscksp.h>

enum { MOST_MATRICES = 4, BLOCK = 2 };

static double read_number(FILE *file)
{
    char word[64];

    return fscanf(file, "%63s", word) == 1 ? strtod(word, NULL) : 0;
}

static PetscErrorCode create_matrix(PetscInt order, Mat *a)
{
    PetscInt empty = -1, blocks = order / BLOCK, owners, turn, rows;
    PetscMPIInt rank, ranks;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCallMPI(MPI_Comm_size(PETSC_COMM_WORLD, &ranks));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-empty", &empty, NULL));
    owners = ranks - (empty >= 0);
    turn = rank - (empty >= 0 && rank > empty);
    rows = rank == empty ? 0 : BLOCK * (blocks * (turn + 1) / owners - blocks * turn / owners);
    rows += rank != empty && turn == owners - 1 ? order % BLOCK : 0;
    PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, rows, rows, order, order, PetscMin(rows, 64), NULL, 64, NULL, a));
    PetscCall(MatSetOption(*a, MAT_NEW_NONZERO_ALLOCATION_ERR, PETSC_FALSE));
    PetscFunctionReturn(0);
}

static PetscErrorCode fill_matrix(const char *path, Mat *a)
{
    PetscInt order, entries, first, last;
    FILE *file = fopen(path, "r");

    PetscFunctionBeginUser;
    PetscCheck(file, PETSC_COMM_SELF, PETSC_ERR_FILE_OPEN, "cannot open %s", path);
    order = (PetscInt)read_number(file);
    entries = (PetscInt)read_number(file);
    PetscCall(*a ? MatZeroEntries(*a) : create_matrix(order, a));
    PetscCall(MatGetOwnershipRange(*a, &first, &last));
    for (PetscInt k = 0; k < entries; k++) {
        PetscInt i = (PetscInt)read_number(file), j = (PetscInt)read_number(file);
        PetscReal parts[2];

        parts[0] = read_number(file);
        parts[1] = read_number(file);
        if (i >= first && i < last)
            PetscCall(MatSetValues(*a, 1, &i, 1, &j, (const PetscScalar *)parts, INSERT_VALUES));
    }
    fclose(file);
    PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

/* PETSc 3.24 converts a parallel AIJ matrix to SELL wrongly. */
static PetscErrorCode copy_to_sell(Mat a, Mat *out)
{
    PetscInt rows, first;

    PetscFunctionBeginUser;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(MatCreateSELL(PETSC_COMM_WORLD, rows, rows, PETSC_DETERMINE, PETSC_DETERMINE, 16, NULL, 16, NULL, out));
    PetscCall(MatGetOwnershipRange(a, &first, NULL));
    for (PetscInt i = first; i < first + rows; i++) {
        const PetscInt *column;
        const PetscScalar *value;
        PetscInt length;

        PetscCall(MatGetRow(a, i, &length, &column, &value));
        PetscCall(MatSetValues(*out, 1, &i, length, column, value, INSERT_VALUES));
        PetscCall(MatRestoreRow(a, i, &length, &column, &value));
    }
    PetscCall(MatAssemblyBegin(*out, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(*out, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode convert(Mat a, const char *type, Mat *out)
{
    Mat blocked;

    PetscFunctionBeginUser;
    PetscCall(MatDuplicate(a, MAT_COPY_VALUES, &blocked));
    PetscCall(MatSetBlockSize(blocked, BLOCK));
    if (strcmp(type, MATSBAIJ) == 0)
        PetscCall(MatSetOption(blocked, MAT_SYMMETRIC, PETSC_TRUE));
    if (strcmp(type, MATNEST) == 0)
        PetscCall(MatCreateNest(PETSC_COMM_WORLD, 1, NULL, 1, NULL, &blocked, out));
    else if (strcmp(type, MATSELL) == 0)
        PetscCall(copy_to_sell(blocked, out));
    else if (strcmp(type, "transpose") == 0)
        PetscCall(MatCreateTranspose(blocked, out));
    else if (strcmp(type, MATCOMPOSITE) == 0)
        PetscCall(MatCreateComposite(PETSC_COMM_WORLD, 1, &blocked, out));
    else
        PetscCall(MatConvert(blocked, type, MAT_INITIAL_MATRIX, out));
    PetscCall(MatDestroy(&blocked));
    PetscFunctionReturn(0);
}

static PetscErrorCode set_operator(KSP ksp, Mat a)
{
    char type[64] = "";
    Mat converted = NULL;

    PetscFunctionBeginUser;
    PetscCall(PetscOptionsGetString(NULL, NULL, "-as", type, sizeof type, NULL));
    if (*type)
        PetscCall(convert(a, type, &converted));
    PetscCall(KSPSetOperators(ksp, a, converted ? converted : a));
    PetscCall(MatDestroy(&converted));
    PetscFunctionReturn(0);
}

static PetscErrorCode give_points(KSP ksp)
{
    char path[PETSC_MAX_PATH_LEN];
    PetscBool has_points, is_rigid;
    PetscInt first, last;
    PetscReal *points;
    FILE *file;
    Mat a;
    PC pc;

    PetscFunctionBeginUser;
    PetscCall(PetscOptionsGetString(NULL, NULL, "-points", path, sizeof path, &has_points));
    PetscCall(PetscOptionsHasName(NULL, NULL, "-rigid", &is_rigid));
    if (!has_points)
        PetscFunctionReturn(0);
    PetscCall(KSPGetOperators(ksp, NULL, &a));
    PetscCall(MatGetOwnershipRange(a, &first, &last));
    PetscCall(PetscMalloc1(last + 1, &points));
    PetscCall(PetscFOpen(PETSC_COMM_SELF, path, "r", &file));
    for (PetscInt i = 0; i < last; i++)
        points[i] = read_number(file);
    PetscCall(PetscFClose(PETSC_COMM_SELF, file));
    if (is_rigid) {
        MatNullSpace modes;
        Vec places;

        PetscCall(VecCreateMPI(PETSC_COMM_WORLD, last - first, PETSC_DETERMINE, &places));
        PetscCall(VecSetBlockSize(places, BLOCK));
        for (PetscInt i = first; i < last; i++)
            PetscCall(VecSetValue(places, i, points[i], INSERT_VALUES));
        PetscCall(VecAssemblyBegin(places));
        PetscCall(VecAssemblyEnd(places));
        PetscCall(MatNullSpaceCreateRigidBody(places, &modes));
        PetscCall(MatSetNearNullSpace(a, modes));
        PetscCall(MatNullSpaceDestroy(&modes));
        PetscCall(VecDestroy(&places));
    } else {
        PetscCall(KSPGetPC(ksp, &pc));
        PetscCall(PCSetCoordinates(pc, BLOCK, (last - first) / BLOCK, points + first));
    }
    PetscCall(PetscFree(points));
    PetscFunctionReturn(0);
}

/* Since the program began. */
static PetscErrorCode count_set_ups(int *out)
{
    PetscEventPerfInfo info;
    PetscLogEvent event;

    PetscFunctionBeginUser;
    PetscCall(PetscLogEventGetId("PCSetUp", &event));
    PetscCall(PetscLogEventGetPerfInfo(0, event, &info));
    *out = info.count;
    PetscFunctionReturn(0);
}

static PetscErrorCode write_cycles(FILE *out, Mat a, PetscInt cycles)
{
    PetscFunctionBeginUser;
    fprintf(out, "\"heap\": [");
    for (PetscInt cycle = 0; cycle < cycles; cycle++) {
        KSP ksp;

        PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
        PetscCall(set_operator(ksp, a));
        PetscCall(KSPSetFromOptions(ksp));
        PetscCall(KSPSetUp(ksp));
        PetscCall(KSPDestroy(&ksp));
        fprintf(out, "%s%zu", cycle ? ", " : "", mallinfo2().uordblks + mallinfo2().hblkhd);
    }
    fprintf(out, "], ");
    PetscFunctionReturn(0);
}

static PetscErrorCode write_vector(FILE *out, const char *name, Vec x)
{
    const PetscScalar *values;
    PetscInt count;

    PetscFunctionBeginUser;
    PetscCall(VecGetLocalSize(x, &count));
    PetscCall(VecGetArrayRead(x, &values));
    fprintf(out, "\"%s\": [", name);
    for (PetscInt i = 0; i < count; i++)
        fprintf(out, "%s[%.17g, %.17g]", i ? ", " : "", PetscRealPart(values[i]), PetscImaginaryPart(values[i]));
    fprintf(out, "], ");
    PetscCall(VecRestoreArrayRead(x, &values));
    PetscFunctionReturn(0);
}

static PetscErrorCode write_matrix(FILE *out, Mat m)
{
    PetscInt first, last, count = 0;

    PetscFunctionBeginUser;
    PetscCall(MatGetOwnershipRange(m, &first, &last));
    fprintf(out, "\"m\": [");
    for (PetscInt i = first; i < last; i++) {
        const PetscInt *column;
        const PetscScalar *value;
        PetscInt length;

        PetscCall(MatGetRow(m, i, &length, &column, &value));
        for (PetscInt p = 0; p < length; p++)
            fprintf(out, "%s[%d, %d, %.17g, %.17g]", count++ ? ", " : "", (int)i, (int)column[p],
                    PetscRealPart(value[p]), PetscImaginaryPart(value[p]));
        PetscCall(MatRestoreRow(m, i, &length, &column, &value));
    }
    fprintf(out, "], ");
    PetscFunctionReturn(0);
}

/* M, and what it and its transpose make of b. */
static PetscErrorCode write_preconditioner(FILE *out, PC pc, Vec b, Vec y)
{
    PetscBool applies;
    PetscObject m;

    PetscFunctionBeginUser;
    PetscCall(PetscObjectQuery((PetscObject)pc, "clspai_matrix", &m));
    PetscCall(PetscOptionsHasName(NULL, NULL, "-apply", &applies));
    if (m)
        PetscCall(write_matrix(out, (Mat)m));
    if (m || applies) {
        PetscCall(write_vector(out, "b", b));
        PetscCall(PCApply(pc, b, y));
        PetscCall(write_vector(out, "applied", y));
        PetscCall(PCApplyTranspose(pc, b, y));
        PetscCall(write_vector(out, "transposed", y));
    }
    PetscFunctionReturn(0);
}

/* The same b on any number of ranks. */
static PetscErrorCode solve(FILE *out, KSP ksp, Mat a, PetscBool is_last)
{
    PetscInt first, last, iterations;
    KSPConvergedReason reason;
    PCFailedReason failed;
    PetscBool has_guess;
    int before = 0, after = 0;
    Vec x, b;
    PC pc;

    PetscFunctionBeginUser;
    PetscCall(MatCreateVecs(a, &x, &b));
    PetscCall(VecGetOwnershipRange(b, &first, &last));
    for (PetscInt i = first; i < last; i++) {
        PetscReal parts[] = {sin(1.0 + (double)i * (double)i), cos((double)i)};

        PetscCall(VecSetValues(b, 1, &i, (const PetscScalar *)parts, INSERT_VALUES));
    }
    PetscCall(VecAssemblyBegin(b));
    PetscCall(VecAssemblyEnd(b));
    PetscCall(VecSet(x, 7));
    PetscCall(count_set_ups(&before));
    PetscCall(KSPSolve(ksp, b, x));
    PetscCall(count_set_ups(&after));
    PetscCall(KSPGetInitialGuessNonzero(ksp, &has_guess));
    PetscCall(KSPGetConvergedReason(ksp, &reason));
    PetscCall(KSPGetIterationNumber(ksp, &iterations));
    PetscCall(KSPGetPC(ksp, &pc));
    PetscCall(PCGetFailedReason(pc, &failed));
    if (is_last) {
        fprintf(out, "\"reason\": \"%s\", \"iterations\": %d, \"failed\": %d, ", KSPConvergedReasons[reason],
                (int)iterations, (int)failed);
        fprintf(out, "\"set_ups\": %d, \"has_guess\": %d, ", after - before, (int)has_guess);
        if (reason > 0 && !failed)
            PetscCall(write_vector(out, "x", x));
        PetscCall(write_preconditioner(out, pc, b, x));
    }
    PetscCall(VecDestroy(&x));
    PetscCall(VecDestroy(&b));
    PetscFunctionReturn(0);
}

static PetscErrorCode solve_and_double(KSP ksp, Mat a)
{
    Mat converted;

    PetscFunctionBeginUser;
    PetscCall(solve(NULL, ksp, a, PETSC_FALSE));
    PetscCall(KSPGetOperators(ksp, NULL, &converted));
    PetscCall(MatScale(converted, 2));
    PetscCall(MatAssemblyBegin(converted, MAT_FINAL_ASSEMBLY));
    PetscCall(MatAssemblyEnd(converted, MAT_FINAL_ASSEMBLY));
    PetscFunctionReturn(0);
}

static PetscErrorCode run_case(void)
{
    char *matrices[MOST_MATRICES], prefix[1024], path[PETSC_MAX_PATH_LEN];
    PetscInt count = MOST_MATRICES, cycles = 0;
    PetscViewer viewer;
    PetscBool again;
    PetscMPIInt rank;
    Mat a = NULL;
    FILE *out;
    KSP ksp;

    PetscFunctionBeginUser;
    PetscCallMPI(MPI_Comm_rank(PETSC_COMM_WORLD, &rank));
    PetscCall(PetscOptionsGetStringArray(NULL, NULL, "-matrix", matrices, &count, NULL));
    PetscCall(PetscOptionsGetString(NULL, NULL, "-out", prefix, sizeof prefix, NULL));
    PetscCall(PetscOptionsGetInt(NULL, NULL, "-cycles", &cycles, NULL));
    PetscCall(PetscSNPrintf(path, sizeof path, "%s.%d", prefix, rank));
    PetscCall(PetscFOpen(PETSC_COMM_SELF, path, "w", &out));
    fprintf(out, "{");
    PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
    for (PetscInt k = 0; k < count; k++) {
        PetscCall(fill_matrix(matrices[k], &a));
        PetscCall(PetscFree(matrices[k]));
        if (cycles > 0)
            PetscCall(write_cycles(out, a, cycles));
        PetscCall(set_operator(ksp, a));
        PetscCall(KSPSetFromOptions(ksp));
        PetscCall(give_points(ksp));
        PetscCall(PetscOptionsHasName(NULL, NULL, "-again", &again));
        if (again)
            PetscCall(solve_and_double(ksp, a));
        PetscCall(solve(out, ksp, a, k + 1 == count ? PETSC_TRUE : PETSC_FALSE));
    }
    fprintf(out, "\"rank\": %d}\n", rank);
    PetscCall(PetscFClose(PETSC_COMM_SELF, out));

    PetscCall(PetscSNPrintf(path, sizeof path, "%s.view", prefix));
    PetscCall(PetscViewerASCIIOpen(PETSC_COMM_WORLD, path, &viewer));
    PetscCall(PetscViewerPushFormat(viewer, PETSC_VIEWER_ASCII_INFO_DETAIL));
    PetscCall(KSPView(ksp, viewer));
    PetscCall(PetscViewerPopFormat(viewer));
    PetscCall(PetscViewerDestroy(&viewer));
    PetscCall(KSPDestroy(&ksp));
    PetscCall(MatDestroy(&a));
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    char path[PETSC_MAX_PATH_LEN], line[4096];
    FILE *cases;

    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscLogDefaultBegin());
    PetscCall(PetscOptionsGetString(NULL, NULL, "-cases", path, sizeof path, NULL));
    PetscCall(PetscFOpen(PETSC_COMM_SELF, path, "r", &cases));
    while (fgets(line, sizeof line, cases)) {
        PetscOptions options;

        line[strcspn(line, "\n")] = '\0';
        PetscCall(PetscOptionsCreate(&options));
        PetscCall(PetscOptionsInsertString(options, line));
        PetscCall(PetscOptionsPush(options));
        PetscCall(run_case());
        PetscCall(PetscOptionsPop());
        PetscCall(PetscOptionsDestroy(&options));
    }
    PetscCall(PetscFClose(PETSC_COMM_SELF, cases));
    return PetscFinalize();
}
