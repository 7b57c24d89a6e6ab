#include "linalg/spgemm.h"

#include "base/scalar.h"
#include "linalg/scan.h"
#include "linalg/sums.h"

enum {
    TEAM_THREADS = 128,
    HELD = 8,       /* entries of C for each work-item of a team */
    CLASS_STEP = 2, /* each class has four times the work-items of the one before */
    LONG_ROWS = -1,
    LONG_GROUPS_A_UNIT = 4
};

enum pass { COUNT_ENTRIES, FILL_COLUMNS, FILL_VALUES };

/* A pass over C. */
struct job {
    struct factors factors;
    struct device_csr *c;
    enum pass pass;
    struct workspace *workspace;
    struct program *program;
};

static int threads_of(const struct device *device)
{
    return MIN(TEAM_THREADS, device->group);
}

static clspai_status find_program(struct job *job)
{
    struct device *device = job->c->start->device;

    return program_find(device, device->serial ? "linalg/spgemm_serial.cl" : "linalg/spgemm.cl", job->c->scalar,
                        &job->program, "-DTHREADS=%d -DHELD=%d", threads_of(device), HELD);
}

static double mean_row(const struct device_csr *a)
{
    return (double)a->entries / MAX(a->rows, 1);
}

static int width_of(const struct job *job)
{
    return MAX(job->factors.width, 1);
}

/* A run of columns is one term to the work-item that meets it. */
static double mean_runs(const struct job *job)
{
    return mean_row(job->factors.b) / width_of(job);
}

static int shift_to_cover(double lanes, int most)
{
    int shift = 0;

    while (1 << shift < lanes && 2 << shift <= most)
        shift++;
    return shift;
}

/* As arguments of LAUNCH, to match FACTORS and RESULT in kernels/linalg/factors.cl. */
#define FACTORS(job)                                                                                                   \
    MATRIX((job)->factors.a), MATRIX((job)->factors.b), INT(scalar_is_single((job)->factors.a->scalar)),               \
        INT(scalar_is_single((job)->factors.b->scalar)), INT((job)->factors.conjugates_a), INT(width_of(job)),         \
        MATRIX((job)->c)

/* A team walks a row of A one entry at a time, so it leaves out those that are far longer than the rest. */
static clspai_status launch_teams(const struct job *job, const struct spgemm_class *size_class, struct buffer *rejected)
{
    int spread = shift_to_cover(mean_runs(job) / 8, 1 << size_class->shift);
    int32_t longest = (int32_t)MIN(128 + 8 * mean_row(job->factors.a), INT32_MAX);

    return LAUNCH(job->program, job->pass == FILL_VALUES ? "multiply_in_teams" : "find_columns_in_teams",
                  (int64_t)size_class->rows << size_class->shift, INT(size_class->rows), BUFFER(size_class->list),
                  INT(size_class->shift), INT(spread), INT(longest), FACTORS(job), BUFFER(rejected));
}

/* On a GPU the long rows, each work-group with a bit for every column. On a CPU all rows, and an int for each. */
static clspai_status launch_with_slices(const struct job *job, const struct spgemm_class *size_class)
{
    struct device *device = job->program->device;
    int32_t units = (int32_t)MAX(device->info.compute_units, 1),
            groups = MIN(size_class->rows, units * LONG_GROUPS_A_UNIT);
    int32_t words = device->serial ? MAX(job->c->cols, 1) : job->c->cols / 32 + 1;
    clspai_status status;

    if (device->serial)
        groups = MIN(units, team_count(device, job->factors.a->entries));
    if (device->serial || job->pass != FILL_VALUES)
        TRY(workspace_reserve(device, job->workspace, (size_t)words * sizeof(int32_t), groups, &groups));
    TRY(LAUNCH(job->program, job->pass == FILL_VALUES ? "multiply_rows" : "find_columns",
               (int64_t)groups * team_size(device), INT(size_class->rows), BUFFER(size_class->list), INT(words),
               FACTORS(job), BUFFER(job->workspace->buffer)));
done:
    return status;
}

static clspai_status launch_class(const struct job *job, const struct spgemm_class *size_class, struct buffer *rejected)
{
    if (size_class->rows == 0)
        return CLSPAI_OK;
    return size_class->shift == LONG_ROWS ? launch_with_slices(job, size_class)
                                          : launch_teams(job, size_class, rejected);
}

static clspai_status launch_classes(const struct job *job, const struct spgemm *spgemm)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < spgemm->class_count && status == CLSPAI_OK; k++)
        status = launch_class(job, &spgemm->classes[k], NULL);
    return status;
}

