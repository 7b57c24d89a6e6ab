#include "linalg/validate.h"

clspai_status device_csr_validate(const struct device_csr *a)
{
    static const char *const faults[] = {
        "has a wrong start or end: row starts ascend from 0 to the number of entries",
        "has a column out of range: indices count from 0",
        "has columns that do not ascend strictly: sort each row and sum its duplicates",
        "holds NaN or infinity",
    };
    struct device *device = a->start->device;
    int shift = device_csr_lane_shift(a);
    int32_t first[COUNT(faults)];
    struct buffer *found = NULL;
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "linalg/validate.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, sizeof first, &found));
    TRY(buffer_zero(found, 0, sizeof first));
    TRY(LAUNCH(program, "validate", (int64_t)a->rows << shift, INT(a->rows), INT(a->entries), INT(shift), MATRIX(a),
               BUFFER(found)));
    TRY(buffer_read(found, 0, sizeof first, first));
    for (int k = 0; k < COUNT(faults); k++)
        if (first[k])
            FAIL(device->log, CLSPAI_ERROR_INPUT, "the row with index %d %s", a->rows - first[k], faults[k]);
done:
    buffer_release(found);
    return status;
}

clspai_status device_csr_compare(const struct device_csr *a, const struct device_csr *b, bool *differ)
{
    struct device *device = a->start->device;
    struct buffer *found = NULL;
    struct program *program;
    int32_t flag;
    clspai_status status;

    TRY(program_find(device, "linalg/validate.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, sizeof flag, &found));
    TRY(buffer_zero(found, 0, sizeof flag));
    TRY(LAUNCH(program, "compare", MAX(a->rows + INT64_C(1), a->entries), INT(a->rows), INT(a->entries), PATTERN(a),
               PATTERN(b), BUFFER(found)));
    TRY(buffer_read(found, 0, sizeof flag, &flag));
    *differ = flag != 0;
done:
    buffer_release(found);
    return status;
}
