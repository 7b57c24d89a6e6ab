/* Bertsekas's auction with epsilon-scaling. A row with no column takes its cheapest from whoever holds it, and lowers
 * that column's dual until it is dearer by epsilon than the row's second choice. Each round ends with every row within
 * epsilon of its cheapest column, and its duals start the next, with a smaller epsilon. */
#include "sparse/auction.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_PASSES = 500 /* over the entries, in one round */ };
static const double FIRST_EPSILON = 1, LAST_EPSILON = 1e-11, SHRINKAGE = 6, LARGEST_BID = 100;

struct auction {
    const struct csr *costs;
    double *dual;
    int32_t *row_of;
    int32_t *bidders;
};

struct choice {
    int32_t column;
    double best, second;
};

static struct choice choose(const struct auction *auction, int32_t i)
{
    const struct csr *costs = auction->costs;
    struct choice choice = {-1, INFINITY, INFINITY};

    for (int32_t p = costs->start[i]; p < costs->start[i + 1]; p++) {
        double cost = costs->value[p] - auction->dual[costs->column[p]], loser = MAX(cost, choice.best);

        choice.second = MIN(choice.second, loser);
        choice.column = cost < choice.best ? costs->column[p] : choice.column;
        choice.best = MIN(choice.best, cost);
    }
    return choice;
}

/* Each bidder that is outbid joins the next turn. Returns whether every row got a column. */
static bool run_round(struct auction *auction, double epsilon)
{
    const struct csr *costs = auction->costs;
    int32_t count = costs->rows;
    int64_t effort = 0;

    for (int32_t k = 0; k < count; k++) {
        auction->bidders[k] = k;
        auction->row_of[k] = -1;
    }
    while (count > 0 && effort < (int64_t)MOST_PASSES * csr_entries(costs)) {
        int32_t outbid = 0;

        for (int32_t k = 0; k < count; k++) {
            int32_t i = auction->bidders[k];
            struct choice choice = choose(auction, i);

            if (choice.column < 0)
                return false;
            auction->dual[choice.column] -= MIN(choice.second - choice.best, LARGEST_BID) + epsilon;
            if (auction->row_of[choice.column] >= 0)
                auction->bidders[outbid++] = auction->row_of[choice.column];
            auction->row_of[choice.column] = i;
            effort += csr_row_length(costs, i);
        }
        count = outbid;
    }
    return count == 0;
}

clspai_status auction_solve(struct log *log, const struct csr *costs, struct assignment *assignment)
{
    struct auction auction = {.costs = costs};
    int32_t n = costs->rows;
    double epsilon = FIRST_EPSILON;
    bool is_solved;
    clspai_status status;

    TRY(allocate(log, &auction.dual, n));
    TRY(allocate(log, &auction.row_of, n));
    TRY(allocate(log, &auction.bidders, n));
    memcpy(auction.dual, assignment->column_dual, n * sizeof *auction.dual);
    while ((is_solved = run_round(&auction, epsilon)) && epsilon > LAST_EPSILON)
        epsilon = MAX(epsilon / SHRINKAGE, LAST_EPSILON);
    for (int32_t j = 0; is_solved && j < n; j++) {
        assignment->row_of[j] = auction.row_of[j];
        assignment->column_of[auction.row_of[j]] = j;
        assignment->column_dual[j] = auction.dual[j];
        assignment->row_dual[auction.row_of[j]] = costs->value[csr_find(costs, auction.row_of[j], j)] - auction.dual[j];
    }
done:
    free(auction.dual);
    free(auction.row_of);
    free(auction.bidders);
    return status;
}
