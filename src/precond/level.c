#include "precond/level.h"

#include "base/scalar.h"

enum { LARGEST_TABLE = 1 << 30 };

size_t room_bytes(struct room room, clspai_scalar scalar, bool in_local)
{
    return ROOM_BYTES((size_t)room.entries, (size_t)room.cached, (size_t)room.column_slots,
                      (size_t)room.candidate_slots, scalar_size(scalar), scalar_real_size(scalar),
                      in_local ? sizeof(uint16_t) : sizeof(int32_t));
}

/* A room for 16 or 32 entries in a matrix with rows like this one's. Small rooms let many rows grow at once. */
static struct level small_level(const struct problem *problem, int entries)
{
    const struct device *device = problem->a->start->device;
    const struct device_csr *a = problem->a;
    bool fsai = problem->options->method == METHOD_FSAI, is_sparse = a->entries <= 8 * (int64_t)a->rows;
    int slots = entries * (is_sparse ? 8 : 16);
    /* fsai caches neither the columns from i on nor the rows of its last step. */
    int cached = entries * (is_sparse ? 8 : fsai ? 22 : 28);
    struct level level = {.room = {entries, cached, slots, fsai ? 0 : 2 * slots},
                          .lanes = tuning_lanes(device, 32),
                          .teams = (int64_t)device->info.compute_units * 32,
                          .rows_a_team = device->serial ? 1024 : 128};

    level.in_local = !device->serial && problem->options->kernel != KERNEL_SCRATCH &&
                     room_bytes(level.room, a->scalar, true) <= device->info.local_memory / 2;
    return level;
}

/* The smaller room is worth a kernel of its own only with enough rows to fill the device many times. */
struct level level_first(const struct problem *problem)
{
    struct level level = small_level(problem, 16);
    bool is_large = level.in_local && problem->a->rows > 16 * level.teams;

    return level_max_entries(problem) <= 16 || (is_large && problem->options->method == METHOD_SPAI)
               ? level
               : small_level(problem, 32);
}

/* Four times as many, until every row of A would fit. */
static int more_slots(int slots, int32_t rows)
{
    for (int k = 0; k < 2 && slots > 0 && KEYS_IN(slots) < rows && slots < LARGEST_TABLE; k++)
        slots *= 2;
    return slots;
}

clspai_status level_next(const struct problem *problem, struct level *level)
{
    const struct device_csr *a = problem->a;
    struct room old = level->room;
    struct room room = {(int)MIN(4 * (int64_t)old.entries, level_max_entries(problem)),
                        (int)MIN(4 * (int64_t)old.cached, a->entries), more_slots(old.column_slots, a->rows),
                        more_slots(old.candidate_slots, a->rows)};

    if (old.entries == 16 && level_max_entries(problem) > 16) {
        *level = small_level(problem, 32);
        return CLSPAI_OK;
    }
    if (room.entries <= old.entries && room.cached <= old.cached && room.column_slots == old.column_slots &&
        room.candidate_slots == old.candidate_slots)
        return failure(problem->a->start->device->log, CLSPAI_ERROR_MEMORY,
                       "an adaptive row meets more columns than any device can hold; lower --max-entries");
    level->room = room;
    level->in_local = false;
    /* Long rows take most of the time of a real matrix, and too few of them grow at once to fill a GPU. */
    if (room.entries > 32)
        level->lanes = tuning_lanes(a->start->device, problem->options->method == METHOD_SPAI ? 128 : 64);
    level->rows_a_team = MAX(1, level->rows_a_team / 16);
    return CLSPAI_OK;
}
