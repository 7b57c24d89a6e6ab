#include "reference/pattern.h"

#include "base/memory.h"

static bool passes_threshold(const struct problem *problem, double threshold, int32_t i, int32_t entry)
{
    const struct csr *x = problem->x;
    const double *root = problem->root_diagonal;

    return threshold == 0 || !(cabs(csr_value(x, (size_t)entry)) < (threshold * root[i]) * root[x->column[entry]]);
}

/* Row i of the power, breadth first. The value of a column is x_ij if the threshold keeps that entry, else zero. */
static void reach(const struct problem *problem, double threshold, int32_t i, struct sum *set)
{
    const struct csr *x = problem->x;
    int32_t visited = 0;

    sum_touch(set, i);
    for (int level = 0; level < problem->options.power && set->count < x->rows; level++)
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
        set->value[sum_touch(set, given->column[p])] = entry_of(problem->x, i, given->column[p]);
}

static bool is_allowed(const struct problem *problem, int32_t i, int32_t column)
{
    return problem->options.method != METHOD_FSAI || column <= i;
}

static struct choice choice_at(const struct sum *set, int32_t i, int32_t place)
{
    return (struct choice){set->column[place] == i ? INFINITY : cabs(set->value[place]), set->column[place]};
}

clspai_status pattern_row(struct worker *worker, const struct problem *problem, int32_t i, struct row *out)
{
    struct sum *set = &worker->first;
    struct choice *choices = NULL;
    int32_t count = 0, length;
    clspai_status status;

    uncapped_row(problem, problem->options.threshold, i, set);
    TRY(allocate(&worker->log, &choices, set->count));
    for (int32_t k = 0; k < set->count; k++)
        if (is_allowed(problem, i, set->column[k]))
            choices[count++] = choice_at(set, i, k);
    length = MIN(count, problem->options.max_entries);
    if (length < count)
        sort_choices(choices, count);
    TRY(row_create(&worker->log, i, length, out));
    while (out->length < length) {
        out->column[out->length] = choices[out->length].index;
        out->length++;
    }
    sort_indices(out->column, length);
done:
    free(choices);
    return status;
}

/* The relative error of a magnitude on the device. Real doubles compare there exactly as here. */
static double slack_of(const struct problem *problem)
{
    return problem->is_complex || problem->options.precision == PRECISION_SINGLE ? 32 * problem->limits.roundoff : 0;
}

/* Whether the cap takes a, at column j, before b, at column k, however the device rounds. */
static bool surely_precedes(double complex a, int32_t j, double complex b, int32_t k, double slack)
{
    bool is_sure_tie = fabs(creal(a)) == fabs(creal(b)) && fabs(cimag(a)) == fabs(cimag(b));

    return is_sure_tie ? j < k : cabs(a) * (1 - slack) > cabs(b);
}

/* What is wrong with a row, given the columns that are surely in the uncapped pattern and those that may be. */
static const char *pattern_fault(const struct problem *problem, const struct row *row, const struct sum *sure,
                                 const struct sum *possible)
{
    int32_t i = row->index, best_left = -1, worst_kept = -1;

    if (row->length > problem->options.max_entries)
        return "is longer than --max-entries";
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
    if (possible->column[worst_kept] != i &&
        surely_precedes(sure->value[best_left], sure->column[best_left], possible->value[worst_kept],
                        possible->column[worst_kept], slack_of(problem)))
        return "is capped, but not to its largest entries";
    return NULL;
}

void pattern_judge(struct worker *worker, const struct problem *problem, const struct row *row, struct verdict *verdict)
{
    double threshold = problem->options.threshold, slack = slack_of(problem);
    struct sum *sure = &worker->first, *possible = threshold * slack > 0 ? &worker->second : sure;
    const char *fault;

    uncapped_row(problem, threshold * (1 + slack), row->index, sure);
    if (possible != sure)
        uncapped_row(problem, threshold * (1 - slack), row->index, possible);
    fault = pattern_fault(problem, row, sure, possible);
    if (fault)
        verdict_fail(verdict, fault);
}
