#include "inverse/schedule.h"

#include <math.h>

/* Work, as rows times order^3, that is not worth a compilation and a launch of its own: about a millisecond. */
static const double little_work = 1e9;

struct census {
    int32_t rows[MOST_CLASSES], longest[MOST_CLASSES];
};

static double work_of(const struct size_class *size_class, int32_t rows)
{
    return rows * pow(size_class->order, 3);
}

/* Lets a class with few rows join the next larger one of its tier. Their rows lie together, and fit its kernel. */
static void form_batches(const struct size_class *classes, int count, const struct census *census, int32_t *next,
                         struct schedule *schedule)
{
    int32_t first = 0;

    schedule->count = 0;
    for (int k = 0; k < count; k++) {
        struct batch batch = {classes[k], {.first = first, .count = census->rows[k]}, census->longest[k]};

        next[k] = first;
        first += census->rows[k];
        if (census->rows[k] == 0)
            continue;
        if (schedule->count > 0) {
            const struct batch *smaller = &schedule->batches[schedule->count - 1];

            if (classes[k].tier != TIER_SCRATCH && classes[k].tier == smaller->size_class.tier &&
                (smaller->rows.count <= batch.rows.count / 16 ||
                 work_of(&classes[k], smaller->rows.count) < little_work)) {
                batch.rows.first = smaller->rows.first;
                batch.rows.count += smaller->rows.count;
                batch.longest = MAX(batch.longest, smaller->longest);
                schedule->count--;
            }
        }
        schedule->batches[schedule->count++] = batch;
    }
}

clspai_status schedule_make(const struct device_csr *a, const struct statistics *statistics, const struct device_csr *m,
                            enum method method, enum trial trial, struct row_set rows, struct schedule *schedule)
{
    struct device *device = a->start->device;
    struct size_class classes[MOST_CLASSES];
    int count = tuning_classes(device, method, a->scalar, trial, classes);
    int32_t bounds[MOST_CLASSES][2] = {{0}}, next[MOST_CLASSES] = {0};
    struct census census;
    struct program *program;
    clspai_status status;

    for (int k = 0; k < count; k++) {
        bounds[k][0] = classes[k].entries;
        bounds[k][1] = classes[k].reach;
    }
    TRY(program_find(device, "inverse/schedule.cl", CLSPAI_FLOAT, &program, NO_DEFINES));
    TRY(buffer_ensure(device, sizeof bounds, &schedule->bounds));
    TRY(buffer_ensure(device, sizeof census, &schedule->census));
    TRY(buffer_write(schedule->bounds, 0, sizeof bounds, bounds));
    TRY(buffer_zero(schedule->census, 0, sizeof census));
#define ROWS                                                                                                           \
    INT(rows.first), INT(rows.count), BUFFER(rows.list), PATTERN(m), BUFFER(a->start), INT(statistics->longest),       \
        BUFFER(schedule->bounds)
    TRY(LAUNCH(program, "count_classes", rows.count, ROWS, BUFFER(schedule->census)));
    TRY(buffer_read(schedule->census, 0, sizeof census, &census));
    form_batches(classes, count, &census, next, schedule);
    if (schedule->count == 1 && !rows.list) {
        schedule->batches[0].rows = rows;
        goto done;
    }
    TRY(buffer_ensure(device, (size_t)rows.count * sizeof(int32_t), &schedule->placed));
    TRY(buffer_write(schedule->census, 0, sizeof next, next));
    TRY(LAUNCH(program, "place_rows", rows.count, ROWS, BUFFER(schedule->census), BUFFER(schedule->placed)));
#undef ROWS
    for (int k = 0; k < schedule->count; k++)
        schedule->batches[k].rows.list = schedule->placed;
done:
    return status;
}

void schedule_free(struct schedule *schedule)
{
    buffer_release(schedule->placed);
    buffer_release(schedule->bounds);
    buffer_release(schedule->census);
    *schedule = (struct schedule){0};
}
