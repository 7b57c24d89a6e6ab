/* Compressed sparse rows on the device. */
#pragma once

#include "device/program.h"
#include "sparse/csr.h"

/* With the conventions of struct csr. Buffers may be shared. A zeroed struct owns nothing. */
struct device_csr {
    int32_t rows, cols, entries;
    clspai_scalar scalar;
    struct buffer *start, *column;
    struct buffer *value; /* NULL in a mere pattern */
};

/* As arguments of LAUNCH, to match PATTERN and MATRIX in kernels/common/common.cl. */
#define PATTERN(a) BUFFER((a)->start), BUFFER((a)->column)
#define MATRIX(a) PATTERN(a), BUFFER((a)->value)

/* Refuses values that `scalar` cannot hold. */
clspai_status device_csr_upload(struct device *device, const struct csr *a, clspai_scalar scalar,
                                struct device_csr *out);
clspai_status device_csr_upload_pattern(struct device *device, const struct csr *a, struct device_csr *out);

/* Replaces the values with those of `a`, which has the same pattern. */
clspai_status device_csr_upload_values(const struct csr *a, struct device_csr *target);
clspai_status device_csr_download(const struct device_csr *a, struct csr *out);

/* Another owner of the same buffers. */
struct device_csr device_csr_share(const struct device_csr *a);

/* Shares the pattern of `a`, with room for values of its own. */
clspai_status device_csr_like(const struct device_csr *a, clspai_scalar scalar, struct device_csr *out);
void device_csr_free(struct device_csr *a);

size_t device_csr_bytes(const struct device_csr *a);

/* For kernels that give each row several work-items: log2 of how many suit these rows. */
int device_csr_lane_shift(const struct device_csr *a);

/* The same for kernels that write every entry, which pay more for scattered access than for idle work-items. */
int device_csr_writer_shift(const struct device_csr *a);

/* Room for a matrix whose entries have been counted. Free *out after a failure too. */
clspai_status device_csr_create(struct device *device, int32_t rows, int32_t cols, int32_t entries,
                                clspai_scalar scalar, struct device_csr *out);

/* Otherwise a matrix is made in two passes. device_csr_begin gives `start`, in which a kernel leaves each row's length;
 * device_csr_allot turns those into positions, refuses more than 2^31 - 1 entries, and allocates the columns and,
 * `with_values`, the values for a second kernel to fill. `longest` may be NULL. */
clspai_status device_csr_begin(struct device *device, int32_t rows, int32_t cols, clspai_scalar scalar,
                               struct device_csr *out);
clspai_status device_csr_allot(struct device_csr *a, bool with_values, int32_t *longest);