/* A team should be about as wide as a row of B, and hold a row of C. On a mesh that has a few times the square root of
 * its products, and aggregates overlap so much that it has at most a few times a row of B. */
static int first_shift(const struct job *job)
{
    const struct device *device = job->program->device;
    double runs = mean_runs(job), expected = 2.7 * sqrt(mean_row(job->factors.a) * runs);

    if (width_of(job) > 1)
        expected = fmin(expected, 5 * runs) * width_of(job);
    return device->serial ? LONG_ROWS : shift_to_cover(fmax(0.6 * runs, expected / HELD), threads_of(device));
}

/* Counting finds the classes: a row that overflows one goes on to the next. A list begins with its length. */
static clspai_status count_entries(const struct job *job, struct spgemm *spgemm)
{
    struct device *device = job->program->device;
    struct spgemm_class *size_class = spgemm->classes;
    int widest = shift_to_cover(TEAM_THREADS, threads_of(device));
    clspai_status status;

    *size_class = (struct spgemm_class){first_shift(job), job->c->rows, NULL};
    for (spgemm->class_count = 1; size_class->shift != LONG_ROWS && size_class->rows > 0;
         size_class++, spgemm->class_count++) {
        size_class[1].shift = size_class->shift == widest ? LONG_ROWS : MIN(size_class->shift + CLASS_STEP, widest);
        TRY(buffer_create(device, ((size_t)size_class->rows + 1) * sizeof(int32_t), &size_class[1].list));
        TRY(buffer_zero(size_class[1].list, 0, sizeof(int32_t)));
        TRY(launch_class(job, size_class, size_class[1].list));
        TRY(buffer_read(size_class[1].list, 0, sizeof(int32_t), &size_class[1].rows));
    }
    TRY(launch_class(job, size_class, NULL));
done:
    return status;
}

clspai_status spgemm_analyse(struct factors factors, clspai_scalar scalar, int32_t most, struct workspace *workspace,
                             struct spgemm *out)
{
    struct device *device = factors.a->start->device;
    struct spgemm spgemm = {0};
    struct device_csr *c = &spgemm.pattern;
    struct job job = {factors, c, COUNT_ENTRIES, workspace, NULL};
    struct scan_totals totals;
    clspai_status status;

    TRY(device_csr_begin(device, factors.a->rows, factors.b->cols, scalar, c));
    TRY(find_program(&job));
    TRY(count_entries(&job, &spgemm));
    TRY(scan_in_place(c->start, c->rows, &totals));
    if (totals.sum > most)
        FAIL(device->log, CLSPAI_ERROR_UNSUITABLE,
             "a product of matrices would have %lld entries, past the limit of %d", (long long)totals.sum, most);
    c->entries = (int32_t)totals.sum;
    spgemm.longest = (int32_t)totals.largest;
    TRY(buffer_create(device, (size_t)c->entries * sizeof(int32_t), &c->column));
    job.pass = FILL_COLUMNS;
    TRY(launch_classes(&job, &spgemm));
    *out = spgemm;
    spgemm = (struct spgemm){0};
done:
    spgemm_free(&spgemm);
    return status;
}

clspai_status spgemm_multiply(const struct spgemm *spgemm, struct factors factors, struct workspace *workspace,
                              struct device_csr *out)
{
    struct device_csr c = {0};
    struct job job = {factors, &c, FILL_VALUES, workspace, NULL};
    clspai_status status;

    TRY(device_csr_like(&spgemm->pattern, spgemm->pattern.scalar, &c));
    TRY(find_program(&job));
    TRY(launch_classes(&job, spgemm));
    *out = device_csr_share(&c);
done:
    device_csr_free(&c);
    return status;
}

void spgemm_free(struct spgemm *spgemm)
{
    device_csr_free(&spgemm->pattern);
    for (int k = 0; k < SPGEMM_CLASSES; k++)
        buffer_release(spgemm->classes[k].list);
    *spgemm = (struct spgemm){0};
}

clspai_status spgemm_once(struct factors factors, clspai_scalar scalar, int32_t most, struct workspace *workspace,
                          struct device_csr *out)
{
    struct spgemm spgemm = {0};
    clspai_status status;

    TRY(spgemm_analyse(factors, scalar, most, workspace, &spgemm));
    TRY(spgemm_multiply(&spgemm, factors, workspace, out));
done:
    spgemm_free(&spgemm);
    return status;
}
