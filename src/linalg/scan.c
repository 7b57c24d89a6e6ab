#include "linalg/scan.h"

#include "device/program.h"

enum { ITEMS = 8 };

clspai_status scan_in_place(struct buffer *values, int32_t count, struct scan_totals *out)
{
    struct device *device = values->device;
    int64_t blocks = count / ((int64_t)device->group * ITEMS) + 1;
    struct buffer *sums = NULL;
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "linalg/scan.cl", CLSPAI_FLOAT, &program, "-DITEMS=%d", ITEMS));
    TRY(buffer_create(device, (size_t)(blocks + 1) * sizeof *out, &sums));
    TRY(LAUNCH(program, "sum_blocks", blocks * device->group, INT(count), BUFFER(values), BUFFER(sums)));
    TRY(LAUNCH(program, "scan_sums", 1, INT(blocks), BUFFER(sums)));
    TRY(LAUNCH(program, "scan_blocks", blocks * device->group, INT(count), BUFFER(values), BUFFER(sums)));
    TRY(buffer_read(sums, (size_t)blocks * sizeof *out, sizeof *out, out));
done:
    buffer_release(sums);
    return status;
}
