#include "reference/sample.h"

#include "base/memory.h"
#include "reference/row.h"

typedef double (*row_weight)(const struct csr *x, const struct csr *w, int32_t i);

/* Among equally long rows of W, the longer row of X goes first: it is the one that the cap cut. */
static double by_length(const struct csr *x, const struct csr *w, int32_t i)
{
    return length_of_row(w, i) + length_of_row(x, i) / (x->cols + 1.0);
}

static double by_work(const struct csr *x, const struct csr *w, int32_t i)
{
    double entries = 0;

    for (int32_t p = w->start[i]; p < w->start[i + 1]; p++)
        entries += length_of_row(x, w->column[p]);
    return entries * length_of_row(w, i);
}

/* The ends are where a launch goes wrong first. The hash keeps the rest from falling in step with a grid. */
static double by_lot(const struct csr *x, const struct csr *w, int32_t i)
{
    uint64_t bits = (uint64_t)i * 0x9e3779b97f4a7c15U;

    (void)x;
    if (i == 0 || i == w->rows - 1)
        return 1;
    return (double)((bits ^ bits >> 32) * 0xd6e8feb86659fd93U >> 11) * 0x1p-53;
}

/* Marks the `count` rows of most weight among those not marked yet. `best` has room for twice as many. */
static void mark_best(const struct csr *x, const struct csr *w, row_weight weight, int32_t count, struct choice *best,
                      bool *is_marked)
{
    struct choice bar = {.weight = -1};
    int32_t held = 0;

    for (int32_t i = 0; count > 0 && i < w->rows; i++) {
        struct choice choice = {weight(x, w, i), i};

        if (is_marked[i] || !choice_precedes(choice, bar))
            continue;
        best[held++] = choice;
        if (held - count == count) {
            sort_choices(best, held);
            held = count;
            bar = best[count - 1];
        }
    }
    sort_choices(best, held);
    for (int32_t k = 0; k < count; k++)
        is_marked[best[k].index] = true;
}

clspai_status sample_rows(struct log *log, const struct csr *x, const struct csr *w, int32_t count, int32_t *list)
{
    int32_t longest = (count - 1) / 4 + 1, heaviest = count / 8;
    struct choice *best = NULL;
    bool *is_marked = NULL;
    clspai_status status;

    TRY(allocate(log, &best, 2 * (size_t)count));
    TRY(allocate(log, &is_marked, w->rows));
    mark_best(x, w, by_length, longest, best, is_marked);
    mark_best(x, w, by_work, heaviest, best, is_marked);
    mark_best(x, w, by_lot, count - longest - heaviest, best, is_marked);
    for (int32_t i = 0; i < w->rows; i++)
        if (is_marked[i])
            *list++ = i;
done:
    free(best);
    free(is_marked);
    return status;
}
