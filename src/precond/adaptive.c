#include "precond/adaptive.h"

#include "precond/level.h"

/* Rows finish in no fixed order and at no known length, so they are appended to an arena and then assembled. */
struct growth {
    const struct problem *problem;
    struct device *device;
    const struct device_csr *transposed; /* a pattern; for fsai it may be empty */
    struct device_csr pattern;           /* its `start` holds the lengths until the end */
    struct buffer *tally, *rejected, *pending, *place, *arena;
    int32_t counts[TALLY_COUNT];
    int64_t launched; /* rows so far, less those that earlier levels rejected */
    struct program *program;
};

static clspai_status find_program(struct growth *growth, struct level *level)
{
    const struct problem *problem = growth->problem;
    struct room room = level->room;
    clspai_status status;

    if (level->in_local) {
        TRY(program_find(growth->device, "grow/grow.cl", problem->a->scalar, &growth->program,
                         "-DMETHOD=%d -DTHREADS=%d -DLANES=%d -DIN_LOCAL=1 -DENTRIES=%d -DCACHED=%d -DCOLUMN_SLOTS=%d "
                         "-DCANDIDATE_SLOTS=%d",
                         problem->options->method, level->lanes, level->lanes, room.entries, room.cached,
                         room.column_slots, room.candidate_slots));
        TRY(program_can_launch(growth->program, "grow", &level->in_local));
    }
    if (!level->in_local)
        TRY(program_find(growth->device, "grow/grow.cl", problem->a->scalar, &growth->program,
                         "-DMETHOD=%d -DTHREADS=%d -DLANES=%d -DIN_LOCAL=0", problem->options->method, level->lanes,
                         level->lanes));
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

static clspai_status run_level(struct growth *growth, struct level *level, struct row_set rows)
{
    const struct problem *problem = growth->problem;
    const struct options *options = problem->options;
    struct room room = level->room;
    size_t bytes = room_bytes(room, problem->a->scalar, false);
    int32_t teams = INT32_MAX;
    clspai_status status;

    TRY(find_program(growth, level));
    if (!level->in_local)
        TRY(workspace_reserve(growth->device, problem->workspace, bytes, MIN(rows.count, level->teams), &teams));
    TRY(buffer_zero(growth->tally, TALLY_REJECTED * sizeof(int32_t), sizeof(int32_t)));
    for (int64_t done = 0, count; done < rows.count; done += count) {
        count = MIN(rows.count - done, MIN(teams, level->teams) * level->rows_a_team);
        TRY(widen_arena(growth, room.entries, rows.count - done - count, &count));
        TRY(LAUNCH(growth->program, "grow", MIN(count, teams) * level->lanes, INT(rows.first + done), INT(count),
                   BUFFER(rows.list), MATRIX(problem->a), PATTERN(growth->transposed), BUFFER(problem->survey->weight),
                   REAL(problem->survey->is_negative ? -1 : 1), INT(options->step), INT(level_max_entries(problem)),
                   REAL(options->eps), INT(room.entries), INT(room.cached), INT(room.column_slots),
                   INT(room.candidate_slots), BUFFER(problem->workspace->buffer), LONG((int64_t)bytes),
                   BUFFER(growth->tally), BUFFER(growth->rejected), BUFFER(growth->pattern.start),
                   BUFFER(growth->place), BUFFER(growth->arena)));
        TRY(buffer_read(growth->tally, 0, sizeof growth->counts, growth->counts));
        growth->launched += count;
    }
done:
    return status;
}

static clspai_status run_levels(struct growth *growth)
{
    struct row_range range = growth->problem->range;
    struct row_set rows = {NULL, range.first, range.last - range.first};
    struct level level = level_first(growth->problem);
    clspai_status status;

    for (;;) {
        TRY(run_level(growth, &level, rows));
        rows = (struct row_set){NULL, 0, growth->counts[TALLY_REJECTED]};
        if (rows.count == 0)
            break;
        TRY(buffer_ensure(growth->device, (size_t)rows.count * sizeof(int32_t), &growth->pending));
        TRY(buffer_copy(growth->rejected, 0, growth->pending, 0, (size_t)rows.count * sizeof(int32_t)));
        rows.list = growth->pending;
        growth->launched -= rows.count;
        growth->counts[TALLY_REJECTED] = 0;
        TRY(level_next(growth->problem, &level));
    }
done:
    return status;
}

clspai_status adaptive_grow(const struct problem *problem, const struct device_csr *transposed, struct device_csr *out,
                            struct row_counts *counts)
{
    const struct device_csr *a = problem->a;
    struct stage made = {0};
    struct growth growth = {
        .problem = problem, .device = a->start->device, .transposed = transposed ? transposed : &made.matrix};
    struct device_csr pattern_of_a = *a;
    size_t row_bytes = (size_t)a->rows * sizeof(int32_t);
    int shift;
    clspai_status status;

    pattern_of_a.value = NULL;
    if (problem->options->method == METHOD_SPAI && !transposed)
        TRY(stage_transpose(&pattern_of_a, &made));
    TRY(device_csr_begin(growth.device, a->rows, a->scalar, &growth.pattern));
    TRY(buffer_zero(growth.pattern.start, 0, row_bytes));
    TRY(buffer_create(growth.device, row_bytes, &growth.rejected));
    TRY(buffer_create(growth.device, row_bytes, &growth.place));
    TRY(buffer_upload(growth.device, growth.counts, sizeof growth.counts, &growth.tally));
    TRY(run_levels(&growth));
    TRY(device_csr_allot(&growth.pattern, true, NULL));
    shift = device_csr_writer_shift(&growth.pattern);
    TRY(LAUNCH(growth.program, "assemble", (int64_t)a->rows << shift, INT(a->rows), INT(shift), BUFFER(growth.place),
               BUFFER(growth.arena), PATTERN(&growth.pattern)));
    counts->unconverged = growth.counts[TALLY_UNCONVERGED];
    counts->bounded = growth.counts[TALLY_BOUNDED];
    *out = device_csr_share(&growth.pattern);
done:
    stage_free(&made);
    device_csr_free(&growth.pattern);
    buffer_release(growth.tally);
    buffer_release(growth.rejected);
    buffer_release(growth.pending);
    buffer_release(growth.place);
    buffer_release(growth.arena);
    return status;
}
