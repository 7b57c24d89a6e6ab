/* Shortest augmenting paths, after Duff and Koster (2001). A greedy start matches what it can on entries of zero
 * reduced cost. Each row left over then looks for the nearest free column by Dijkstra's algorithm, along paths whose
 * entries are in turn outside and inside the matching. That is quickest where few rows are left over or their paths are
 * short. Otherwise each search covers much of the matrix, and an auction takes over. */
#include "sparse/assignment.h"

#include "base/memory.h"
#include "sparse/auction.h"
#include "sparse/heap.h"

enum { PASSES_BEFORE_AUCTION = 8 };

struct search {
    const struct csr *costs;
    struct assignment *assignment;
    struct heap heap;
    double *distance;  /* of each column: infinite until it is reached, and -infinity once it is known to be useless */
    int32_t *from_row; /* of each column reached */
    int32_t *reached;
    int32_t reached_count;
    int32_t end;     /* the nearest free column so far, or -1 */
    double shortest; /* its distance */
    int32_t next_root;
    int64_t effort; /* the entries looked at */
};

static void pair(struct assignment *assignment, int32_t i, int32_t j)
{
    assignment->column_of[i] = j;
    assignment->row_of[j] = i;
}

/* Each row's least cost, then each column's least remainder; 0 for an empty one. */
static void start_duals(const struct csr *costs, struct assignment *assignment)
{
    double *column_dual = assignment->column_dual;

    for (int32_t j = 0; j < costs->cols; j++)
        column_dual[j] = INFINITY;
    for (int32_t i = 0; i < costs->rows; i++) {
        double least = INFINITY;

        for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++)
            least = MIN(least, costs->value[p]);
        assignment->row_dual[i] = least = isinf(least) ? 0 : least;
        for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++)
            column_dual[costs->column[p]] = MIN(column_dual[costs->column[p]], costs->value[p] - least);
    }
    for (int32_t j = 0; j < costs->cols; j++)
        if (isinf(column_dual[j]))
            column_dual[j] = 0;
}

/* The diagonal goes first, so that ties move no row. */
static void match_greedily(const struct csr *costs, struct assignment *assignment)
{
    for (int32_t i = 0; i < costs->rows; i++) {
        int32_t p = csr_find(costs, i, i);

        assignment->row_of[i] = assignment->column_of[i] =
            p >= 0 && reduced_cost(costs, assignment, i, p) == 0 ? i : -1;
    }
    for (int32_t i = 0; i < costs->rows; i++)
        for (int32_t p = costs->start[i]; p < costs->start[i + 1] && assignment->column_of[i] < 0; p++)
            if (assignment->row_of[costs->column[p]] < 0 && reduced_cost(costs, assignment, i, p) == 0)
                pair(assignment, i, costs->column[p]);
}

static void scan_row(struct search *search, int32_t i, double row_distance)
{
    const struct csr *costs = search->costs;
    /* Of a singular matrix only the rank is wanted, and a path of the fewest steps is found soonest. */
    bool counts_steps = search->assignment->rank < costs->rows;

    search->effort += csr_row_length(costs, i);
    for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++) {
        int32_t j = costs->column[p];
        double length = reduced_cost(costs, search->assignment, i, p);
        double distance = row_distance + (counts_steps && length < INFINITY ? 1 : length);

        if (distance >= search->shortest || distance >= search->distance[j])
            continue;
        if (search->distance[j] == INFINITY)
            search->reached[search->reached_count++] = j;
        search->distance[j] = distance;
        search->from_row[j] = i;
        if (search->assignment->row_of[j] < 0) {
            search->end = j;
            search->shortest = distance;
        } else {
            heap_push(&search->heap, j, distance);
        }
    }
}

static void find_path(struct search *search, int32_t root)
{
    search->reached_count = 0;
    search->end = -1;
    search->shortest = INFINITY;
    scan_row(search, root, 0);
    while (search->heap.size > 0 && search->heap.items[1].distance < search->shortest) {
        int32_t j = heap_pop(&search->heap);

        scan_row(search, search->assignment->row_of[j], search->distance[j]);
    }
    heap_clear(&search->heap);
}

/* Moves the duals so that the path has zero reduced cost, and exchanges its entries. */
static void augment(struct search *search, int32_t root)
{
    struct assignment *assignment = search->assignment;

    assignment->row_dual[root] += search->shortest;
    for (int32_t k = 0; k < search->reached_count; k++) {
        int32_t j = search->reached[k];
        double lead = search->shortest - search->distance[j];

        if (lead > 0) {
            assignment->column_dual[j] -= lead;
            assignment->row_dual[assignment->row_of[j]] += lead;
        }
        search->distance[j] = INFINITY;
    }
    for (int32_t j = search->end; j >= 0;) {
        int32_t i = search->from_row[j], next = assignment->column_of[i];

        pair(assignment, i, j);
        j = next;
    }
}

/* No path leads from these columns to a free one, and none ever will: all failed searches together take linear time. */
static void give_up(struct search *search)
{
    for (int32_t k = 0; k < search->reached_count; k++)
        search->distance[search->reached[k]] = -INFINITY;
    search->assignment->rank--;
}

static void match_by_paths(struct search *search, int64_t most_effort)
{
    for (; search->next_root < search->costs->rows && search->effort <= most_effort; search->next_root++) {
        if (search->assignment->column_of[search->next_root] >= 0)
            continue;
        find_path(search, search->next_root);
        if (search->end >= 0)
            augment(search, search->next_root);
        else
            give_up(search);
    }
}

clspai_status assignment_solve(struct log *log, const struct csr *costs, struct assignment *assignment)
{
    struct search search = {.costs = costs, .assignment = assignment};
    int32_t n = costs->rows;
    clspai_status status;

    *assignment = (struct assignment){.rank = n};
    TRY(allocate(log, &assignment->row_of, n));
    TRY(allocate(log, &assignment->column_of, n));
    TRY(allocate(log, &assignment->row_dual, n));
    TRY(allocate(log, &assignment->column_dual, n));
    TRY(heap_create(log, n, &search.heap));
    TRY(allocate(log, &search.distance, n));
    TRY(allocate(log, &search.from_row, n));
    TRY(allocate(log, &search.reached, n));
    start_duals(costs, assignment);
    match_greedily(costs, assignment);
    for (int32_t j = 0; j < n; j++)
        search.distance[j] = INFINITY;
    match_by_paths(&search, (int64_t)PASSES_BEFORE_AUCTION * csr_entries(costs));
    if (search.next_root < n && assignment->rank == n)
        TRY(auction_solve(log, costs, assignment));
    match_by_paths(&search, INT64_MAX);
done:
    heap_free(&search.heap);
    free(search.distance);
    free(search.from_row);
    free(search.reached);
    return status;
}

void assignment_free(struct assignment *assignment)
{
    free(assignment->row_of);
    free(assignment->column_of);
    free(assignment->row_dual);
    free(assignment->column_dual);
    *assignment = (struct assignment){0};
}
