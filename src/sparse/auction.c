/* Bertsekas's auction with epsilon-scaling. A row with no column takes its cheapest from whoever holds it, and lowers
 * that column's dual until it is dearer by epsilon than the row's second choice. Each round ends with every row within
 * epsilon of its cheapest column, and its duals start the next, with a smaller epsilon. */
#include "sparse/auction.h"

#include "base/memory.h"

#include <string.h>

static const double SHRINKAGE = 6, LARGEST_BID = 100;

struct auction {
    const struct csr *costs;
    double *dual;
    int32_t *row_of;
    int32_t *bidders;
    int64_t effort; /* that is left */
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

    for (int32_t k = 0; k < count; k++) {
        auction->bidders[k] = k;
        auction->row_of[k] = -1;
    }
    while (count > 0 && auction->effort > 0) {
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
            auction->effort -= csr_row_length(costs, i);
        }
        count = outbid;
    }
    return count == 0;
}

clspai_status auction_solve(struct log *log, const struct csr *costs, const double *column_dual, double epsilon,
                            int64_t effort, struct assignment *assignment)
{
    struct auction auction = {.costs = costs, .effort = effort};
    int32_t n = costs->rows;
    clspai_status status;

    TRY(allocate(log, &auction.dual, n));
    TRY(allocate(log, &auction.row_of, n));
    TRY(allocate(log, &auction.bidders, n));
    memcpy(auction.dual, column_dual, n * sizeof *auction.dual);
    assignment->slack = INFINITY;
    while (assignment->slack > EXACT_SLACK && run_round(&auction, epsilon)) {
        memcpy(assignment->row_of, auction.row_of, n * sizeof *auction.row_of);
        memcpy(assignment->column_dual, auction.dual, n * sizeof *auction.dual);
        assignment->slack = epsilon;
        epsilon = MAX(epsilon / SHRINKAGE, EXACT_SLACK);
    }
    for (int32_t j = 0; isfinite(assignment->slack) && j < n; j++) {
        int32_t i = assignment->row_of[j];

        assignment->column_of[i] = j;
        assignment->row_dual[i] = costs->value[csr_find(costs, i, j)] - assignment->column_dual[j];
    }
done:
    free(auction.dual);
    free(auction.row_of);
    free(auction.bidders);
    return status;
}
