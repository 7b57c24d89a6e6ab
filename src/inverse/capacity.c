#include "inverse/capacity.h"

#include "base/scalar.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_KEYS = 1 << 29 };

/* Local memory that the kernel takes beside the storage. */
enum { EXCHANGE_BYTES = 12 * MOST_LANES + 64 };

/* What carve() in kernels/inverse/grow/store.cl hands out, rounded up to a multiple of 16. */
static size_t storage_bytes(const struct problem *problem, struct row_storage storage, bool in_local)
{
    bool is_spai = problem->options->method == METHOD_SPAI;
    size_t entries = (size_t)storage.entries, cached = (size_t)storage.cached, columns = (size_t)storage.columns;
    size_t slots = COLUMN_SLOTS(columns, is_spai), scored = is_spai ? (size_t)storage.candidates : columns;
    size_t scalars = entries * (entries + 7) / 2 + cached + (is_spai ? 2 * entries + slots : 0);
    size_t words =
        scored + 3 * entries + 1 + slots + (is_spai ? CANDIDATE_SLOTS(scored) : entries * WORDS_FOR(entries));
    size_t numbers = 2 * cached + columns + slots + (is_spai ? cached : slots);
    size_t bytes = scalars * scalar_size(problem->a->scalar) + scored * scalar_real_size(problem->a->scalar) +
                   words * sizeof(int32_t) + numbers * (in_local ? sizeof(int16_t) : sizeof(int32_t));

    return (bytes + 15) / 16 * 16;
}

/* A compute unit must hold a few rows at once. NVIDIA's have had several times what one work-group may take since
 * generation 7. */
static size_t local_room(const struct device *device)
{
    size_t share = MIN(device->info.local_memory / (device->info.nvidia_generation >= 7 ? 1 : 2), 48 << 10);

    return device->serial || share < EXCHANGE_BYTES ? 0 : share - EXCHANGE_BYTES;
}

struct capacity_class capacity_of(const struct problem *problem, struct row_storage storage, bool may_be_local)
{
    const struct device *device = problem->a->start->device;
    size_t in_local = storage_bytes(problem, storage, true);
    bool is_local = may_be_local && problem->options->kernel != KERNEL_SCRATCH && in_local <= local_room(device);
    /* The larger the storage, the fewer rows grow at once, and the wider each must be to fill a GPU. */
    int lanes = problem->options->method == METHOD_FSAI ? (in_local <= 32 << 10 ? 32 : MOST_FSAI_LANES)
                                                        : (in_local <= 14 << 10 ? 32 : MOST_LANES);
    double work = (double)storage.entries * MAX(storage.cached, storage.candidates);

    return (struct capacity_class){storage,
                                   is_local ? in_local : storage_bytes(problem, storage, false),
                                   is_local,
                                   tuning_lanes(device, lanes),
                                   (int64_t)device->info.compute_units * 32,
                                   (int64_t)(MAX(1, MIN(0x1p20 / work, 128)) * (device->serial ? 8 : 1))};
}

static struct row_storage bounded(double entries, double cached, double columns, double candidates,
                                  struct row_storage most)
{
    return (struct row_storage){(int)MIN(entries, most.entries), (int)MIN(cached, most.cached),
                                (int)MIN(columns, most.columns), (int)MIN(candidates, most.candidates)};
}

struct row_storage capacity_bound(const struct problem *problem)
{
    bool is_spai = problem->options->method == METHOD_SPAI;
    int32_t entries = capacity_max_entries(problem), keys = MIN(problem->a->rows, MOST_KEYS);
    double longest = problem->statistics->longest;
    double cached =
        is_spai ? longest + (entries - 1.0) * MIN(longest, LONGEST_CANDIDATE) : entries * MIN(longest, DENSE_ROW + 1);

    return bounded(entries, cached, cached + 1, (cached + 1) * DENSE_ROW,
                   (struct row_storage){entries, problem->a->entries, keys, is_spai ? keys : 0});
}

/* Within the bound, and with a place for everything that store_begin writes. */
static struct row_storage storage_of(const struct problem *problem, double entries, double cached, double columns,
                                     double candidates)
{
    return bounded(MAX(entries, 1), MAX(cached, 1), MAX(columns, 1), MAX(candidates, 1), capacity_bound(problem));
}

struct row_storage capacity_guess(const struct problem *problem, int entries)
{
    int32_t mean = capacity_mean_length(problem->a), longest = problem->statistics->longest;
    double cached = 1.25 * MIN(entries, capacity_max_entries(problem)) * (mean + 1);
    /* A sample must show what the rows take that adopt a hub. */
    double hubs = entries == SAMPLED_ENTRIES && longest > 8 * mean ? 2.0 * MIN(longest, LONGEST_CANDIDATE) : 0;

    return storage_of(problem, entries, cached + hubs, cached / 2 + hubs, cached + hubs);
}

static int compare_ints(const void *first, const void *second)
{
    return (*(const int *)first > *(const int *)second) - (*(const int *)first < *(const int *)second);
}

struct row_storage capacity_for_share(const struct problem *problem, const struct row_storage *sample, int count,
                                      double share)
{
    int taken[4][MOST_SAMPLED], k = (int)(share * (count - 1));

    for (int row = 0; row < count; row++) {
        /* A row that had too little took at least this much, and may take twice that. */
        int factor = sample[row].entries ? 1 : 2;

        taken[0][row] = sample[row].entries ? sample[row].entries : SAMPLED_ENTRIES;
        taken[1][row] = factor * MIN(sample[row].cached, MOST_KEYS);
        taken[2][row] = factor * sample[row].columns;
        taken[3][row] = factor * sample[row].candidates;
    }
    for (int part = 0; part < 4; part++)
        qsort(taken[part], (size_t)count, sizeof(int), compare_ints);
    return storage_of(problem, 1.125 * taken[0][k], 1.05 * taken[1][k], 1.05 * taken[2][k], 1.05 * taken[3][k]);
}

static struct row_storage times(const struct problem *problem, struct row_storage storage, double factor)
{
    return storage_of(problem, factor * storage.entries, factor * storage.cached, factor * storage.columns,
                      factor * storage.candidates);
}

clspai_status capacity_next(const struct problem *problem, struct row_storage *storage)
{
    struct row_storage next = times(problem, *storage, 2);

    if (memcmp(&next, storage, sizeof next) == 0)
        return failure(problem->a->start->device->log, CLSPAI_ERROR_MEMORY,
                       "an adaptive row meets more columns than any device can hold; lower --max-entries");
    /* Outside local memory, room to spare costs less than starting again. */
    *storage = capacity_of(problem, next, true).in_local ? next : times(problem, *storage, 4);
    return CLSPAI_OK;
}
