#include "inverse/adaptive.h"

#include "inverse/capacity.h"
#include "inverse/sample.h"
#include "inverse/tiers.h"
#include "linalg/gather.h"

/* Rows finish in no fixed order and at no known length, so they are appended to an arena and then assembled. */
struct growth {
    const struct problem *problem;
    struct device *device;
    const struct device_csr *transposed; /* a pattern; for fsai it may be empty */
    struct device_csr pattern;           /* its `start` holds the lengths until the end */
    struct buffer *tally, *rejected, *pending, *place, *arena;
    int32_t counts[TALLY_COUNT];
    int64_t launched; /* rows so far, less those that smaller classes rejected */
    struct program *program;
};

static clspai_status find_program(struct growth *growth, const struct capacity_class *capacity)
{
    return program_find(growth->device, "inverse/grow/grow.cl", growth->problem->a->scalar, &growth->program,
                        "-DMETHOD=%d -DTHREADS=%d -DLANES=%d -DIN_LOCAL=%d", growth->problem->options->method,
                        capacity->lanes, capacity->lanes, capacity->in_local);
}

/* Finds the class and its program, and room for the *teams that are to grow `rows` rows. */
static clspai_status prepare_class(struct growth *growth, struct row_storage storage, int32_t rows,
                                   struct capacity_class *capacity, int32_t *teams)
{
    bool can_launch = true;
    clspai_status status;

    *capacity = capacity_of(growth->problem, storage, true);
    TRY(find_program(growth, capacity));
    if (capacity->in_local)
        TRY(program_can_launch(growth->program, "grow", &can_launch));
    if (!can_launch) {
        *capacity = capacity_of(growth->problem, storage, false);
        TRY(find_program(growth, capacity));
    }
    *teams = INT32_MAX;
    if (!capacity->in_local)
        TRY(workspace_reserve(growth->device, growth->problem->workspace, capacity->bytes, MIN(rows, capacity->teams),
                              teams));
done:
    return status;
}

/* With `needs`, the rows only leave there how much storage they took. */
static clspai_status launch(struct growth *growth, const struct capacity_class *capacity, int32_t teams,
                            struct row_set rows, struct buffer *needs)
{
    const struct problem *problem = growth->problem;
    struct row_storage storage = capacity->storage;

    return LAUNCH(growth->program, "grow", (int64_t)MIN(rows.count, teams) * capacity->lanes, INT(rows.first),
                  INT(rows.count), BUFFER(rows.list), MATRIX(problem->a), PATTERN(growth->transposed),
                  BUFFER(problem->statistics->weight), REAL(problem->statistics->is_negative ? -1 : 1),
                  INT(problem->options->step), INT(capacity_max_entries(problem)), REAL(problem->options->eps),
                  INT(capacity_mean_length(problem->a)), INT(storage.entries), INT(storage.cached),
                  INT(storage.columns), INT(storage.candidates),
                  capacity->in_local ? LOCAL(capacity->bytes) : BUFFER(problem->workspace->buffer),
                  LONG((int64_t)capacity->bytes), BUFFER(needs), BUFFER(growth->tally), BUFFER(growth->rejected),
                  BUFFER(growth->pattern.start), BUFFER(growth->place), BUFFER(growth->arena));
}

/* Makes sure that *rows more rows of that many entries fit the arena, lowering *rows near the limit of 32 bits. When it
 * must grow, it grows by what the `later` rows will take if they are like those so far. */
static clspai_status widen_arena(struct growth *growth, int entries, int64_t later, int64_t *rows)
{
    int64_t used = growth->counts[TALLY_GROWN], finished = growth->launched - growth->counts[TALLY_REJECTED];
    struct buffer *wider = NULL;
    size_t needed, expected;
    clspai_status status = CLSPAI_OK;

    *rows = MIN(*rows, (INT32_MAX - used) / entries);
    if (*rows == 0)
        FAIL(growth->device->log, CLSPAI_ERROR_UNSUITABLE,
             "M would pass the limit of 2147483647 entries; raise --eps or lower --max-entries");
    needed = (size_t)(used + *rows * entries) * sizeof(int32_t);
    if (growth->arena && growth->arena->bytes >= needed)
        goto done;
    expected = (size_t)(1.125 * (double)later * (double)used / (double)MAX(finished, 1)) * sizeof(int32_t);
    TRY(buffer_create(growth->device, MAX(needed, MIN(needed + expected, growth->device->info.largest_buffer)),
                      &wider));
    if (growth->arena)
        TRY(buffer_copy(growth->arena, 0, wider, 0, (size_t)used * sizeof(int32_t)));
    buffer_release(growth->arena);
    growth->arena = buffer_retain(wider);
done:
    buffer_release(wider);
    return status;
}

/* Leaves in *rows those that outgrew the storage. */
static clspai_status run_class(struct growth *growth, struct row_storage storage, struct row_set *rows)
{
    struct capacity_class capacity;
    int32_t teams, rejected;
    clspai_status status;

    TRY(prepare_class(growth, storage, rows->count, &capacity, &teams));
    for (int64_t done = 0, count; done < rows->count; done += count) {
        count = MIN(rows->count - done, MIN(teams, capacity.teams) * capacity.rows_a_team);
        TRY(widen_arena(growth, storage.entries, rows->count - done - count, &count));
        TRY(launch(growth, &capacity, teams,
                   (struct row_set){rows->list, (int32_t)(rows->first + done), (int32_t)count}, NULL));
        TRY(buffer_read(growth->tally, 0, sizeof growth->counts, growth->counts));
        growth->launched += count;
    }
    rejected = growth->counts[TALLY_REJECTED];
    if (rejected > 0) {
        TRY(buffer_ensure(growth->device, (size_t)rejected * sizeof(int32_t), &growth->pending));
        TRY(buffer_copy(growth->rejected, 0, growth->pending, 0, (size_t)rejected * sizeof(int32_t)));
        TRY(buffer_zero(growth->tally, TALLY_REJECTED * sizeof(int32_t), sizeof(int32_t)));
    }
    *rows = (struct row_set){growth->pending, 0, rejected};
    growth->launched -= rejected;
    growth->counts[TALLY_REJECTED] = 0;
done:
    return status;
}

