/* The sparse assignment problem: one entry in each row and column, at the least total cost. */
#pragma once

#include "sparse/csr.h"

#define EXACT_SLACK 1e-11

/* With full rank, cost_ij - row_dual[i] - column_dual[j] is zero on the matching and nowhere below -slack,
 * or about -EXACT_SLACK if that is less. No matching is then cheaper by more than that much a row.
 * Otherwise the matching is a largest one, and the duals mean nothing. */
struct assignment {
    int32_t rank;
    double slack;
    int32_t *row_of, *column_of; /* the partner of each column and of each row, or -1 */
    double *row_dual, *column_dual;
};

/* `costs` is square and real, and an infinite cost is no entry. Free the assignment on failure too. */
clspai_status assignment_solve(struct log *log, const struct csr *costs, struct assignment *assignment);
void assignment_free(struct assignment *assignment);

/* Of entry p, in row i. What rounding leaves of a zero is zero, so that ties stay ties. */
static inline double reduced_cost(const struct csr *costs, const struct assignment *assignment, int32_t i, int32_t p)
{
    double reduced = costs->value[p] - assignment->row_dual[i] - assignment->column_dual[costs->column[p]];

    return reduced > EXACT_SLACK / 10 ? reduced : 0;
}
