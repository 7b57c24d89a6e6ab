#include "inverse/capacity.h"

#include "base/scalar.h"

enum { LARGEST_TABLE = 1 << 30 };

size_t storage_bytes(struct row_storage storage, clspai_scalar scalar, bool in_local)
{
    return STORAGE_BYTES((size_t)storage.entries, (size_t)storage.cached, (size_t)storage.column_slots,
                         (size_t)storage.candidate_slots, scalar_size(scalar), scalar_real_size(scalar),
                         in_local ? sizeof(uint16_t) : sizeof(int32_t));
}

/* Storage for 16 or 32 entries in a matrix with rows like this one's. Small storage lets many rows grow at once. */
static struct capacity_class small_class(const struct problem *problem, int entries)
{
    const struct device *device = problem->a->start->device;
    const struct device_csr *a = problem->a;
    bool fsai = problem->options->method == METHOD_FSAI, is_sparse = a->entries <= 8 * (int64_t)a->rows;
    int slots = entries * (is_sparse ? 8 : 16);
    /* fsai caches neither the columns from i on nor the rows of its last step. */
    int cached = entries * (is_sparse ? 8 : fsai ? 22 : 28);
    struct capacity_class capacity = {.storage = {entries, cached, slots, fsai ? 0 : 2 * slots},
                                      .lanes = tuning_lanes(device, 32),
                                      .teams = (int64_t)device->info.compute_units * 32,
                                      .rows_a_team = device->serial ? 1024 : 128};

    capacity.in_local = !device->serial && problem->options->kernel != KERNEL_SCRATCH &&
                        storage_bytes(capacity.storage, a->scalar, true) <= device->info.local_memory / 2;
    return capacity;
}

/* The smaller storage is worth a kernel of its own only with enough rows to fill the device many times. */
struct capacity_class capacity_first(const struct problem *problem)
{
    struct capacity_class capacity = small_class(problem, 16);
    bool is_large = capacity.in_local && problem->a->rows > 16 * capacity.teams;

    return capacity_max_entries(problem) <= 16 || (is_large && problem->options->method == METHOD_SPAI)
               ? capacity
               : small_class(problem, 32);
}

/* Four times as many, until every row of A would fit. */
static int more_slots(int slots, int32_t rows)
{
    for (int k = 0; k < 2 && slots > 0 && KEYS_IN(slots) < rows && slots < LARGEST_TABLE; k++)
        slots *= 2;
    return slots;
}

clspai_status capacity_next(const struct problem *problem, struct capacity_class *capacity)
{
    const struct device_csr *a = problem->a;
    struct row_storage old = capacity->storage;
    struct row_storage storage = {(int)MIN(4 * (int64_t)old.entries, capacity_max_entries(problem)),
                                  (int)MIN(4 * (int64_t)old.cached, a->entries), more_slots(old.column_slots, a->rows),
                                  more_slots(old.candidate_slots, a->rows)};

    if (old.entries == 16 && capacity_max_entries(problem) > 16) {
        *capacity = small_class(problem, 32);
        return CLSPAI_OK;
    }
    if (storage.entries <= old.entries && storage.cached <= old.cached && storage.column_slots == old.column_slots &&
        storage.candidate_slots == old.candidate_slots)
        return failure(problem->a->start->device->log, CLSPAI_ERROR_MEMORY,
                       "an adaptive row meets more columns than any device can hold; lower --max-entries");
    capacity->storage = storage;
    capacity->in_local = false;
    /* Long rows take most of the time of a real matrix, and too few of them grow at once to fill a GPU. */
    if (storage.entries > 32)
        capacity->lanes = tuning_lanes(a->start->device, problem->options->method == METHOD_SPAI ? 128 : 64);
    capacity->rows_a_team = MAX(1, capacity->rows_a_team / 16);
    return CLSPAI_OK;
}
