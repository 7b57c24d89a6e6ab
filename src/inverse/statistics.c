#include "inverse/statistics.h"

#include "base/scalar.h"
#include "inverse/constants.cl"

static clspai_status weigh_by_norm(struct program *program, const struct device_csr *a, struct statistics *statistics,
                                   int32_t found[FOUND_COUNT])
{
    int shift = device_csr_lane_shift(a);
    clspai_status status;

    TRY(LAUNCH(program, "weigh_by_norm", (int64_t)a->rows << shift, INT(a->rows), INT(shift), MATRIX(a),
               BUFFER(statistics->weight), BUFFER(statistics->found)));
    TRY(buffer_read(statistics->found, 0, FOUND_COUNT * sizeof *found, found));
done:
    return status;
}

static clspai_status weigh_by_diagonal(struct program *program, const struct device_csr *a, struct row_range range,
                                       struct statistics *statistics, int32_t found[FOUND_COUNT])
{
    struct log *log = program->device->log;
    int shift = device_csr_lane_shift(a);
    clspai_status status;

    TRY(buffer_ensure(program->device, (size_t)a->rows * sizeof(int32_t), &statistics->lower_end));
    for (int both = 0; both == 0 || (both == 1 && found[FOUND_UNPAIRED] != 0); both++) {
        TRY(LAUNCH(program, "weigh_by_diagonal", (int64_t)a->rows << shift, INT(a->rows), INT(shift), MATRIX(a),
                   INT(range.first), INT(range.last), INT(both), BUFFER(statistics->weight),
                   BUFFER(statistics->lower_end), BUFFER(statistics->found)));
        TRY(buffer_read(statistics->found, 0, FOUND_COUNT * sizeof *found, found));
    }
    if (found[FOUND_NOT_HERMITIAN])
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "fsai needs a %s matrix, but row %lld differs from its column; use --method spai",
             scalar_is_complex(a->scalar) ? "Hermitian" : "symmetric",
             log_row(log, a->rows - found[FOUND_NOT_HERMITIAN]));
    if (found[FOUND_NOT_POSITIVE] && found[FOUND_NOT_NEGATIVE])
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "fsai needs a definite matrix, but the diagonal of row %lld is zero or differs in sign from those before; "
             "use --method spai",
             log_row(log, a->rows - MIN(found[FOUND_NOT_POSITIVE], found[FOUND_NOT_NEGATIVE])));
    statistics->seems_definite = true;
    statistics->is_negative = found[FOUND_NOT_POSITIVE] != 0;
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
    if (method == METHOD_FSAI)
        TRY(weigh_by_diagonal(program, a, range, statistics, found));
    else
        TRY(weigh_by_norm(program, a, statistics, found));
    statistics->longest = found[FOUND_LONGEST];
    statistics->longest_sparse = found[FOUND_LONGEST_SPARSE];
    statistics->has_whole_diagonal = found[FOUND_MISSING_DIAGONALS] == 0;
done:
    return status;
}

clspai_status statistics_judge(const struct device_csr *a, struct statistics *statistics)
{
    clspai_status status = statistics_take(a, METHOD_FSAI, (struct row_range){0, a->rows}, statistics);

    return status == CLSPAI_ERROR_UNSUITABLE ? CLSPAI_OK : status;
}

struct statistics statistics_share(const struct statistics *statistics)
{
    buffer_retain(statistics->weight);
    buffer_retain(statistics->lower_end);
    buffer_retain(statistics->found);
    return *statistics;
}

void statistics_free(struct statistics *statistics)
{
    buffer_release(statistics->weight);
    buffer_release(statistics->lower_end);
    buffer_release(statistics->found);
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