/* A guess for rows of up to that many entries, or for shorter ones if --memory has no room for it. */
static struct row_storage guess_within_limit(const struct problem *problem, int entries)
{
    int64_t limit = problem->workspace->limit;

    while (limit && entries > 16 && capacity_of(problem, capacity_guess(problem, entries), false).bytes > (size_t)limit)
        entries /= 2;
    return capacity_guess(problem, entries);
}

/* Grows rows from all over, to learn how much storage they take. */
static clspai_status take_sample(struct growth *growth, struct row_set rows, int count, struct row_storage *sample)
{
    struct buffer *list = NULL, *needs = NULL;
    struct capacity_class capacity;
    int32_t chosen[MOST_SAMPLED], part = rows.count / count, teams;
    clspai_status status;

    for (int k = 0; k < count; k++)
        chosen[k] = rows.first + k * part + sample_within(k, part);
    TRY(buffer_upload(growth->device, chosen, (size_t)count * sizeof *chosen, &list));
    TRY(buffer_create(growth->device, (size_t)count * sizeof *sample, &needs));
    TRY(prepare_class(growth, guess_within_limit(growth->problem, SAMPLED_ENTRIES), count, &capacity, &teams));
    TRY(launch(growth, &capacity, teams, (struct row_set){list, 0, count}, needs));
    TRY(buffer_read(needs, 0, (size_t)count * sizeof *sample, sample));
done:
    buffer_release(list);
    buffer_release(needs);
    return status;
}

/* The less storage a row has, the more rows grow at once. So a large matrix gets classes made to measure: one for
 * nearly all rows, and before it one for most, if that is much smaller and lies in local memory. */
static clspai_status run_classes(struct growth *growth)
{
    const struct problem *problem = growth->problem;
    struct row_set rows = {NULL, problem->range.first, problem->range.last - problem->range.first};
    struct row_storage storage = guess_within_limit(problem, 32), sample[MOST_SAMPLED];
    int sampled = growth->device->serial ? MOST_SAMPLED / 4 : MOST_SAMPLED;
    clspai_status status;

    problem->workspace->enough =
        MAX(capacity_of(problem, capacity_bound(problem), false).bytes,
            tiers_bytes_for_row(problem->a, problem->statistics, problem->options, capacity_max_entries(problem)));
    if (rows.count > 16 * sampled) {
        struct row_storage most;

        TRY(take_sample(growth, rows, sampled, sample));
        most = capacity_for_share(problem, sample, sampled, 0.75);
        storage = capacity_for_share(problem, sample, sampled, 0.98);
        if (capacity_of(problem, most, true).in_local &&
            2 * capacity_of(problem, most, true).bytes < capacity_of(problem, storage, true).bytes)
            TRY(run_class(growth, most, &rows));
    }
    TRY(run_class(growth, storage, &rows));
    while (rows.count > 0) {
        TRY(capacity_next(problem, &storage));
        TRY(run_class(growth, storage, &rows));
    }
done:
    return status;
}

clspai_status adaptive_grow(const struct problem *problem, const struct device_csr *transposed, struct device_csr *out,
                            struct row_counts *counts)
{
    const struct device_csr *a = problem->a;
    struct gather made = {0};
    struct growth growth = {
        .problem = problem, .device = a->start->device, .transposed = transposed ? transposed : &made.matrix};
    struct device_csr pattern_of_a = *a;
    size_t row_bytes = (size_t)a->rows * sizeof(int32_t);
    int shift;
    clspai_status status;

    pattern_of_a.value = NULL;
    if (problem->options->method == METHOD_SPAI && !transposed)
        TRY(gather_transpose(&pattern_of_a, &made));
    TRY(device_csr_begin(growth.device, a->rows, a->rows, a->scalar, &growth.pattern));
    TRY(buffer_zero(growth.pattern.start, 0, row_bytes));
    TRY(buffer_create(growth.device, row_bytes, &growth.rejected));
    TRY(buffer_create(growth.device, row_bytes, &growth.place));
    TRY(buffer_upload(growth.device, growth.counts, sizeof growth.counts, &growth.tally));
    TRY(run_classes(&growth));
    TRY(device_csr_allot(&growth.pattern, true, NULL));
    shift = device_csr_writer_shift(&growth.pattern);
    TRY(LAUNCH(growth.program, "assemble", (int64_t)a->rows << shift, INT(a->rows), INT(shift), BUFFER(growth.place),
               BUFFER(growth.arena), PATTERN(&growth.pattern)));
    counts->unconverged = growth.counts[TALLY_UNCONVERGED];
    counts->bounded = growth.counts[TALLY_BOUNDED];
    *out = device_csr_share(&growth.pattern);
done:
    gather_free(&made);
    device_csr_free(&growth.pattern);
    buffer_release(growth.tally);
    buffer_release(growth.rejected);
    buffer_release(growth.pending);
    buffer_release(growth.place);
    buffer_release(growth.arena);
    return status;
}
