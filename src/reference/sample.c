#include "reference/sample.h"

#include "base/memory.h"
#include "reference/choice.h"
#include "reference/row.h"

typedef double (*row_weight)(const struct csr *x, const struct csr *w, int32_t i);

/* Among equally long rows of W, the longer row of X goes first: it is the one that the cap cut. */
static double by_length(const struct csr *x, const struct csr *w, int32_t i)
{
    return csr_row_length(w, i) + csr_row_length(x, i) / (x->cols + 1.0);
}

static double by_work(const struct csr *x, const struct csr *w, int32_t i)
{
    double entries = 0;

    for (int32_t p = w->start[i]; p < w->start[i + 1]; p++)
        entries += csr_row_length(x, w->column[p]);
    return entries * csr_row_length(w, i);
}

/* The ends are where a launch goes wrong first. The hash keeps the rest from falling in step with a grid. */
static double by_hash(const struct csr *x, const struct csr *w, int32_t i)
{
    uint64_t bits = (uint64_t)i * 0x9e3779b97f4a7c15U;

    (void)x;
    if (i == 0 || i == w->rows - 1)
        return 1;
    return (double)((bits ^ bits >> 32) * 0xd6e8feb86659fd93U >> 11) * 0x1p-53;
}

/* Marks the `count` rows of most weight among those not marked yet. */
static clspai_status mark_best(struct log *log, const struct csr *x, const struct csr *w, row_weight weight,
                               int32_t count, bool *is_marked)
{
    struct shortlist best = {0};
    clspai_status status;

    TRY(shortlist_create(log, count, w->rows, &best));
    for (int32_t i = 0; count > 0 && i < w->rows; i++)
        if (!is_marked[i])
            shortlist_offer(&best, weight(x, w, i), i);
    shortlist_close(&best);
    for (int32_t k = 0; k < best.count; k++)
        is_marked[best.item[k].index] = true;
done:
    free(best.item);
    return status;
}

clspai_status sample_rows(struct log *log, const struct csr *x, const struct csr *w, int32_t count, int32_t *list)
{
    int32_t longest = (count - 1) / 4 + 1, heaviest = count / 8;
    bool *is_marked = NULL;
    clspai_status status;

    TRY(allocate(log, &is_marked, w->rows));
    if (count < w->rows) {
        TRY(mark_best(log, x, w, by_length, longest, is_marked));
        TRY(mark_best(log, x, w, by_work, heaviest, is_marked));
        TRY(mark_best(log, x, w, by_hash, count - longest - heaviest, is_marked));
    }
    for (int32_t i = 0; i < w->rows; i++)
        if (is_marked[i] || count == w->rows)
            *list++ = i;
done:
    free(is_marked);
    return status;
}
