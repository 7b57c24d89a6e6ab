#include "linalg/sums.h"

enum {
    PART_BYTES = 4 * sizeof(double), /* of the largest sum_pair */
    MOST_PARTS = 512,                /* past this, a launch to fold them costs less than every reader adding them */
    FOLDED_PARTS = 32,
    GROUPS_A_UNIT = 8,
    SERIAL_SHARE = 8192 /* a shorter share does not repay waking another thread */
};

int team_count(const struct device *device, int64_t length)
{
    int64_t share = device->serial ? SERIAL_SHARE : device->group;
    int64_t most = (int64_t)MAX(device->info.compute_units, 1) * GROUPS_A_UNIT;

    return (int)MAX(1, MIN((length + share - 1) / share, most));
}

clspai_status sums_open_block(struct sums *sums, struct device *device, int groups, int columns)
{
    sums->count = groups;
    sums->columns = columns;
    return buffer_ensure(device, (size_t)groups * (size_t)columns * PART_BYTES, &sums->written);
}

clspai_status sums_open(struct sums *sums, struct device *device, int groups)
{
    return sums_open_block(sums, device, groups, 1);
}

clspai_status sums_close(struct sums *sums, clspai_scalar scalar)
{
    struct device *device = sums->written->device;
    struct program *program;
    clspai_status status;

    sums->parts = sums->written;
    if (sums->count <= MOST_PARTS)
        return CLSPAI_OK;
    TRY(program_find(device, "linalg/fold.cl", scalar, &program, COLUMNS_DEFINE(sums->columns)));
    TRY(buffer_ensure(device, (size_t)FOLDED_PARTS * (size_t)sums->columns * PART_BYTES, &sums->folded));
    TRY(LAUNCH(program, "fold", team_items(device, FOLDED_PARTS, sums->columns), SUMS(sums), BUFFER(sums->folded)));
    sums->parts = sums->folded;
    sums->count = FOLDED_PARTS;
done:
    return status;
}

clspai_status sums_read(const struct sums *sums, clspai_scalar scalar, double *dot, double *square)
{
    double parts[2 * MOST_PARTS];
    clspai_status status;

    TRY(buffer_read_values(sums->parts == sums->folded ? sums->folded : sums->written, scalar, 2 * (size_t)sums->count,
                           CLSPAI_DOUBLE, parts));
    *dot = *square = 0;
    for (int k = 0; k < 2 * sums->count; k++)
        *(k % 2 ? square : dot) += parts[k];
done:
    return status;
}

void sums_free(struct sums *sums)
{
    buffer_release(sums->written);
    buffer_release(sums->folded);
    *sums = (struct sums){0};
}
