/* Matching and scaling after Olschowka and Neumaier (1996). With the costs -log|a_ij|, the cheapest assignment has the
 * largest product, and the exponentials of its duals are scales that give |b_ij| = exp(-reduced cost).
 *
 * Many duals do that, and those of the search can be lopsided enough to overflow. Adding shift_k to the dual of
 * column k, and taking it from that of its row, keeps them valid if shift_j <= shift_k + reduced cost (k, j) on every
 * entry. The target is the shift that makes each row's scale equal to its column's. Shortest paths give the greatest
 * valid shift below the target and the least above it, and their mean is as near to it as any, in the maximum norm.
 * For a definite matrix that is the target itself, 1 / sqrt|a_ii|. */
#include "sparse/scaling.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sparse/assignment.h"
#include "sparse/heap.h"

enum { ENTRIES_PER_TASK = 1 << 16, ROWS_PER_TASK = 4096 };

static const double noticeable_slack = 0.01;

struct matching {
    const struct csr *a;
    struct csr costs; /* borrows the pattern of A */
    struct assignment assignment;
};

/* The entries of `lengths` as edges between columns. A NULL map is the identity. */
struct graph {
    const struct csr *lengths;
    const int32_t *row_of_node, *node_of_column;
};

static int64_t take_logarithms(void *data, int64_t first, int64_t last)
{
    const struct matching *matching = data;

    for (int64_t p = first; p < last; p++) {
        double magnitude = csr_magnitude(matching->a, p);

        matching->costs.value[p] = magnitude > 0 ? -log(magnitude) : INFINITY;
    }
    return -1;
}

static int64_t reduce_costs(void *data, int64_t first, int64_t last)
{
    const struct matching *matching = data;
    const struct csr *costs = &matching->costs;

    for (int64_t i = first; i < last; i++)
        for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++)
            costs->value[p] = reduced_cost(costs, &matching->assignment, (int32_t)i, p);
    return -1;
}

static void relax(struct graph graph, int32_t k, double *bound, struct heap *heap)
{
    const struct csr *lengths = graph.lengths;
    int32_t i = graph.row_of_node ? graph.row_of_node[k] : k;

    for (int32_t p = lengths->start[i]; p < lengths->start[i + 1]; p++) {
        int32_t j = graph.node_of_column ? graph.node_of_column[lengths->column[p]] : lengths->column[p];

        if (bound[k] + lengths->value[p] < bound[j]) {
            bound[j] = bound[k] + lengths->value[p];
            heap_push(heap, j, bound[j]);
        }
    }
}

/* Lowers `bound` until bound_j <= bound_k + length on every edge. Returns whether it had to. */
static bool tighten(struct graph graph, double *bound, struct heap *heap)
{
    bool is_lowered;

    for (int32_t k = 0; k < graph.lengths->rows; k++)
        relax(graph, k, bound, heap);
    is_lowered = heap->size > 0;
    while (heap->size > 0)
        relax(graph, heap_pop(heap), bound, heap);
    return is_lowered;
}

/* Leaves the reduced costs in place of the costs. */
static clspai_status balance_duals(struct log *log, struct matching *matching)
{
    struct assignment *assignment = &matching->assignment;
    int32_t n = matching->costs.rows;
    double *below = NULL, *negated_above = NULL;
    struct csr reversed = {0};
    struct heap heap;
    clspai_status status;

    TRY(heap_create(log, n, &heap));
    TRY(allocate(log, &below, n));
    TRY(allocate(log, &negated_above, n));
    parallel_ranges(n, ROWS_PER_TASK, reduce_costs, matching);
    for (int32_t k = 0; k < n; k++) {
        below[k] = (assignment->row_dual[assignment->row_of[k]] - assignment->column_dual[k]) / 2;
        negated_above[k] = -below[k];
    }
    if (tighten((struct graph){&matching->costs, assignment->row_of, NULL}, below, &heap)) {
        TRY(csr_transpose(log, &matching->costs, &reversed));
        tighten((struct graph){&reversed, NULL, assignment->column_of}, negated_above, &heap);
    }
    for (int32_t k = 0; k < n; k++) {
        double shift = (below[k] - negated_above[k]) / 2;

        assignment->column_dual[k] += shift;
        assignment->row_dual[assignment->row_of[k]] -= shift;
    }
done:
    csr_free(&reversed);
    heap_free(&heap);
    free(below);
    free(negated_above);
    return status;
}

