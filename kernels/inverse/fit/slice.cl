/* A row's slice of the global scratch buffer, worked on by a team of LANES: one work-item, or a whole work-group.
 *
 * The slices of `stride` neighbouring rows are interleaved, so that neighbouring work-items touch neighbouring
 * addresses. A slice has `scalars` scalars and `integers` integers; the integers of all slices follow the scalars of
 * all.
 */
#include "common/lanes.cl"
#include "inverse/fit/fit.cl"

#define SLICES global scalar *scratch, int width, long scalars, long integers, int stride
#define PASS_SLICES scratch, width, scalars, integers, stride

/* Everything about an unfinished row is kept in its slice, so a launch may stop after `budget` operations a work-item,
 * and leave the rest to one that `resumes`. A has `rows` rows. */
#define RESUMABLE long budget, int resumes, int rows

struct slice {
    global scalar *scalars;
    global int *integers;
    int width, stride;
};

/* Slices are interleaved only where neighbouring work-items have different ones. */
#define STRIDE(slice) (SERIAL || LANES > 1 ? 1 : (slice).stride)

/* Entry (r, c) of the dense array; negative r are vectors beside it. */
#define AT(slice, r, c) (slice).scalars[((long)(r) * (slice).width + (c)) * STRIDE(slice)]
#define INTEGER(slice, vector, c) (slice).integers[((vector) * (slice).width + (c)) * STRIDE(slice)]

INLINE struct slice take_slice(SLICES, int count, int slot, int vectors)
{
    long slices = (count + stride - 1) / stride * stride, block = slot / stride * stride, offset = slot % stride;
    struct slice slice = {scratch + block * scalars + offset,
                          (global int *)(scratch + slices * scalars) + block * integers + offset, width, stride};

    slice.scalars = &AT(slice, vectors, 0);
    return slice;
}
