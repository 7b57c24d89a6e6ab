#include "piece.h"

#include "rows.h"

#include <string.h>

static PetscErrorCode form_x(const struct inverse *inverse, Mat a, Mat *x)
{
    PetscFunctionBegin;
    if (inverse->is_right)
        PetscCall(MatTranspose(a, MAT_INITIAL_MATRIX, x));
    else if (inverse->left)
        PetscCall(MatDuplicate(a, MAT_COPY_VALUES, x));
    else
        PetscCall(PetscObjectReference((PetscObject)(*x = a)));
    if (inverse->left)
        PetscCall(inverse->is_right ? MatDiagonalScale(*x, inverse->right, inverse->left)
                                    : MatDiagonalScale(*x, inverse->left, inverse->right));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Adaptive spai takes its candidates from the rows that meet a row's columns, so it steps against the edges too. */
static PetscErrorCode grow_both_ways(const struct inverse *inverse, Mat a, struct rows *rows)
{
    struct rows columns;
    Mat transposed = NULL;

    PetscFunctionBegin;
    if (!inverse->is_right)
        PetscCall(MatTranspose(a, MAT_INITIAL_MATRIX, &transposed));
    PetscCall(rows_take(transposed ? transposed : a, &columns));
    PetscCall(rows_grow(rows, &columns, inverse->levels));
    PetscCall(rows_free(&columns));
    PetscCall(MatDestroy(&transposed));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* A pattern of another size names nothing here, and the library refuses it. */
static PetscErrorCode include_pattern(const struct inverse *inverse, const clspai_matrix *pattern, struct rows *rows)
{
    PetscLayout layout = rows->layout;
    int64_t order = clspai_matrix_rows(pattern);
    PetscInt *start, *column, count = 0;

    PetscFunctionBegin;
    PetscCall(PetscMalloc2(order + 1, &start, clspai_matrix_entries(pattern), &column));
    if (order != layout->N || clspai_matrix_cols(pattern) != order ||
        clspai_matrix_export(inverse->device->context, pattern, INDEX_TYPE, 0, start, column, SCALAR_TYPE, NULL) !=
            CLSPAI_OK)
        order = 0;
    for (PetscInt i = 0; i < order; i++)
        for (PetscInt p = start[i]; p < start[i + 1]; p++) {
            PetscInt fitted = inverse->is_right ? column[p] : i;

            if (fitted >= layout->rstart && fitted < layout->rend)
                column[count++] = inverse->is_right ? i : column[p];
        }
    PetscCall(rows_include(rows, count, column));
    PetscCall(PetscFree2(start, column));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static clspai_status create_piece(const struct inverse *inverse, const struct rows *rows, clspai_piece **out)
{
    PetscLayout layout = rows->layout;

    return clspai_piece_create(inverse->device->context, layout->N, layout->rstart, layout->rend, rows->count,
                               INDEX_TYPE, rows->index, rows->start, rows->column, SCALAR_TYPE, rows->value, out);
}

PetscErrorCode piece_gather(struct inverse *inverse, Mat a, const clspai_matrix *pattern, clspai_piece **out,
                            clspai_status *status)
{
    const clspai_report *plan = inverse->plan;
    struct rows rows;
    Mat x = NULL;

    PetscFunctionBegin;
    PetscCall(form_x(inverse, a, &x));
    PetscCall(rows_take(x, &rows));
    if (rows.layout->size > 1) {
        if (clspai_report_number(plan, "adaptive") != 0 && strcmp(clspai_report_text(plan, "method"), "spai") == 0)
            PetscCall(grow_both_ways(inverse, a, &rows));
        else
            PetscCall(rows_grow(&rows, NULL, inverse->levels));
        if (pattern)
            PetscCall(include_pattern(inverse, pattern, &rows));
    }
    inverse->fetched_count = rows.count - rows.layout->n;
    PetscCall(PetscMalloc1(inverse->fetched_count, &inverse->fetched));
    PetscCall(PetscArraycpy(inverse->fetched, rows.index + rows.layout->n, inverse->fetched_count));
    *status = create_piece(inverse, &rows, out);
    PetscCall(rows_free(&rows));
    PetscCall(MatDestroy(&x));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode piece_gather_again(const struct inverse *inverse, Mat a, clspai_piece **out, clspai_status *status)
{
    struct rows rows;
    Mat x = NULL;

    PetscFunctionBegin;
    PetscCall(form_x(inverse, a, &x));
    PetscCall(rows_take(x, &rows));
    PetscCall(rows_fetch(&rows, inverse->fetched_count, inverse->fetched));
    *status = create_piece(inverse, &rows, out);
    PetscCall(rows_free(&rows));
    PetscCall(MatDestroy(&x));
    PetscFunctionReturn(PETSC_SUCCESS);
}