static bool duals_are_in_range(const struct assignment *assignment)
{
    for (int32_t k = 0; k < assignment->rank; k++)
        if (MAX(fabs(assignment->row_dual[k]), fabs(assignment->column_dual[k])) > log(LARGEST_SCALE / 2))
            return false;
    return true;
}

/* The row's scale comes from the entry and not from its dual, which carries the rounding errors of the search. */
static void scale_by_duals(const struct csr *a, const struct assignment *assignment, struct scaling *scaling)
{
    for (int32_t k = 0; k < a->rows; k++) {
        scaling->column_scale[k] = exp(assignment->column_dual[k]);
        scaling->row_scale[k] =
            1 / (csr_magnitude(a, csr_find(a, assignment->row_of[k], k)) * scaling->column_scale[k]);
    }
}

static clspai_status scale_by_equilibrating(struct log *log, const struct csr *a, const int32_t *row_of,
                                            struct scaling *scaling)
{
    struct scaling unpermuted = {0};
    clspai_status status;

    log_notice(log, "the scales of the matching are beyond the range of double precision, so the permuted matrix is "
                    "equilibrated instead");
    TRY(scaling_equilibrate(log, a, false, &unpermuted));
    for (int32_t k = 0; k < a->rows; k++) {
        scaling->row_scale[k] = unpermuted.row_scale[row_of[k]];
        scaling->column_scale[k] = unpermuted.column_scale[k];
    }
done:
    scaling_free(&unpermuted);
    return status;
}

static bool is_identity(const int32_t *permutation, int32_t n)
{
    for (int32_t k = 0; k < n; k++)
        if (permutation[k] != k)
            return false;
    return true;
}

clspai_status scaling_match(struct log *log, const struct csr *a, struct scaling *out)
{
    struct matching matching = {a, {a->rows, a->cols, false, a->start, a->column, NULL}, {0}};
    struct assignment *assignment = &matching.assignment;
    struct scaling scaling = {0};
    clspai_status status;

    if (a->rows != a->cols)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "matching needs a square matrix, not %d x %d", a->rows, a->cols);
    TRY(allocate(log, &matching.costs.value, csr_entries(a)));
    parallel_ranges(csr_entries(a), ENTRIES_PER_TASK, take_logarithms, &matching);
    TRY(assignment_solve(log, &matching.costs, assignment));
    if (assignment->rank < a->rows)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "the matrix is structurally singular: its structural rank is %d of %d, so no permutation gives it a "
             "diagonal without zeros",
             assignment->rank, a->rows);
    if (assignment->slack > noticeable_slack)
        log_notice(log,
                   "the best matching would take too long to find; with this one, no scaled entry is above %.3g times "
                   "the diagonal",
                   exp(assignment->slack));
    TRY(balance_duals(log, &matching));
    TRY(allocate(log, &scaling.row_scale, a->rows));
    TRY(allocate(log, &scaling.column_scale, a->cols));
    if (duals_are_in_range(assignment))
        scale_by_duals(a, assignment, &scaling);
    else
        TRY(scale_by_equilibrating(log, a, assignment->row_of, &scaling));
    if (!is_identity(assignment->row_of, a->rows)) {
        scaling.row_of = assignment->row_of;
        assignment->row_of = NULL;
    }
    *out = scaling;
    scaling = (struct scaling){0};
done:
    scaling_free(&scaling);
    assignment_free(assignment);
    free(matching.costs.value);
    return status;
}
