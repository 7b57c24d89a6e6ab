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
    struct scaling *scaling;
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

/* Lowers `bound` until bound_j <= bound_k + length on every edge. */
static void tighten(struct graph graph, double *bound, struct heap *heap)
{
    for (int32_t k = 0; k < graph.lengths->rows; k++)
        relax(graph, k, bound, heap);
    while (heap->size > 0)
        relax(graph, heap_pop(heap), bound, heap);
}

/* The two searches for valid shifts, which share nothing that they write. */
struct balance {
    struct log *log;
    const struct matching *matching;
    double *negated_above, *below;
    struct heap heaps[2];
    clspai_status status;
};

/* The first column with an edge that the target itself is not valid on, or -1. */
static int64_t find_invalid_target(void *data, int64_t first, int64_t last)
{
    const struct balance *balance = data;
    const struct csr *costs = &balance->matching->costs;

    for (int64_t k = first; k < last; k++)
        for (int32_t i = balance->matching->assignment.row_of[k], p = costs->start[i]; p < costs->start[i + 1]; p++)
            if (balance->below[k] + costs->value[p] < balance->below[costs->column[p]])
                return k;
    return -1;
}

static void search_one_way(void *data, int way)
{
    struct balance *balance = data;
    const struct matching *matching = balance->matching;
    struct csr reversed = {0};

    if (way == 1)
        tighten((struct graph){&matching->costs, matching->assignment.row_of, NULL}, balance->below,
                &balance->heaps[1]);
    else if ((balance->status = csr_transpose(balance->log, &matching->costs, &reversed)) == CLSPAI_OK)
        tighten((struct graph){&reversed, NULL, matching->assignment.column_of}, balance->negated_above,
                &balance->heaps[0]);
    csr_free(&reversed);
}

/* Leaves the reduced costs in place of the costs. */
static clspai_status balance_duals(struct log *log, struct matching *matching)
{
    struct assignment *assignment = &matching->assignment;
    struct balance balance = {log, .matching = matching};
    int32_t n = matching->costs.rows;
    clspai_status status;

    TRY(heap_create(log, n, &balance.heaps[0]));
    TRY(heap_create(log, n, &balance.heaps[1]));
    TRY(allocate(log, &balance.below, n));
    TRY(allocate(log, &balance.negated_above, n));
    parallel_ranges(n, ROWS_PER_TASK, reduce_costs, matching);
    for (int32_t k = 0; k < n; k++) {
        balance.below[k] = (assignment->row_dual[assignment->row_of[k]] - assignment->column_dual[k]) / 2;
        balance.negated_above[k] = -balance.below[k];
    }
    if (parallel_ranges(n, ROWS_PER_TASK, find_invalid_target, &balance) >= 0)
        parallel_tasks(2, search_one_way, &balance);
    TRY(balance.status);
    for (int32_t k = 0; k < n; k++) {
        double shift = (balance.below[k] - balance.negated_above[k]) / 2;

        assignment->column_dual[k] += shift;
        assignment->row_dual[assignment->row_of[k]] -= shift;
    }
done:
    heap_free(&balance.heaps[0]);
    heap_free(&balance.heaps[1]);
    free(balance.below);
    free(balance.negated_above);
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
static int64_t scale_by_duals(void *data, int64_t first, int64_t last)
{
    const struct matching *matching = data;
    const struct assignment *assignment = &matching->assignment;
    const struct csr *a = matching->a;

    for (int32_t k = (int32_t)first; k < last; k++) {
        double scale = matching->scaling->column_scale[k] = exp(assignment->column_dual[k]);

        matching->scaling->row_scale[k] = 1 / (csr_magnitude(a, csr_find(a, assignment->row_of[k], k)) * scale);
    }
    return -1;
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
    struct scaling scaling = {0};
    struct matching matching = {a, {a->rows, a->cols, false, a->start, a->column, NULL}, {0}, &scaling};
    struct assignment *assignment = &matching.assignment;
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
        parallel_ranges(a->rows, ROWS_PER_TASK, scale_by_duals, &matching);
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
