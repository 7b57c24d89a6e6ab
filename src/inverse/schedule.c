#include "inverse/schedule.h"

#include <math.h>

/* Work, as rows times order^3, that is not worth a compilation and a launch of its own: about a millisecond. */
static const double little_work = 1e9;

/* Rows of this many entries go to the item tier, which takes no supernodes. */
enum { SHORT_FOR_SUPERNODES = 7 };

static double work_of(const struct size_class *size_class, int32_t rows)
{
    return rows * pow(size_class->order, 3);
}

/* Whether the rows of a batch are too few for a launch of their own, and the kernel of the next one takes them. */
static bool should_join(const struct batch *smaller, const struct batch *larger)
{
    const struct size_class *from = &smaller->size_class, *to = &larger->size_class;
    bool are_few = smaller->rows.count <= larger->rows.count / 16;

    if (from->tier != to->tier || from->looks_up != to->looks_up)
        return false;
    if (to->tier == TIER_SCRATCH)
        return are_few && from->is_gram == to->is_gram && from->lanes == to->lanes && from->reach == to->reach;
    return are_few || work_of(to, smaller->rows.count) < little_work;
}

/* The rows of neighbouring classes lie together, so one batch can hold both. */
static void form_batches(const struct size_class *classes, int count, const struct census *census,
                         struct schedule *schedule)
{
    bool shares = schedule->supernode != NULL;
    int32_t first = 0;

    schedule->count = 0;
    for (int k = 0; k < count; k++) {
        struct batch batch = {classes[k],
                              {.first = first, .count = shares ? census[k].supernodes : census[k].rows},
                              shares ? census[k].rows_in_supernodes : census[k].rows,
                              census[k].longest,
                              census[k].most_listed,
                              census[k].shares ? schedule->supernode : NULL};

        first += batch.rows.count;
        if (batch.rows.count == 0)
            continue;
        if (schedule->count > 0 && should_join(&schedule->batches[schedule->count - 1], &batch)) {
            const struct batch *smaller = &schedule->batches[--schedule->count];

            batch.rows.first = smaller->rows.first;
            batch.rows.count += smaller->rows.count;
            batch.fitted += smaller->fitted;
            batch.longest = MAX(batch.longest, smaller->longest);
            batch.most_listed = MAX(batch.most_listed, smaller->most_listed);
        }
        schedule->batches[schedule->count++] = batch;
    }
}

clspai_status schedule_make(const struct device_csr *a, const struct statistics *statistics, const struct device_csr *m,
                            enum method method, enum trial trial, struct row_set rows, struct schedule *schedule)
{
    struct device *device = a->start->device;
    struct size_class classes[MOST_CLASSES];
    int count = tuning_classes(a, method, trial, classes);
    struct census census[MOST_CLASSES] = {{0}};
    struct program *program;
    int32_t supernodes = 0;
    clspai_status status;

    for (int k = 0; k < count; k++)
        census[k] = (struct census){classes[k].entries, classes[k].reach,
                                    .shares = classes[k].tier == TIER_TEAM && !classes[k].looks_up,
                                    .lists = classes[k].is_gram};
    TRY(program_find(device, "inverse/schedule.cl", CLSPAI_FLOAT, &program, NO_DEFINES));
    TRY(buffer_ensure(device, sizeof census, &schedule->census));
    TRY(buffer_write(schedule->census, 0, sizeof census, census));
    buffer_release(schedule->supernode);
    schedule->supernode = NULL;
    if (trial == TRIAL_FAST && m->entries > (int64_t)rows.count * SHORT_FOR_SUPERNODES)
        TRY(buffer_create(device, (size_t)m->rows, &schedule->supernode));
#define ROWS                                                                                                           \
    INT(rows.first), INT(rows.count), BUFFER(rows.list), PATTERN(m), BUFFER(a->start), INT(statistics->longest),       \
        BUFFER(schedule->census), BUFFER(schedule->census), BUFFER(schedule->supernode)
    TRY(LAUNCH(program, "count_classes", rows.count, ROWS, INT(method == METHOD_FSAI)));
    TRY(buffer_read(schedule->census, 0, sizeof census, census));
    for (int k = 0; k < count; k++)
        supernodes += census[k].supernodes;
    /* The kernels that take supernodes are a little slower, which a few that come by chance do not repay. */
    if (supernodes >= rows.count - rows.count / 6) {
        buffer_release(schedule->supernode);
        schedule->supernode = NULL;
    }
    form_batches(classes, count, census, schedule);
    if (schedule->count == 1 && !rows.list && !schedule->supernode) {
        schedule->batches[0].rows = rows;
        goto done;
    }
    TRY(buffer_ensure(device, (size_t)rows.count * sizeof(int32_t), &schedule->placed));
    TRY(LAUNCH(program, "place_rows", rows.count, ROWS, BUFFER(schedule->placed)));
#undef ROWS
    for (int k = 0; k < schedule->count; k++)
        schedule->batches[k].rows.list = schedule->placed;
done:
    return status;
}

void schedule_free(struct schedule *schedule)
{
    buffer_release(schedule->placed);
    buffer_release(schedule->supernode);
    buffer_release(schedule->census);
    *schedule = (struct schedule){0};
}
