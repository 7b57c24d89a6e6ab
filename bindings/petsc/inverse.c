#include "inverse.h"

#include "piece.h"
#include "scaling.h"

#include <string.h>

enum { LAST_RESORT = -1 }; /* as a choice */

static int plan_says(const struct inverse *inverse, const char *name, const char *word)
{
    return strcmp(clspai_report_text(inverse->plan, name), word) == 0;
}

int inverse_is_hermitian(const struct inverse *inverse)
{
    return !plan_says(inverse, "method", "spai") && !plan_says(inverse, "method", "isai");
}

/* Only fsai reports a sign, and only on a rank that has rows. A rank whose G is diagonal may have only held rows,
 * whose sign is arbitrary, so it has a say only if all are like it. */
static PetscErrorCode agree_on_sign(struct inverse *inverse, MPI_Comm comm, struct outcome *outcome)
{
    double negative = clspai_report_number(inverse->report, "negative_definite");
    int is_coupled = clspai_report_number(inverse->report, "entries") > clspai_report_number(inverse->report, "rows");
    int votes[] = {is_coupled && negative == 0, is_coupled && negative == 1, negative == 0, negative == 1};
    const int *has_sign;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, votes, 4, MPI_INT, MPI_LOR, comm));
    has_sign = votes[0] || votes[1] ? votes : votes + 2;
    inverse->is_negative = has_sign[1] ? PETSC_TRUE : PETSC_FALSE;
    if (has_sign[0] && has_sign[1])
        PetscCall(
            outcome_refuse("fsai needs a definite matrix, but the diagonal is positive on some ranks and negative "
                           "on others; use -pc_clspai_method spai",
                           outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode create_m(struct inverse *inverse, Mat a, const PetscInt start[], const PetscInt column[],
                               const PetscScalar value[])
{
    PetscInt rows, order;
    MatType type;
    Mat w;

    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(MatGetSize(a, &order, NULL));
    PetscCall(MatCreate(COMM(a), &w));
    PetscCall(MatSetSizes(w, rows, rows, order, order));
    /* A's own kind of AIJ applies M where A is applied: on the GPU, if the vectors are there. */
    PetscCall(MatGetType(a, &type));
    PetscCall(MatSetType(w, type));
    PetscCall(MatSeqAIJSetPreallocationCSR(w, start, column, value));
    PetscCall(MatMPIAIJSetPreallocationCSR(w, start, column, value));
    if (inverse->is_right) {
        PetscCall(MatTranspose(w, MAT_INITIAL_MATRIX, &inverse->m));
        PetscCall(MatDestroy(&w));
    } else {
        inverse->m = w;
    }
    if (inverse->left)
        PetscCall(MatDiagonalScale(inverse->m, inverse->right, inverse->left));
    if (plan_says(inverse, "method", "fsai") && !inverse->work)
        PetscCall(MatCreateVecs(inverse->m, NULL, &inverse->work));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Joins the ranks' ranges into M, if each was fitted. `status` says how this rank's was. */
static PetscErrorCode assemble(struct inverse *inverse, Mat a, clspai_status status, struct outcome *outcome)
{
    int64_t entries = clspai_range_entries(inverse->range);
    PetscInt rows, *start, *column;
    PetscScalar *value;

    PetscFunctionBegin;
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    PetscCall(PetscMalloc3(rows + 1, &start, entries + 1, &column, entries + 1, &value));
    clspai_report_destroy(inverse->report);
    inverse->report = NULL;
    if (status == CLSPAI_OK)
        status = clspai_range_describe(inverse->range, &inverse->report);
    if (status == CLSPAI_OK)
        status = clspai_range_export(inverse->range, INDEX_TYPE, start, column, SCALAR_TYPE, value);
    for (int64_t p = 0; p < entries && status == CLSPAI_OK && inverse->is_last_resort; p++)
        value[p] = PetscAbsScalar(value[p]);
    PetscCall(outcome_agree(COMM(a), inverse->device->context, status, outcome));
    if (outcome->status == CLSPAI_OK)
        PetscCall(agree_on_sign(inverse, COMM(a), outcome));
    if (outcome->status == CLSPAI_OK)
        PetscCall(create_m(inverse, a, start, column, value));
    PetscCall(PetscFree3(start, column, value));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode follow_plan(struct inverse *inverse, Mat a, clspai_options *options, const clspai_matrix *pattern,
                                  struct outcome *outcome)
{
    clspai_context *context = inverse->device->context;
    clspai_piece *piece = NULL;
    PetscMPIInt ranks;
    PetscInt rows;
    clspai_status status = CLSPAI_OK;

    PetscFunctionBegin;
    PetscCallMPI(MPI_Comm_size(COMM(a), &ranks));
    PetscCall(MatGetLocalSize(a, &rows, NULL));
    if (ranks > 1 && plan_says(inverse, "scale", "match"))
        PetscFunctionReturn(
            outcome_refuse("-pc_clspai_scale match needs all of A on one rank; use -pc_clspai_scale diag", outcome));
    if (plan_says(inverse, "scale", "diag") && !plan_says(inverse, "method", "fsai"))
        PetscCall(scaling_equilibrate(a, &inverse->left, &inverse->right));
    inverse->is_right = plan_says(inverse, "side", "right") ? PETSC_TRUE : PETSC_FALSE;
    PetscCall(piece_gather(inverse, a, pattern, &piece, &status));
    if (status == CLSPAI_OK && inverse->left)
        status = clspai_options_set(context, options, "scale", "none");
    if (status == CLSPAI_OK && rows > 0)
        status = shared_device_open(inverse->device);
    if (status == CLSPAI_OK)
        status = clspai_range_create(context, piece, options, &inverse->range);
    clspai_piece_destroy(piece);
    PetscCall(assemble(inverse, a, status, outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* One of the ways to build M that the settings leave, with rows of at most `longest` entries unless that is 0. */
static PetscErrorCode try_choice(struct inverse *inverse, Mat a, const struct settings *settings, int choice,
                                 PetscInt longest, struct outcome *outcome)
{
    clspai_options *options = NULL;
    clspai_matrix *pattern = NULL;
    clspai_context *context;
    clspai_status status;

    PetscFunctionBegin;
    PetscCall(inverse_free(inverse));
    PetscCall(shared_device_find(settings->device, &inverse->device));
    context = inverse->device->context;
    status = settings_to_options(settings, context, &options, &pattern);
    if (status == CLSPAI_OK && longest > 0)
        status = clspai_options_set_integer(context, options, "max-entries", longest);
    inverse->is_last_resort = choice == LAST_RESORT ? PETSC_TRUE : PETSC_FALSE;
    if (status == CLSPAI_OK && inverse->is_last_resort)
        status = clspai_options_set(context, options, "method", "jacobi");
    if (status == CLSPAI_OK && inverse->is_last_resort)
        status = clspai_options_set(context, options, "adaptive", "false");
    if (status == CLSPAI_OK)
        status = clspai_range_plan(context, options, PetscMax(choice, 0), &inverse->plan);
    PetscCall(outcome_agree(COMM(a), context, status, outcome));
    if (outcome->status == CLSPAI_OK) {
        inverse->levels = clspai_report_number(inverse->plan, "adaptive") != 0
                              ? settings->overlap
                              : (PetscInt)clspai_report_number(inverse->plan, "levels");
        PetscCall(follow_plan(inverse, a, options, pattern, outcome));
    } else {
        PetscCall(inverse_free(inverse));
    }
    clspai_options_destroy(options);
    clspai_matrix_destroy(pattern);
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Builds M again with shorter rows where it has passed auto's bound on the fill. */
static PetscErrorCode bound_fill(struct inverse *inverse, Mat a, const struct settings *settings, int choice,
                                 struct outcome *outcome)
{
    double entries = 0, most;
    PetscInt order;
    MatInfo info;

    PetscFunctionBegin;
    PetscCall(MatGetSize(a, &order, NULL));
    PetscCall(MatGetInfo(a, MAT_GLOBAL_SUM, &info));
    PetscCall(inverse_total(inverse, "entries", &entries));
    most = clspai_report_number(inverse->plan, "most_fill") * info.nz_used;
    if (entries > most)
        PetscCall(try_choice(inverse, a, settings, choice, PetscMax(1, (PetscInt)(most / (double)order)), outcome));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* The library's advice, after the semicolon, is of no use to CG. */
static PetscErrorCode warn_of_last_resort(Mat a, const struct outcome *outcome)
{
    return PetscFPrintf(COMM(a), PETSC_STDERR,
                        "clspai: M is only a diagonal, since this KSP needs a Hermitian M and %.*s; -ksp_type gmres "
                        "can take a better one\n",
                        (int)strcspn(outcome->message, ";"), outcome->message);
}

PetscErrorCode inverse_build(struct inverse *inverse, Mat a, const struct settings *settings, struct outcome *outcome)
{
    int choice = 0, is_restricted = settings->needs_hermitian && settings_name(settings, "auto");

    PetscFunctionBegin;
    PetscCall(try_choice(inverse, a, settings, choice, 0, outcome));
    if (is_restricted && outcome->status == CLSPAI_OK && !inverse_is_hermitian(inverse))
        PetscCall(outcome_refuse("the other -pc_clspai_ options rule out fsai", outcome));
    if (is_restricted && outcome->status == CLSPAI_ERROR_UNSUITABLE) {
        PetscCall(warn_of_last_resort(a, outcome));
        PetscCall(try_choice(inverse, a, settings, choice = LAST_RESORT, 0, outcome));
    }
    while (!is_restricted && outcome->status == CLSPAI_ERROR_UNSUITABLE &&
           choice + 1 < clspai_report_number(inverse->plan, "choices")) {
        PetscCall(PetscInfo(a, "auto goes on to its next choice, since %s\n", outcome->message));
        PetscCall(try_choice(inverse, a, settings, ++choice, 0, outcome));
    }
    if (outcome->status == CLSPAI_OK)
        PetscCall(bound_fill(inverse, a, settings, choice, outcome));
    if (outcome->status != CLSPAI_OK || !settings->refresh) {
        clspai_range_destroy(inverse->range);
        inverse->range = NULL;
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode inverse_refresh(struct inverse *inverse, Mat a, struct outcome *outcome)
{
    clspai_piece *piece = NULL;
    clspai_status status = CLSPAI_OK;

    PetscFunctionBegin;
    PetscCall(MatDestroy(&inverse->m));
    PetscCall(piece_gather_again(inverse, a, &piece, &status));
    if (status == CLSPAI_OK)
        status = clspai_range_refresh(inverse->range, piece);
    clspai_piece_destroy(piece);
    PetscCall(assemble(inverse, a, status, outcome));
    inverse->refreshes++;
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode inverse_free(struct inverse *inverse)
{
    PetscFunctionBegin;
    PetscCall(MatDestroy(&inverse->m));
    PetscCall(VecDestroy(&inverse->work));
    PetscCall(VecDestroy(&inverse->left));
    PetscCall(VecDestroy(&inverse->right));
    PetscCall(PetscFree(inverse->fetched));
    clspai_report_destroy(inverse->plan);
    clspai_report_destroy(inverse->report);
    clspai_range_destroy(inverse->range);
    *inverse = (struct inverse){0};
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode inverse_total(const struct inverse *inverse, const char *name, double *out)
{
    double own = clspai_report_number(inverse->report, name);

    PetscFunctionBegin;
    own = isnan(own) ? 0 : own;
    PetscCallMPI(MPI_Allreduce(&own, out, 1, MPI_DOUBLE, MPI_SUM, COMM(inverse->m)));
    PetscFunctionReturn(PETSC_SUCCESS);
}
