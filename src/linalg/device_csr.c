#include "linalg/device_csr.h"

#include "base/scalar.h"
#include "linalg/scan.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

static size_t index_bytes(int64_t count)
{
    return (size_t)count * sizeof(int32_t);
}

/* Small entries may round to zero, as in any sum, but not a whole row. */
static clspai_status fits_in_single(struct log *log, const struct csr *a)
{
    size_t parts = a->is_complex ? 2 : 1;

    for (int32_t i = 0; i < a->rows; i++) {
        double largest = 0;

        for (size_t k = parts * (size_t)a->start[i]; k < parts * (size_t)a->start[i + 1]; k++)
            largest = MAX(largest, fabs(a->value[k]));
        if (largest > FLT_MAX || (largest > 0 && largest < FLT_MIN))
            return failure(log, CLSPAI_ERROR_UNSUITABLE,
                           "row %lld has entries of size %.1e, outside the range of single precision; use --precision "
                           "double",
                           log_row(log, i), largest);
    }
    return CLSPAI_OK;
}

clspai_status device_csr_upload_values(const struct csr *a, struct device_csr *target)
{
    clspai_status status;

    if (scalar_is_single(target->scalar))
        TRY(fits_in_single(target->value->device->log, a));
    TRY(buffer_write_values(target->value, target->scalar, (size_t)target->entries, scalar_of(a->is_complex, false),
                            a->value));
done:
    return status;
}

clspai_status device_csr_upload_pattern(struct device *device, const struct csr *a, struct device_csr *out)
{
    struct device_csr copy = {.rows = a->rows, .cols = a->cols, .entries = csr_entries(a), .scalar = CLSPAI_FLOAT};
    clspai_status status;

    TRY(buffer_upload(device, a->start, index_bytes((int64_t)copy.rows + 1), &copy.start));
    TRY(buffer_upload(device, a->column, index_bytes(copy.entries), &copy.column));
    *out = device_csr_share(&copy);
done:
    device_csr_free(&copy);
    return status;
}

clspai_status device_csr_upload(struct device *device, const struct csr *a, clspai_scalar scalar,
                                struct device_csr *out)
{
    struct device_csr pattern = {0}, copy = {0};
    clspai_status status;

    TRY(device_supports(device, scalar));
    TRY(device_csr_upload_pattern(device, a, &pattern));
    TRY(device_csr_like(&pattern, scalar, &copy));
    TRY(device_csr_upload_values(a, &copy));
    *out = device_csr_share(&copy);
done:
    device_csr_free(&copy);
    device_csr_free(&pattern);
    return status;
}

clspai_status device_csr_download(const struct device_csr *a, struct csr *out)
{
    bool is_complex = scalar_is_complex(a->scalar);
    struct csr copy = {0};
    clspai_status status;

    TRY(csr_create(a->start->device->log, a->rows, a->cols, a->entries, is_complex, &copy));
    TRY(buffer_read(a->start, 0, index_bytes((int64_t)a->rows + 1), copy.start));
    TRY(buffer_read(a->column, 0, index_bytes(a->entries), copy.column));
    if (a->value)
        TRY(buffer_read_values(a->value, a->scalar, (size_t)a->entries, scalar_of(is_complex, false), copy.value));
    *out = copy;
    copy = (struct csr){0};
done:
    csr_free(&copy);
    return status;
}

struct device_csr device_csr_share(const struct device_csr *a)
{
    buffer_retain(a->start);
    buffer_retain(a->column);
    buffer_retain(a->value);
    return *a;
}

clspai_status device_csr_like(const struct device_csr *a, clspai_scalar scalar, struct device_csr *out)
{
    struct buffer *value;
    clspai_status status;

    TRY(buffer_create(a->start->device, (size_t)a->entries * scalar_size(scalar), &value));
    *out = (struct device_csr){a->rows, a->cols, a->entries, scalar, buffer_retain(a->start), buffer_retain(a->column),
                               value};
done:
    return status;
}

void device_csr_free(struct device_csr *a)
{
    buffer_release(a->start);
    buffer_release(a->column);
    buffer_release(a->value);
    *a = (struct device_csr){0};
}

size_t device_csr_bytes(const struct device_csr *a)
{
    return index_bytes((int64_t)a->rows + 1 + a->entries) + (size_t)a->entries * scalar_size(a->scalar);
}

static int shift_for(const struct device_csr *a, int entries_an_item)
{
    const struct device *device = a->start->device;
    int shift = 0;

    while (!device->serial && 2 << shift <= MIN(32, device->group) &&
           (int64_t)a->rows * (entries_an_item << shift) < a->entries)
        shift++;
    return shift;
}

int device_csr_lane_shift(const struct device_csr *a)
{
    return shift_for(a, 4);
}

int device_csr_writer_shift(const struct device_csr *a)
{
    return shift_for(a, 1);
}

clspai_status device_csr_begin(struct device *device, int32_t rows, int32_t cols, clspai_scalar scalar,
                               struct device_csr *out)
{
    *out = (struct device_csr){.rows = rows, .cols = cols, .scalar = scalar};
    return buffer_create(device, index_bytes((int64_t)rows + 1), &out->start);
}

clspai_status device_csr_create(struct device *device, int32_t rows, int32_t cols, int32_t entries,
                                clspai_scalar scalar, struct device_csr *out)
{
    clspai_status status;

    TRY(device_csr_begin(device, rows, cols, scalar, out));
    out->entries = entries;
    TRY(buffer_create(device, index_bytes(entries), &out->column));
    TRY(buffer_create(device, (size_t)entries * scalar_size(scalar), &out->value));
done:
    return status;
}

clspai_status device_csr_allot(struct device_csr *a, bool with_values, int32_t *longest)
{
    struct device *device = a->start->device;
    struct scan_totals totals;
    clspai_status status;

    TRY(scan_in_place(a->start, a->rows, &totals));
    if (totals.sum > INT32_MAX)
        FAIL(device->log, CLSPAI_ERROR_UNSUITABLE,
             "M would have %" PRId64 " entries, past the limit of 2147483647; lower --power or --max-entries, or set "
             "a --threshold",
             totals.sum);
    a->entries = (int32_t)totals.sum;
    if (longest)
        *longest = (int32_t)totals.largest;
    TRY(buffer_create(device, index_bytes(a->entries), &a->column));
    if (with_values)
        TRY(buffer_create(device, (size_t)a->entries * scalar_size(a->scalar), &a->value));
done:
    return status;
}
