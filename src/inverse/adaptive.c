#include "inverse/adaptive.h"

#include "inverse/capacity.h"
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

static clspai_status find_program(struct growth *growth, struct capacity_class *capacity)
{
    const struct problem *problem = growth->problem;
    struct row_storage storage = capacity->storage;
    clspai_status status;

    if (capacity->in_local) {
        TRY(program_find(growth->device, "inverse/grow/grow.cl", problem->a->scalar, &growth->program,
                         "-DMETHOD=%d -DTHREADS=%d -DLANES=%d -DIN_LOCAL=1 -DENTRIES=%d -DCACHED=%d -DCOLUMN_SLOTS=%d "
                         "-DCANDIDATE_SLOTS=%d",
                         problem->options->method, capacity->lanes, capacity->lanes, storage.entries, storage.cached,
                         storage.column_slots, storage.candidate_slots));
        TRY(program_can_launch(growth->program, "grow", &capacity->in_local));
    }
    if (!capacity->in_local)
        TRY(program_find(growth->device, "inverse/grow/grow.cl", problem->a->scalar, &growth->program,
                         "-DMETHOD=%d -DTHREADS=%d -DLANES=%d -DIN_LOCAL=0", problem->options->method, capacity->lanes,
                         capacity->lanes));
done:
    return status;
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

static clspai_status run_class(struct growth *growth, struct capacity_class *capacity, struct row_set rows)
{
    const struct problem *problem = growth->problem;
    const struct options *options = problem->options;
    struct row_storage storage = capacity->storage;
    size_t bytes = storage_bytes(storage, problem->a->scalar, false);
    int32_t teams = INT32_MAX;
    clspai_status status;

    TRY(find_program(growth, capacity));
    if (!capacity->in_local)
        TRY(workspace_reserve(growth->device, problem->workspace, bytes, MIN(rows.count, capacity->teams), &teams));
    TRY(buffer_zero(growth->tally, TALLY_REJECTED * sizeof(int32_t), sizeof(int32_t)));
    for (int64_t done = 0, count; done < rows.count; done += count) {
        count = MIN(rows.count - done, MIN(teams, capacity->teams) * capacity->rows_a_team);
        TRY(widen_arena(growth, storage.entries, rows.count - done - count, &count));
        TRY(LAUNCH(growth->program, "grow", MIN(count, teams) * capacity->lanes, INT(rows.first + done), INT(count),
                   BUFFER(rows.list), MATRIX(problem->a), PATTERN(growth->transposed),
                   BUFFER(problem->statistics->weight), REAL(problem->statistics->is_negative ? -1 : 1),
                   INT(options->step), INT(capacity_max_entries(problem)), REAL(options->eps), INT(storage.entries),
                   INT(storage.cached), INT(storage.column_slots), INT(storage.candidate_slots),
                   BUFFER(problem->workspace->buffer), LONG((int64_t)bytes), BUFFER(growth->tally),
                   BUFFER(growth->rejected), BUFFER(growth->pattern.start), BUFFER(growth->place),
                   BUFFER(growth->arena)));
        TRY(buffer_read(growth->tally, 0, sizeof growth->counts, growth->counts));
        growth->launched += count;
    }
done:
    return status;
}

static clspai_status run_classes(struct growth *growth)
{
    struct row_range range = growth->problem->range;
    struct row_set rows = {NULL, range.first, range.last - range.first};
    struct capacity_class capacity = capacity_first(growth->problem);
    clspai_status status;

    for (;;) {
        TRY(run_class(growth, &capacity, rows));
        rows = (struct row_set){NULL, 0, growth->counts[TALLY_REJECTED]};
        if (rows.count == 0)
            break;
        TRY(buffer_ensure(growth->device, (size_t)rows.count * sizeof(int32_t), &growth->pending));
        TRY(buffer_copy(growth->rejected, 0, growth->pending, 0, (size_t)rows.count * sizeof(int32_t)));
        rows.list = growth->pending;
        growth->launched -= rows.count;
        growth->counts[TALLY_REJECTED] = 0;
        TRY(capacity_next(growth->problem, &capacity));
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
