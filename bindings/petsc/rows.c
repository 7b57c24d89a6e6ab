#include "rows.h"

#include <petscsf.h>

PetscErrorCode rows_take(Mat a, struct rows *out)
{
    struct rows rows = {0};
    MatInfo info;

    PetscFunctionBegin;
    PetscCall(MatGetLayouts(a, &rows.layout, NULL));
    PetscCall(MatGetInfo(a, MAT_LOCAL, &info));
    rows.count = rows.layout->n;
    PetscCall(PetscMalloc1(rows.count + 1, &rows.index));
    PetscCall(PetscCalloc1(rows.count + 1, &rows.start));
    PetscCall(PetscMalloc1((size_t)info.nz_used + 1, &rows.column));
    PetscCall(PetscMalloc1((size_t)info.nz_used + 1, &rows.value));
    for (PetscInt k = 0; k < rows.count; k++) {
        const PetscInt *column;
        const PetscScalar *value;
        PetscInt length;

        rows.index[k] = rows.layout->rstart + k;
        PetscCall(MatGetRow(a, rows.index[k], &length, &column, &value));
        PetscCall(PetscArraycpy(rows.column + rows.start[k], column, length));
        PetscCall(PetscArraycpy(rows.value + rows.start[k], value, length));
        rows.start[k + 1] = rows.start[k] + length;
        PetscCall(MatRestoreRow(a, rows.index[k], &length, &column, &value));
    }
    *out = rows;
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode rows_free(struct rows *rows)
{
    PetscFunctionBegin;
    PetscCall(PetscFree(rows->index));
    PetscCall(PetscFree(rows->start));
    PetscCall(PetscFree(rows->column));
    PetscCall(PetscFree(rows->value));
    PetscFunctionReturn(PETSC_SUCCESS);
}

static PetscErrorCode broadcast(PetscSF forest, MPI_Datatype type, const void *roots, void *leaves)
{
    PetscFunctionBegin;
    PetscCall(PetscSFBcastBegin(forest, type, roots, leaves, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(forest, type, roots, leaves, MPI_REPLACE));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Appends the rows' indices and starts, and says where each of their entries lies on its owner. */
static PetscErrorCode locate_entries(struct rows *rows, PetscInt count, const PetscInt wanted[], PetscSFNode **out)
{
    PetscInt *begin, *end, *start;
    const PetscSFNode *owner;
    PetscSF forest;

    PetscFunctionBegin;
    PetscCall(PetscMalloc2(count, &begin, count, &end));
    PetscCall(PetscSFCreate(rows->layout->comm, &forest));
    PetscCall(PetscSFSetGraphLayout(forest, rows->layout, count, NULL, PETSC_COPY_VALUES, wanted));
    PetscCall(PetscSFGetGraph(forest, NULL, NULL, NULL, &owner));
    PetscCall(broadcast(forest, MPIU_INT, rows->start, begin));
    PetscCall(broadcast(forest, MPIU_INT, rows->start + 1, end));

    PetscCall(PetscRealloc((size_t)(rows->count + count + 1) * sizeof *rows->index, &rows->index));
    PetscCall(PetscRealloc((size_t)(rows->count + count + 1) * sizeof *rows->start, &rows->start));
    PetscCall(PetscArraycpy(rows->index + rows->count, wanted, count));
    start = rows->start + rows->count;
    rows->count += count;
    for (PetscInt k = 0; k < count; k++)
        PetscCall(PetscIntSumError(start[k], end[k] - begin[k], &start[k + 1]));
    PetscCall(PetscMalloc1(start[count] - start[0], out));
    for (PetscInt k = 0, p = 0; k < count; k++)
        for (PetscInt q = begin[k]; q < end[k]; q++)
            (*out)[p++] = (PetscSFNode){owner[k].rank, q};
    PetscCall(PetscSFDestroy(&forest));
    PetscCall(PetscFree2(begin, end));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode rows_fetch(struct rows *rows, PetscInt count, const PetscInt wanted[])
{
    PetscInt before = rows->start[rows->count], after;
    PetscSFNode *entries = NULL;
    PetscSF forest;

    PetscFunctionBegin;
    PetscCall(locate_entries(rows, count, wanted, &entries));
    after = rows->start[rows->count];
    PetscCall(PetscRealloc(((size_t)after + 1) * sizeof *rows->column, &rows->column));
    PetscCall(PetscRealloc(((size_t)after + 1) * sizeof *rows->value, &rows->value));
    PetscCall(PetscSFCreate(rows->layout->comm, &forest));
    PetscCall(PetscSFSetGraph(forest, rows->start[rows->layout->n], after - before, NULL, PETSC_OWN_POINTER, entries,
                              PETSC_OWN_POINTER));
    PetscCall(broadcast(forest, MPIU_INT, rows->column, rows->column + before));
    PetscCall(broadcast(forest, MPIU_SCALAR, rows->value, rows->value + before));
    PetscCall(PetscSFDestroy(&forest));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Those of the wanted rows that are not there, once each. */
static PetscErrorCode find_missing(const struct rows *rows, PetscInt count, const PetscInt wanted[],
                                   PetscInt *missing_count, PetscInt **missing)
{
    PetscInt own = rows->layout->n, outside = 0, *copied, place;

    PetscFunctionBegin;
    PetscCall(PetscMalloc1(count, missing));
    for (PetscInt k = 0; k < count; k++)
        if (wanted[k] < rows->layout->rstart || wanted[k] >= rows->layout->rend)
            (*missing)[outside++] = wanted[k];
    PetscCall(PetscSortRemoveDupsInt(&outside, *missing));
    PetscCall(PetscMalloc1(rows->count - own, &copied));
    PetscCall(PetscArraycpy(copied, rows->index + own, rows->count - own));
    PetscCall(PetscSortInt(rows->count - own, copied));
    *missing_count = 0;
    for (PetscInt k = 0; k < outside; k++) {
        PetscCall(PetscFindInt((*missing)[k], rows->count - own, copied, &place));
        if (place < 0)
            (*missing)[(*missing_count)++] = (*missing)[k];
    }
    PetscCall(PetscFree(copied));
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode rows_include(struct rows *rows, PetscInt count, const PetscInt wanted[])
{
    PetscInt missing_count = 0, *missing = NULL;

    PetscFunctionBegin;
    PetscCall(find_missing(rows, count, wanted, &missing_count, &missing));
    PetscCall(rows_fetch(rows, missing_count, missing));
    PetscCall(PetscFree(missing));
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Appends the rows that are columns of rows [first, last) of `graph`. */
static PetscErrorCode include_neighbours(struct rows *rows, const struct rows *graph, PetscInt first, PetscInt last)
{
    return rows_include(rows, graph->start[last] - graph->start[first], graph->column + graph->start[first]);
}

PetscErrorCode rows_grow(struct rows *rows, struct rows *transposed, PetscInt levels)
{
    PetscInt first = 0, last = rows->count;
    int any_grew = 1;

    PetscFunctionBegin;
    for (PetscInt level = 0; level < levels && any_grew; level++) {
        PetscCall(include_neighbours(rows, rows, first, last));
        if (transposed) {
            PetscCall(rows_fetch(transposed, last - transposed->count, rows->index + transposed->count));
            PetscCall(include_neighbours(rows, transposed, first, last));
        }
        first = last;
        last = rows->count;
        any_grew = last > first;
        PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &any_grew, 1, MPI_INT, MPI_LOR, rows->layout->comm));
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}
