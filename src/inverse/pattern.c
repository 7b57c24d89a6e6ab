#include "inverse/pattern.h"

#include "base/scalar.h"
#include "inverse/pattern_size.h"
#include "inverse/tiers.h"
#include "linalg/spgemm.h"

/* Rows in one launch of the product, for each compute unit. */
enum { PRODUCT_ROWS = 1024 };

struct selection {
    const struct device_csr *source;
    const struct statistics *statistics; /* of the source, or NULL */
    double threshold;
    bool lower, with_diagonal;
};

static clspai_status select_entries(struct program *program, int32_t rows, struct selection selection,
                                    struct device_csr *out, int32_t *longest)
{
    const struct device_csr *source = selection.source;
    struct row_map maps[2] = {{.count = rows}};
    int count =
        source->start ? statistics_map_rows(selection.statistics, source, device_csr_lane_shift(source), maps) : 1;
    struct buffer *root = NULL;
    clspai_status status;

    TRY(device_csr_begin(program->device, rows, rows, program->scalar, out));
    if (selection.threshold > 0) {
        TRY(buffer_create(program->device, (size_t)rows * scalar_real_size(program->scalar), &root));
        TRY(LAUNCH(program, "root_diagonal", rows, INT(rows), MATRIX(source), BUFFER(root)));
    }
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1)
            TRY(device_csr_allot(out, false, longest));
        for (int k = 0; k < count; k++)
            TRY(LAUNCH_ROWS(program, "select_entries", maps[k], MATRIX(source), BUFFER(root), REAL(selection.threshold),
                            INT(selection.lower), INT(selection.with_diagonal), PATTERN(out)));
    }
done:
    buffer_release(root);
    return status;
}

static clspai_status select_lower(struct program *program, const struct device_csr *a,
                                  const struct statistics *statistics, struct device_csr *out, int32_t *longest)
{
    struct row_map maps[2];
    int count = statistics_map_rows(NULL, a, 0, maps);
    clspai_status status;

    TRY(device_csr_begin(program->device, a->rows, a->rows, a->scalar, out));
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1) {
            TRY(device_csr_allot(out, false, longest));
            count = statistics_map_rows(statistics, a, device_csr_writer_shift(out), maps);
        }
        for (int k = 0; k < count; k++)
            TRY(LAUNCH_ROWS(program, "select_lower", maps[k], PATTERN(a), BUFFER(statistics->lower_end), PATTERN(out)));
    }
done:
    return status;
}

/* Replaces *power by the `most` lowest columns of each row of base times *power. */
static clspai_status multiply_lowest(const struct device_csr *base, int32_t most, struct workspace *workspace,
                                     struct device_csr *power, int32_t *longest)
{
    struct device *device = base->start->device;
    struct device_csr product = {0};
    struct program *program;
    int32_t batch;
    clspai_status status;

    TRY(program_find(device, "inverse/pattern.cl", base->scalar, &program, NO_DEFINES));
    TRY(workspace_reserve(device, workspace, (size_t)most * sizeof(int32_t),
                          MIN(base->rows, (int64_t)device->info.compute_units * PRODUCT_ROWS), &batch));
    TRY(device_csr_begin(device, base->rows, base->rows, base->scalar, &product));
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1)
            TRY(device_csr_allot(&product, false, longest));
        for (int64_t first = 0; first < base->rows; first += batch) {
            int64_t count = MIN(batch, base->rows - first);

            TRY(LAUNCH(program, "multiply_patterns", count, INT(first), INT(count), PATTERN(base), PATTERN(power),
                       INT(most), BUFFER(workspace->buffer), PATTERN(&product)));
        }
    }
    device_csr_free(power);
    *power = device_csr_share(&product);
done:
    device_csr_free(&product);
    return status;
}

/* The same, or more. The whole product is several times quicker to find, where no row is long and it is no larger than
 * rows of `most` would be. It takes work space by the columns, which a --memory for one row need not allow. */
static clspai_status multiply(const struct device_csr *base, int32_t most, struct workspace *workspace,
                              struct device_csr *power, int32_t *longest)
{
    struct spgemm whole = {0};
    clspai_status status = CLSPAI_ERROR_UNSUITABLE;

    if (*longest <= MIN(most, DENSE_ROW) && !workspace->limit)
        status = spgemm_analyse((struct factors){.a = base, .b = power}, base->scalar,
                                (int32_t)MIN((int64_t)base->rows * most, INT32_MAX), workspace, &whole);
    if (status == CLSPAI_OK) {
        device_csr_free(power);
        *power = device_csr_share(&whole.pattern);
        *longest = whole.longest;
    }
    spgemm_free(&whole);
    return status == CLSPAI_ERROR_UNSUITABLE ? multiply_lowest(base, most, workspace, power, longest) : status;
}

/* Keeps one column more than the cap, which shows that a row is over it. */
static clspai_status raise_to_power(const struct device_csr *base, const struct options *options,
                                    struct workspace *workspace, struct device_csr *power, int32_t *longest)
{
    int64_t base_longest = *longest, most = MIN((int64_t)options->max_entries + 1, base->rows);
    clspai_status status;

    TRY(pattern_size_check(base, *longest, options->power, (int32_t)most));
    for (int k = 1; k < options->power; k++) {
        int32_t before = power->entries;

        TRY(multiply(base, (int32_t)MIN(most, base_longest * *longest), workspace, power, longest));
        if (power->entries == before && *longest <= options->max_entries)
            break;
    }
done:
    return status;
}

