#include "inverse/statistics.h"

#include "base/scalar.h"
#include "inverse/constants.cl"

/* A row is long if each of its work-items would have more entries than this. */
enum { MOST_FOR_A_LANE = 32 };

int statistics_map_rows(const struct statistics *statistics, const struct device_csr *a, int shift,
                        struct row_map maps[2])
{
    maps[0] = (struct row_map){a->rows, shift, NULL, statistics ? statistics->longest_short : INT32_MAX};
    if (!statistics || statistics->long_count == 0)
        return 1;
    maps[1] = (struct row_map){statistics->long_count, ilogb(a->start->device->group), .list = statistics->long_rows};
    return 2;
}

/* One pass over A, which for fsai may compare `both` triangles. The first finds the long rows as it goes. */
static clspai_status weigh(struct program *program, const struct device_csr *a, enum method method,
                           struct row_range range, bool both, struct statistics *statistics, int32_t found[FOUND_COUNT])
{
    /* The test for symmetry reads half of a row, and has much to do once for each work-item. */
    int shift = device_csr_lane_shift(a), most = method == METHOD_FSAI ? 3 : shift;
    struct row_map maps[2];
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < statistics_map_rows(statistics, a, MIN(shift, most), maps); k++) {
        struct buffer *list = k == 0 ? statistics->long_rows : NULL;

        if (method == METHOD_FSAI)
            TRY(LAUNCH_ROWS(program, "weigh_by_diagonal", maps[k], INT(a->rows), MATRIX(a), INT(range.first),
                            INT(range.last), INT(both), BUFFER(statistics->weight), BUFFER(statistics->lower_end),
                            BUFFER(statistics->found), BUFFER(list)));
        else
            TRY(LAUNCH_ROWS(program, "weigh_by_norm", maps[k], MATRIX(a), BUFFER(statistics->weight),
                            BUFFER(statistics->found), BUFFER(list)));
        TRY(buffer_read(statistics->found, 0, FOUND_COUNT * sizeof *found, found));
        statistics->long_count = found[FOUND_LONG_ROWS];
    }
done:
    return status;
}

static clspai_status weigh_by_diagonal(struct program *program, const struct device_csr *a, struct row_range range,
                                       struct statistics *statistics, int32_t found[FOUND_COUNT])
{
    struct log *log = program->device->log;
    clspai_status status;

    TRY(buffer_ensure(program->device, (size_t)a->rows * sizeof(int32_t), &statistics->lower_end));
    TRY(weigh(program, a, METHOD_FSAI, range, false, statistics, found));
    if (found[FOUND_UNPAIRED] != 0)
        TRY(weigh(program, a, METHOD_FSAI, range, true, statistics, found));
    statistics->is_hermitian = !found[FOUND_NOT_HERMITIAN];
    statistics->unlike_row = a->rows - found[FOUND_NOT_HERMITIAN];
    statistics->has_held_columns = statistics->is_hermitian && found[FOUND_HELD_COLUMNS];
    statistics->seems_definite = false;
    /* Held rows have a say in the sign only where there are no others. */
    if (!found[FOUND_NOT_POSITIVE] && !found[FOUND_NOT_NEGATIVE]) {
        found[FOUND_NOT_POSITIVE] = found[FOUND_HELD_NEGATIVE];
        found[FOUND_NOT_NEGATIVE] = found[FOUND_HELD_POSITIVE];
    }
    if (found[FOUND_NOT_HERMITIAN])
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "fsai needs a %s matrix, but row %lld differs from its column; use --method spai",
             scalar_is_complex(a->scalar) ? "Hermitian" : "symmetric", log_row(log, statistics->unlike_row));
    if (found[FOUND_NOT_POSITIVE] && found[FOUND_NOT_NEGATIVE])
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "fsai needs a definite matrix, but the diagonal of row %lld is zero or differs in sign from those before; "
             "use --method spai",
             log_row(log, a->rows - MIN(found[FOUND_NOT_POSITIVE], found[FOUND_NOT_NEGATIVE])));
    statistics->seems_definite = true;
    statistics->is_negative = found[FOUND_NOT_POSITIVE] != 0;
    statistics->is_inexact =
        found[FOUND_INEXACT] || found[statistics->is_negative ? FOUND_HELD_POSITIVE : FOUND_HELD_NEGATIVE];
done:
    return status;
}

clspai_status statistics_take(const struct device_csr *a, enum method method, struct row_range range,
                              struct statistics *statistics)
{
    struct device *device = a->start->device;
    struct program *program;
    int32_t found[FOUND_COUNT];
    clspai_status status;

