/* A right-hand side, and what has come of it. */
#pragma once

#include "solver/refine.h"

/* It owns its buffers, and a zeroed struct owns nothing. The caller sets b, rhs.guess and rhs.original. */
struct column {
    struct buffer *b;
    struct rhs rhs;       /* with a b that has lost its part outside the range of a singular A */
    double inconsistency; /* that part, over ||b|| */
    double unmet;         /* the same, unless the user has allowed it to go */
    bool is_inconsistent; /* that is more than the tolerance */

    struct attempt best; /* whose x is the solution */
    int best_number;     /* from 1 */
    struct attempt last; /* without its x */
    int attempts;
    int64_t total_iterations;
};

/* Forgets the attempts so far, and makes column->rhs. */
clspai_status column_begin(struct column *column, struct setup *setup, const struct goal *goal);

/* Whether no other M could improve on its last attempt. */
bool column_is_settled(const struct column *column);

/* Takes over the x of its attempt of that number. */
void column_record(struct column *column, const struct attempt *attempt, int number);

/* Replaces the verdict by that on the residual of an x or an A that the device did not hold exactly. */
void column_judge_anew(struct column *column, const struct goal *goal, double residual);

/* Says that x is past the range of the caller's type, and has been replaced by zero. */
void column_fail(struct column *column);

/* Adds the keys that each column has, after `prefix`. */
void column_describe(const struct column *column, const char *prefix, clspai_report *report);

/* Releases the buffers, and keeps the figures. */
void column_release(struct column *column);

/* By the kind of outcome, then by the error or the residual. */
bool attempt_is_better(const struct attempt *one, const struct attempt *other);
