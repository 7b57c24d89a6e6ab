/* Shortest augmenting paths, after Duff and Koster (2001). A greedy start matches what it can on entries of zero
 * reduced cost. Each row left over then looks for the nearest free column by Dijkstra's algorithm, along paths whose
 * entries are in turn outside and inside the matching. That is quickest where few rows are left over or their paths are
 * short. Otherwise each search covers much of the matrix. The duals then have far to go, and two things take over in
 * turn: a start from the duals that would make the costs symmetric, and an auction. The auction's effort is bounded,
 * and where that does not reach the optimum, it settles for a matching near it. */
#include "sparse/assignment.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sparse/auction.h"
#include "sparse/heap.h"

#include <string.h>

/* Effort is counted in entries looked at. A small matrix may always take enough to be matched exactly. */
enum { PASSES_A_START = 8, AUCTION_PASSES = 400, LEAST_FOR_AUCTION = 100000000, LEAST_FOR_PATHS = 10000000 };

/* The first epsilon of an auction, and one for a matrix that it does not finish even one round with. */
static const double first_epsilon = 1, coarse_epsilon = 36;

enum { ROWS_PER_TASK = 4096 };

struct search {
    const struct csr *costs;
    struct assignment *assignment;
    struct heap heap;
    double *distance;  /* of each column: infinite until it is reached, and -infinity once it is known to be useless */
    int32_t *from_row; /* of each column reached */
    int32_t *reached;
    int32_t reached_count;
    int32_t *tied, tied_count; /* columns as near as the row that reached them, which need no heap */
    int32_t end;               /* the nearest free column so far, or -1 */
    double shortest;           /* its distance */
    int32_t next_root;
    int64_t effort; /* the entries looked at */
};

static clspai_status assignment_create(struct log *log, int32_t n, struct assignment *assignment)
{
    clspai_status status;

    *assignment = (struct assignment){.rank = n};
    TRY(allocate(log, &assignment->row_of, n));
    TRY(allocate(log, &assignment->column_of, n));
    TRY(allocate(log, &assignment->row_dual, n));
    TRY(allocate(log, &assignment->column_dual, n));
done:
    return status;
}

static void pair(struct assignment *assignment, int32_t i, int32_t j)
{
    assignment->column_of[i] = j;
    assignment->row_of[j] = i;
}

struct duals {
    const struct csr *costs;
    double *row, *column;
};

static int64_t find_row_duals(void *data, int64_t first, int64_t last)
{
    const struct duals *duals = data;
    const struct csr *costs = duals->costs;

    for (int64_t i = first; i < last; i++) {
        double least = INFINITY;

        for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++)
            least = MIN(least, costs->value[p] - duals->column[costs->column[p]]);
        duals->row[i] = isinf(least) ? 0 : least;
    }
    return -1;
}

/* From any column duals: each row's least remainder, then each column's least remainder; 0 for an empty one. */
static void complete_duals(const struct csr *costs, double *row_dual, double *column_dual)
{
    parallel_ranges(costs->rows, ROWS_PER_TASK, find_row_duals, &(struct duals){costs, row_dual, column_dual});
    for (int32_t j = 0; j < costs->cols; j++)
        column_dual[j] = INFINITY;
    for (int32_t i = 0; i < costs->rows; i++)
        for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++)
            column_dual[costs->column[p]] = MIN(column_dual[costs->column[p]], costs->value[p] - row_dual[i]);
    for (int32_t j = 0; j < costs->cols; j++)
        if (isinf(column_dual[j]))
            column_dual[j] = 0;
}

/* Potentials v for which cost_ij + v_i - v_j is symmetric on a spanning forest. For convection along a gradient that
 * holds on every entry, and they are what the searches would find one step of the grid at a time. */
static void symmetrise(const struct csr *costs, int32_t *queue, double *potential)
{
    for (int32_t j = 0; j < costs->rows; j++)
        potential[j] = INFINITY;
    for (int32_t root = 0, head = 0, tail = 0; root < costs->rows; root++) {
        if (isinf(potential[root]))
            potential[queue[tail++] = root] = 0;
        for (; head < tail; head++)
            for (int32_t i = queue[head], p = costs->start[i]; p < costs->start[i + 1]; p++) {
                int32_t j = costs->column[p], mirror = isinf(potential[j]) ? csr_find(costs, j, i) : -1;

                if (mirror >= 0 && isfinite(costs->value[p] + costs->value[mirror]))
                    potential[queue[tail++] = j] = potential[i] + (costs->value[p] - costs->value[mirror]) / 2;
            }
    }
}

static int64_t match_diagonal(void *data, int64_t first, int64_t last)
{
    const struct search *search = data;

    for (int32_t i = (int32_t)first; i < last; i++) {
        int32_t p = csr_find(search->costs, i, i);

        search->assignment->row_of[i] = search->assignment->column_of[i] =
            p >= 0 && reduced_cost(search->costs, search->assignment, i, p) == 0 ? i : -1;
        search->distance[i] = INFINITY;
    }
    return -1;
}

/* The diagonal goes first, so that ties move no row. */
static void match_greedily(struct search *search)
{
    const struct csr *costs = search->costs;
    struct assignment *assignment = search->assignment;

    parallel_ranges(costs->rows, ROWS_PER_TASK, match_diagonal, search);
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
        } else if (distance == row_distance) {
            search->tied[search->tied_count++] = j;
        } else {
            heap_push(&search->heap, j, distance);
        }
    }
}

