#include "reference/pattern.h"

#include "base/memory.h"
#include "reference/choice.h"

#include <float.h>

static bool passes_threshold(const struct problem *problem, double threshold, int32_t i, int32_t entry)
{
    const struct csr *x = problem->x;
    const double *root = problem->root_diagonal;

    return threshold == 0 || !(magnitude(csr_value(x, (size_t)entry)) < (threshold * root[i]) * root[x->column[entry]]);
}

/* Row i of the power, breadth first. The value of a column is x_ij if the threshold keeps that entry, else zero. */
static void reach(const struct problem *problem, double threshold, int32_t i, struct sum *set)
{
    const struct csr *x = problem->x;
    int32_t visited = 0;

    sum_touch(set, i);
    for (int step = 0; step < problem->options.power && set->count < x->rows; step++)
        for (int32_t end = set->count; visited < end; visited++) {
            int32_t j = set->column[visited];

            for (int32_t p = x->start[j]; p < x->start[j + 1]; p++)
                if (passes_threshold(problem, threshold, j, p)) {
                    int32_t place = sum_touch(set, x->column[p]);

                    if (j == i)
                        set->value[place] = csr_value(x, (size_t)p);
                }
        }
}

/* Row i of the pattern before the cap, with the values that the cap goes by. For fsai, is_allowed cuts it to size. */
static void uncapped_row(const struct problem *problem, double threshold, int32_t i, struct sum *set)
{
    const struct csr *given = problem->options.pattern;

    sum_clear(set);
    if (!given) {
        reach(problem, threshold, i, set);
        return;
    }
    if (problem->options.method == METHOD_FSAI)
        sum_touch(set, i);
    for (int32_t p = given->start[i]; p < given->start[i + 1]; p++)
        set->value[sum_touch(set, given->column[p])] = csr_at(problem->x, i, given->column[p]);
}

static bool is_allowed(const struct problem *problem, int32_t i, int32_t column)
{
    return problem->options.method != METHOD_FSAI || column <= i;
}

static struct choice choice_at(const struct sum *set, int32_t i, int32_t place)
{
    return (struct choice){set->column[place] == i ? INFINITY : magnitude(set->value[place]), set->column[place]};
}

/* The relative error of a magnitude on the device. Real doubles that it has not scaled compare exactly as here. */
static double slack_of(const struct problem *problem)
{
    const struct options *options = &problem->options;
    bool is_exact = !problem->is_complex && options->precision == PRECISION_DOUBLE && options->scale == SCALE_NONE;

    return is_exact ? 0 : 32 * problem->limits.roundoff;
}

/* Fills worker->first with the columns that are surely in the uncapped row, and returns those that may be. */
static const struct sum *bracket_row(struct worker *worker, const struct problem *problem, int32_t i)
{
    double threshold = problem->options.threshold, slack = slack_of(problem);

    uncapped_row(problem, threshold * (1 + slack), i, &worker->first);
    if (threshold * slack == 0)
        return &worker->first;
    uncapped_row(problem, threshold * (1 - slack), i, &worker->second);
    return &worker->second;
}

clspai_status pattern_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *out,
                          bool *is_doubtful)
{
    struct sum *set = &worker->first;
    struct shortlist best = {0};
    clspai_status status;

    if (slack_of(problem) > 0) {
        const struct sum *possible = bracket_row(worker, problem, i);

        *is_doubtful |= possible->count > MIN(set->count, problem->options.max_entries);
    }
    uncapped_row(problem, problem->options.threshold, i, set);
    TRY(shortlist_create(&worker->log, problem->options.max_entries, set->count, &best));
    for (int32_t k = 0; k < set->count; k++)
        if (is_allowed(problem, i, set->column[k]))
            shortlist_offer(&best, choice_at(set, i, k).weight, set->column[k]);
    shortlist_close(&best);
    TRY(row_create(&worker->log, i, best.count, out));
    for (; out->length < best.count; out->length++)
        out->column[out->length] = best.item[out->length].index;
    sort_indices(out->column, out->length);
done:
    free(best.item);
    return status;
}

/* Whether the cap takes a, at column j, before b, at column k, however the device rounds. */
static bool surely_precedes(const struct problem *problem, double complex a, int32_t j, double complex b, int32_t k)
{
    double underflow = problem->options.precision == PRECISION_SINGLE ? FLT_MIN : 0;
    bool is_tie = fabs(creal(a)) == fabs(creal(b)) && fabs(cimag(a)) == fabs(cimag(b));

    /* Equal entries of A round alike, but equal products of a scaling need not. */
    if (is_tie && (a == 0 || problem->options.scale == SCALE_NONE))
        return j < k;
    return magnitude(a) * (1 - slack_of(problem)) > magnitude(b) + underflow;
}

/* What is wrong with a row, given the columns that are surely in the uncapped pattern and those that may be. */
static const char *pattern_fault(const struct problem *problem, const struct row *row, const struct sum *sure,
                                 const struct sum *possible)
{
    int32_t i = row->index, best_left = -1, worst_kept = -1;

    for (int32_t k = 0; k < row->length; k++) {
        int32_t place = sum_find(possible, row->column[k]);

        if (place < 0 || !is_allowed(problem, i, row->column[k]))
            return "has an entry outside the pattern";
        if (worst_kept < 0 || choice_precedes(choice_at(possible, i, worst_kept), choice_at(possible, i, place)))
            worst_kept = place;
    }
    for (int32_t k = 0; k < sure->count; k++)
        if (is_allowed(problem, i, sure->column[k]) && row_find(row, sure->column[k]) < 0 &&
            (best_left < 0 || choice_precedes(choice_at(sure, i, k), choice_at(sure, i, best_left))))
            best_left = k;
    if (best_left < 0)
        return NULL;
    if (row->length < problem->options.max_entries || sure->column[best_left] == i)
        return "lacks an entry of the pattern";
    if (possible->column[worst_kept] != i && surely_precedes(problem, sure->value[best_left], sure->column[best_left],
                                                             possible->value[worst_kept], possible->column[worst_kept]))
        return "is capped, but not to its largest entries";
    return NULL;
}

void pattern_judge(struct worker *worker, const struct problem *problem, const struct row *row, struct verdict *verdict)
{
    const struct sum *possible = bracket_row(worker, problem, row->index);
    const char *fault = pattern_fault(problem, row, &worker->first, possible);

    if (fault)
        verdict_fail(verdict, fault);
}