/* `longest` is that of the rows of `base`. */
static clspai_status cap_rows(const struct device_csr *a, const struct device_csr *base, int32_t longest,
                              const struct device_csr *wide, const struct options *options, struct row_range range,
                              struct device_csr *out, int64_t *capped)
{
    struct device *device = a->start->device;
    int lanes = tuning_lanes(device, device->group), lower = options->method == METHOD_FSAI;
    int32_t cap = MIN(options->max_entries, a->rows);
    struct {
        int32_t capped, listed;
    } counts = {0, 0};
    struct buffer *counters = NULL, *list = NULL;
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "inverse/cap.cl", a->scalar, &program, "-DLANES=1"));
    TRY(buffer_upload(device, &counts, sizeof counts, &counters));
    if (lanes > 1 && longest > SHORT_ROW)
        TRY(buffer_create(device, (size_t)a->rows * sizeof(int32_t), &list));
    TRY(device_csr_begin(device, a->rows, a->rows, a->scalar, out));
#define SOURCES PATTERN(base), PATTERN(wide), INT(lower)
    TRY(LAUNCH(program, "measure_rows", a->rows, INT(a->rows), SOURCES, INT(cap), INT(range.first), INT(range.last),
               BUFFER(counters), BUFFER(list), BUFFER(out->start)));
    TRY(device_csr_allot(out, true, NULL));
    TRY(buffer_read(counters, 0, sizeof counts, &counts));
#define CAP_ROWS(items)                                                                                                \
    LAUNCH(program, "cap_rows", items, INT(a->rows), MATRIX(a), SOURCES, INT(cap), BUFFER(list), MATRIX(out))
    TRY(CAP_ROWS(a->rows));
    if (counts.listed > 0) {
        TRY(program_find(device, "inverse/cap.cl", a->scalar, &program, "-DLANES=%d", lanes));
        TRY(CAP_ROWS((int64_t)counts.listed * lanes));
    }
#undef CAP_ROWS
#undef SOURCES
    *capped = counts.capped;
done:
    buffer_release(list);
    buffer_release(counters);
    return status;
}

bool pattern_keeps_all(const struct statistics *statistics, const struct options *options)
{
    return !options->adaptive && !options->pattern && options->threshold == 0 && statistics->has_whole_diagonal;
}

clspai_status pattern_create(const struct device_csr *a, const struct statistics *statistics,
                             const struct device_csr *given, const struct options *options, struct row_range range,
                             struct workspace *workspace, struct device_csr *out, int64_t *capped)
{
    bool fsai = options->method == METHOD_FSAI, raised = !given && options->power > 1;
    struct selection selection = {given ? given : a, given ? NULL : statistics, given ? 0 : options->threshold,
                                  fsai && !raised, fsai || !given};
    struct device_csr base = {0}, wide = {0}, pattern = {0};
    struct program *program = NULL;
    int32_t longest = statistics->longest, base_longest;
    bool keeps_all = pattern_keeps_all(statistics, options), is_a = keeps_all && !selection.lower;
    clspai_status status;

    *capped = 0;
    if (!given && options->power == 0)
        return pattern_diagonal(a, out);
    if (is_a && !raised && longest <= options->max_entries)
        return device_csr_like(a, a->scalar, out);
    if (!is_a)
        TRY(program_find(a->start->device, "inverse/pattern.cl", a->scalar, &program, NO_DEFINES));
    if (is_a)
        base = device_csr_share(a);
    else if (keeps_all)
        TRY(select_lower(program, a, statistics, &base, &longest));
    else
        TRY(select_entries(program, a->rows, selection, &base, &longest));
    wide = device_csr_share(&base);
    base_longest = longest;
    if (raised) {
        workspace->enough = tiers_bytes_for_row(a, statistics, options, MIN(options->max_entries, a->rows));
        TRY(raise_to_power(&base, options, workspace, &wide, &longest));
    }
    if (longest > options->max_entries || (fsai && raised))
        TRY(cap_rows(a, &base, base_longest, &wide, options, range, &pattern, capped));
    else
        TRY(device_csr_like(&wide, a->scalar, &pattern));
    *out = device_csr_share(&pattern);
done:
    device_csr_free(&pattern);
    device_csr_free(&wide);
    device_csr_free(&base);
    return status;
}

clspai_status pattern_diagonal(const struct device_csr *a, struct device_csr *out)
{
    const struct device_csr nothing = {0};
    struct device_csr pattern = {0};
    struct program *program;
    clspai_status status;

    TRY(program_find(a->start->device, "inverse/pattern.cl", a->scalar, &program, NO_DEFINES));
    TRY(select_entries(program, a->rows, (struct selection){&nothing, .with_diagonal = true}, &pattern, NULL));
    TRY(device_csr_like(&pattern, a->scalar, out));
done:
    device_csr_free(&pattern);
    return status;
}

clspai_status pattern_filter(const struct device_csr *a, const struct statistics *statistics,
                             const struct device_csr *m, const struct options *options, struct device_csr *out)
{
    struct device *device = a->start->device;
    struct device_csr kept = {0};
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "inverse/filter.cl", a->scalar, &program, NO_DEFINES));
    TRY(device_csr_begin(device, a->rows, a->rows, a->scalar, &kept));
    for (int pass = 0; pass < 2; pass++) {
        if (pass == 1)
            TRY(device_csr_allot(&kept, true, NULL));
        TRY(LAUNCH(program, "filter_rows", a->rows, INT(a->rows), MATRIX(a), BUFFER(statistics->weight), MATRIX(m),
                   REAL(options->filter), INT(options->method == METHOD_FSAI), MATRIX(&kept)));
    }
    *out = device_csr_share(&kept);
done:
    device_csr_free(&kept);
    return status;
}