static void find_path(struct search *search, int32_t root)
{
    search->reached_count = search->tied_count = 0;
    search->end = -1;
    search->shortest = INFINITY;
    scan_row(search, root, 0);
    /* Ties go breadth first, which on a grid finds a free column soonest. */
    for (int32_t next = 0; next < search->tied_count || search->heap.size > 0;) {
        bool is_tied = next < search->tied_count;

        if ((is_tied ? search->distance[search->tied[next]] : search->heap.items[1].distance) >= search->shortest)
            break;
        int32_t j = is_tied ? search->tied[next++] : heap_pop(&search->heap);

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

static bool is_done(const struct search *search)
{
    return search->next_root == search->costs->rows;
}

static void match_by_paths(struct search *search, int64_t most_effort)
{
    for (search->effort = 0; !is_done(search) && search->effort <= most_effort; search->next_root++) {
        if (search->assignment->column_of[search->next_root] >= 0)
            continue;
        find_path(search, search->next_root);
        if (search->end >= 0)
            augment(search, search->next_root);
        else
            give_up(search);
    }
}

static void start_from_duals(struct search *search)
{
    match_greedily(search);
    search->next_root = 0;
    match_by_paths(search, (int64_t)PASSES_A_START * csr_entries(search->costs));
}

/* The sum of the duals bounds the least cost from below, so the larger sum is the better start. */
static clspai_status try_symmetric_start(struct log *log, struct search *search)
{
    struct assignment *assignment = search->assignment;
    int32_t n = search->costs->rows;
    double *row_dual = NULL, *column_dual = NULL, gain = 0;
    clspai_status status;

    TRY(allocate(log, &row_dual, n));
    TRY(allocate(log, &column_dual, n));
    symmetrise(search->costs, search->reached, column_dual);
    complete_duals(search->costs, row_dual, column_dual);
    for (int32_t k = 0; k < n; k++)
        gain += (row_dual[k] - assignment->row_dual[k]) + (column_dual[k] - assignment->column_dual[k]);
    if (gain > 0) {
        memcpy(assignment->row_dual, row_dual, (size_t)n * sizeof *row_dual);
        memcpy(assignment->column_dual, column_dual, (size_t)n * sizeof *column_dual);
        start_from_duals(search);
    }
done:
    free(row_dual);
    free(column_dual);
    return status;
}

static int32_t rows_left(const struct search *search)
{
    int32_t count = 0;

    for (int32_t i = search->next_root; i < search->costs->rows; i++)
        count += search->assignment->column_of[i] < 0;
    return count;
}

/* Where many costs tie, only the last few rows have far to search. That takes a logarithm of passes. */
static void search_while_rows_halve(struct search *search)
{
    for (int32_t before = INT32_MAX, left; (left = rows_left(search)) <= before / 2 && !is_done(search); before = left)
        match_by_paths(search, (int64_t)PASSES_A_START * csr_entries(search->costs));
}

/* Takes the auction's matching if that is exact, or if a little more search does not finish an exact one. */
static clspai_status hold_auction(struct log *log, struct search *search)
{
    const struct csr *costs = search->costs;
    struct assignment *assignment = search->assignment, sold = {0};
    int64_t effort = MAX((int64_t)AUCTION_PASSES * csr_entries(costs), LEAST_FOR_AUCTION);
    clspai_status status;

    TRY(assignment_create(log, costs->rows, &sold));
    TRY(auction_solve(log, costs, assignment->column_dual, first_epsilon, effort, &sold));
    if (sold.slack > EXACT_SLACK)
        match_by_paths(search, LEAST_FOR_PATHS);
    if (is_done(search) || assignment->rank < costs->rows)
        goto done;
    if (isinf(sold.slack))
        TRY(auction_solve(log, costs, assignment->column_dual, coarse_epsilon, effort, &sold));
    if (isfinite(sold.slack)) {
        assignment_free(assignment);
        *assignment = sold;
        sold = (struct assignment){0};
        search->next_root = costs->rows;
    }
done:
    assignment_free(&sold);
    return status;
}

clspai_status assignment_solve(struct log *log, const struct csr *costs, struct assignment *assignment)
{
    struct search search = {.costs = costs, .assignment = assignment};
    int32_t n = costs->rows;
    clspai_status status;

    TRY(assignment_create(log, n, assignment));
    TRY(heap_create(log, n, &search.heap));
    TRY(allocate(log, &search.distance, n));
    TRY(allocate(log, &search.from_row, n));
    TRY(allocate(log, &search.reached, n));
    TRY(allocate(log, &search.tied, n));
    complete_duals(costs, assignment->row_dual, assignment->column_dual);
    start_from_duals(&search);
    if (!is_done(&search) && assignment->rank == n)
        TRY(try_symmetric_start(log, &search));
    search_while_rows_halve(&search);
    if (!is_done(&search) && assignment->rank == n)
        TRY(hold_auction(log, &search));
    match_by_paths(&search, INT64_MAX);
done:
    heap_free(&search.heap);
    free(search.distance);
    free(search.from_row);
    free(search.reached);
    free(search.tied);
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