    TRY(program_find(device, "inverse/statistics.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_ensure(device, (size_t)a->rows * scalar_real_size(a->scalar), &statistics->weight));
    TRY(buffer_ensure(device, sizeof found, &statistics->found));
    TRY(buffer_zero(statistics->found, 0, sizeof found));
    statistics->longest_short = device->serial ? INT32_MAX : MOST_FOR_A_LANE << device_csr_lane_shift(a);
    TRY(buffer_ensure(device, (size_t)(a->entries / statistics->longest_short) * sizeof(int32_t),
                      &statistics->long_rows));
    if (method == METHOD_FSAI)
        TRY(weigh_by_diagonal(program, a, range, statistics, found));
    else
        TRY(weigh(program, a, method, range, false, statistics, found));
    statistics->longest = found[FOUND_LONGEST];
    statistics->longest_sparse = found[FOUND_LONGEST_SPARSE];
    statistics->has_whole_diagonal = found[FOUND_MISSING_DIAGONALS] == 0;
    statistics->has_zero_diagonal = found[FOUND_ZERO_DIAGONAL];
done:
    return status;
}

clspai_status statistics_judge(const struct device_csr *a, struct statistics *statistics)
{
    clspai_status status = statistics_take(a, METHOD_FSAI, (struct row_range){0, a->rows}, statistics);

    return status == CLSPAI_ERROR_UNSUITABLE ? CLSPAI_OK : status;
}

clspai_status statistics_hermitian_part(const struct device_csr *a, const struct statistics *statistics,
                                        struct row_range range, struct buffer **marks, struct device_csr *part)
{
    struct device *device = a->start->device;
    bool makes_pattern = !part->start && !statistics->has_whole_diagonal;
    int shift = device_csr_writer_shift(a);
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "inverse/statistics.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_ensure(device, (size_t)a->rows * sizeof(int32_t), marks));
    if (!part->start)
        TRY(makes_pattern ? device_csr_begin(device, a->rows, a->rows, a->scalar, part)
                          : device_csr_like(a, a->scalar, part));
    TRY(LAUNCH(program, "mark_held", a->rows, INT(a->rows), MATRIX(a), INT(range.first), INT(range.last),
               BUFFER(*marks), BUFFER(makes_pattern ? part->start : NULL)));
    if (makes_pattern)
        TRY(device_csr_allot(part, true, NULL));
    TRY(LAUNCH(program, "fill_part", (int64_t)a->rows << shift, INT(a->rows), INT(shift), MATRIX(a), BUFFER(*marks),
               REAL(statistics->is_negative ? -1 : 1), BUFFER(part->start), BUFFER(makes_pattern ? part->column : NULL),
               BUFFER(part->value)));
done:
    return status;
}

clspai_status statistics_zero_columns(const struct device_csr *m, struct buffer **marks, int64_t *out)
{
    struct device *device = m->start->device;
    size_t counter = (size_t)m->cols * sizeof(int32_t);
    struct program *program;
    int32_t count = 0;
    clspai_status status;

    TRY(program_find(device, "inverse/statistics.cl", m->scalar, &program, NO_DEFINES));
    TRY(buffer_ensure(device, counter + sizeof count, marks));
    TRY(buffer_zero(*marks, 0, counter + sizeof count));
    TRY(LAUNCH(program, "mark_columns", m->entries, INT(m->entries), MATRIX(m), BUFFER(*marks)));
    TRY(LAUNCH(program, "count_unused", m->cols, INT(m->cols), BUFFER(*marks)));
    TRY(buffer_read(*marks, counter, sizeof count, &count));
    *out = count;
done:
    return status;
}

struct statistics statistics_share(const struct statistics *statistics)
{
    buffer_retain(statistics->weight);
    buffer_retain(statistics->lower_end);
    buffer_retain(statistics->found);
    buffer_retain(statistics->long_rows);
    return *statistics;
}

void statistics_free(struct statistics *statistics)
{
    buffer_release(statistics->weight);
    buffer_release(statistics->lower_end);
    buffer_release(statistics->found);
    buffer_release(statistics->long_rows);
    *statistics = (struct statistics){0};
}

clspai_status statistics_fill_diagonal(const struct device_csr *a, enum method method, struct device_csr *m)
{
    struct program *program;
    clspai_status status;

    TRY(program_find(a->start->device, "inverse/statistics.cl", a->scalar, &program, NO_DEFINES));
    TRY(LAUNCH(program, "invert_diagonal", a->rows, INT(a->rows), MATRIX(a), INT(method == METHOD_NONE),
               BUFFER(m->value)));
done:
    return status;
}
