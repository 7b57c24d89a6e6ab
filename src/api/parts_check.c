#include "api/parts.h"
#include "reference/galerkin.h"

#include <stdio.h>

struct checking {
    struct log *log;
    int64_t rows;
    struct reference_result total;
};

static void add(struct checking *checking, const clspai_matrix *part, struct reference_result result)
{
    struct reference_result *total = &checking->total;

    total->rows = (int32_t)MIN((int64_t)total->rows + result.rows, INT32_MAX);
    total->failed += result.failed;
    total->unconverged += result.unconverged;
    total->undecided += result.undecided;
    total->deficient += result.deficient;
    if (result.worst > total->worst) {
        total->worst = result.worst;
        total->worst_row = result.worst_row;
    }
    if (!(total->passed = result.passed))
        snprintf(total->reason, sizeof total->reason, "%.40s: %.200s", part->name, result.reason);
}

static clspai_status check_matrix(struct checking *checking, struct formed *formed, const clspai_matrix *part)
{
    struct reference_result result;
    struct options own;
    clspai_status status;

    TRY(parts_options(checking->log, part, &own));
    result = formed_compare(formed, &part->csr, own.precision == PRECISION_SINGLE);
    /* The rows of a level count once, with its smoother. */
    result.rows *= !result.passed;
    add(checking, part, result);
done:
    return status;
}

static clspai_status check_smoother(struct checking *checking, const struct csr *a, const clspai_matrix *part)
{
    struct reference_subject subject = subject_of(part, a);
    struct reference_result result;
    struct options own;
    clspai_status status;

    TRY(parts_options(checking->log, part, &own));
    TRY(reference_check(checking->log, a, &subject, &own, checking->rows, &result));
    add(checking, part, result);
done:
    return status;
}

/* A smoother is fitted to its level as that is stored. The next level comes from the one that is not rounded. Leaves
 * `formed` at the last level that it reaches. */
static clspai_status check_hierarchy(struct checking *checking, struct formed *formed,
                                     const struct saved_hierarchy *saved)
{
    struct formed coarser = {0};
    struct reference_result result;
    clspai_status status;

    if (saved->alone)
        return check_smoother(checking, &formed->a, saved->alone);
    TRY(formed_restart(checking->log, formed));
    for (const struct saved_level *level = saved->levels; checking->total.passed; level++) {
        TRY(check_matrix(checking, formed, level->a));
        if (!checking->total.passed)
            break;
        if (level->p || !saved->ends_in_inverse) {
            TRY(check_smoother(checking, &level->a->csr, level->smoother));
        } else {
            TRY(formed_check_inverse(checking->log, formed, &level->smoother->csr, &result));
            add(checking, level->smoother, result);
        }
        if (!level->p)
            break;
        TRY(formed_project(checking->log, &level->p->csr, formed, &level->p->csr, &coarser));
        formed_free(formed);
        *formed = coarser;
        coarser = (struct formed){0};
    }
done:
    formed_free(&coarser);
    return status;
}

/* Z = [-diag(K)^-1 U; I] in the numbering of A, so that the constraints' rows of A Z are S. */
static clspai_status eliminate(struct log *log, const struct csr *a, const struct saved_schur *saved,
                               const struct csr *u, struct csr *z)
{
    const struct csr *leading = &saved->place[LEADING];
    int32_t count = 0;
    clspai_status status;

    TRY(csr_create(log, a->rows, u->cols, (int32_t)MIN((int64_t)csr_entries(u) + u->cols, INT32_MAX), a->is_complex,
                   z));
    for (int32_t i = 0; i < a->rows; z->start[++i] = count) {
        int32_t row = leading->start[i];
        double complex diagonal = csr_at(a, i, i);

        if (csr_row_length(leading, i) == 0) {
            z->column[count] = i - row;
            csr_set_value(z, (size_t)count++, 1);
            continue;
        }
        if (csr_row_length(u, row) > schur_most_couplings(a->rows, csr_entries(a)))
            continue;
        for (int32_t p = u->start[row]; p < u->start[row + 1]; p++) {
            z->column[count] = u->column[p];
            csr_set_value(z, (size_t)count++, diagonal != 0 ? -csr_value(u, (size_t)p) / diagonal : 0);
        }
    }
done:
    return status;
}

static clspai_status check_schur(struct checking *checking, const struct formed *a, const struct saved_schur *saved)
{
    const struct csr *leading = &saved->place[LEADING], *constrained = &saved->place[CONSTRAINED];
    struct formed block = {0};
    struct csr z = {0};
    clspai_status status;

    TRY(formed_project(checking->log, leading, a, constrained, &block));
    TRY(check_matrix(checking, &block, saved->coupling));
    TRY(eliminate(checking->log, &a->a, saved, &block.a, &z));
    for (int k = 0; k < BLOCKS && checking->total.passed; k++) {
        formed_free(&block);
        TRY(formed_project(checking->log, &saved->place[k], a, k == LEADING ? leading : &z, &block));
        TRY(check_hierarchy(checking, &block, &saved->inverses[k]));
    }
done:
    formed_free(&block);
    csr_free(&z);
    return status;
}

clspai_status parts_check(struct log *log, const struct csr *a, const clspai_matrix *whole,
                          const struct options *options, int64_t rows, struct reference_result *out)
{
    struct checking checking = {log, rows, {.passed = true}};
    bool is_schur = options->method == METHOD_SCHUR;
    struct saved_schur schur = {0};
    struct saved_hierarchy hierarchy = {0};
    struct formed formed = {0};
    int32_t order;
    clspai_status status;

    TRY(is_schur ? parts_find_schur(log, whole, &schur) : parts_find_hierarchy(log, whole, "", -1, &hierarchy));
    order = is_schur ? schur.place[LEADING].rows : hierarchy.levels[0].a->csr.rows;
    if (a->rows != order || a->cols != order)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "M is %d x %d, but A is %d x %d", order, order, a->rows, a->cols);
    TRY(formed_begin(log, a, options->precision == PRECISION_SINGLE, &formed));
    TRY(is_schur ? check_schur(&checking, &formed, &schur) : check_hierarchy(&checking, &formed, &hierarchy));
    *out = checking.total;
done:
    formed_free(&formed);
    saved_schur_free(&schur);
    return status;
}
