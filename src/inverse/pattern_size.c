#include "inverse/pattern_size.h"

#include "base/memory.h"
#include "inverse/sample.h"

enum { SAMPLED_ROWS = 256 };

/* A row of any power from 2 on is no shorter than any row of the base that it takes. */
static double least_entries(const struct csr *base, int32_t most)
{
    double entries = 0;

    for (int32_t i = 0; i < base->rows; i++) {
        int32_t longest = 0;

        for (int32_t p = base->start[i]; p < base->start[i + 1]; p++)
            longest = MAX(longest, csr_row_length(base, base->column[p]));
        entries += MIN(longest, most);
    }
    return entries;
}

/* The length of row i of the power, up to `most`, breadth first. seen[j] becomes i + 1. */
static int32_t length_in_power(const struct csr *base, int power, int32_t most, int32_t i, int32_t *seen,
                               int32_t *queue)
{
    int32_t count = 1, visited = 0;

    seen[queue[0] = i] = i + 1;
    for (int step = 0; step < power && visited < count && count < most; step++)
        for (int32_t end = count; visited < end && count < most; visited++)
            for (int32_t p = base->start[queue[visited]]; p < base->start[queue[visited] + 1]; p++)
                if (seen[base->column[p]] != i + 1)
                    seen[queue[count++] = base->column[p]] = i + 1;
    return MIN(count, most);
}

/* What a sample leaves no doubt of: its mean, less five standard errors and a twentieth for rows that it has missed. A
 * row counts for at most a few times the mean that the limit allows, which bounds the work. */
static clspai_status likely_entries(struct log *log, const struct csr *base, int power, int32_t most, double *out)
{
    int32_t *seen = NULL, *queue = NULL, part = base->rows / SAMPLED_ROWS;
    double mean = 0, squares = 0;
    clspai_status status;

    TRY(allocate(log, &seen, base->rows));
    TRY(allocate(log, &queue, base->rows));
    most = (int32_t)MIN(most, 4.0 * INT32_MAX / base->rows);
    for (int k = 0; k < SAMPLED_ROWS; k++) {
        double length = length_in_power(base, power, most, k * part + sample_within(k, part), seen, queue);

        mean += length / SAMPLED_ROWS;
        squares += length * length / SAMPLED_ROWS;
    }
    *out = base->rows * (0.95 * mean - 5 * sqrt(fmax(squares - mean * mean, 0) / SAMPLED_ROWS));
done:
    free(seen);
    free(queue);
    return status;
}

clspai_status pattern_size_check(const struct device_csr *base, int32_t longest, int power, int32_t most)
{
    struct log *log = base->start->device->log;
    struct device_csr pattern = *base;
    struct csr host = {0};
    double entries;
    clspai_status status;

    if (base->rows * fmin(most, pow(longest, power)) <= INT32_MAX)
        return CLSPAI_OK;
    pattern.value = NULL;
    TRY(device_csr_download(&pattern, &host));
    TRY(likely_entries(log, &host, power, most, &entries));
    entries = fmax(entries, least_entries(&host, most));
    if (entries > INT32_MAX)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "M would have at least %.0f entries, past the limit of 2147483647; lower --power or --max-entries, or set "
             "a "
             "--threshold",
             entries);
done:
    csr_free(&host);
    return status;
}
