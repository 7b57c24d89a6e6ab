/* A row's slice of the global scratch buffer, worked on by a team of LANES: one work-item, or a whole work-group.
 *
 * The slices of `stride` neighbouring rows are interleaved, so that neighbouring work-items touch neighbouring
 * addresses. A slice has `scalars` scalars and `integers` integers; the integers of all slices follow the scalars of
 * all. Everything about an unfinished row is kept there, so a launch may stop after `budget` operations a work-item and
 * leave the rest to the next.
 */
#include "fit/fit.cl"
#include "lanes.cl"

#define SCRATCH                                                                                                        \
    global scalar *scratch, int width, long scalars, long integers, int stride, long budget, int resumes,              \
        global const real_pair *restrict dense_total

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

INLINE struct slice take_slice(SCRATCH, int count, int slot, int vectors)
{
    long slices = (count + stride - 1) / stride * stride, block = slot / stride * stride, offset = slot % stride;
    struct slice slice = {scratch + block * scalars + offset,
                          (global int *)(scratch + slices * scalars) + block * integers + offset, width, stride};

    slice.scalars = &AT(slice, vectors, 0);
    return slice;
}
#define PASS_SCRATCH scratch, width, scalars, integers, stride, budget, resumes, dense_total
