/* Smoothed aggregation: see kernels/multilevel/prolongator.cl. */
#include "base/scalar.h"
#include "linalg/gather.h"
#include "linalg/spgemm.h"
#include "multilevel/aggregate.h"
#include "multilevel/coarsen.h"
#include "multilevel/spectrum.h"

/* A matrix with a block of `height` by `width` for each entry of the pattern, and no values yet. */
static clspai_status expand_blocks(struct program *program, const struct device_csr *pattern, int height, int width,
                                   struct device_csr *out)
{
    struct device *device = program->device;
    int64_t entries = (int64_t)pattern->entries * height * width;
    int shift;
    clspai_status status;

    if (entries > INT32_MAX)
        FAIL(device->log, CLSPAI_ERROR_UNSUITABLE, "the blocks of the nodes would have more than 2147483647 entries");
    TRY(device_csr_create(device, pattern->rows * height, pattern->cols * width, (int32_t)entries, program->scalar,
                          out));
    shift = device_csr_writer_shift(out);
    TRY(LAUNCH(program, "expand_blocks", (int64_t)out->rows << shift, INT(out->rows), INT(shift), INT(height),
               INT(width), PATTERN(pattern), PATTERN(out)));
done:
    return status;
}

/* Replaces the modes with the coarse ones. */
static clspai_status make_tentative(struct program *program, const struct device_csr *of_node,
                                    const struct roles *roles, struct unknowns *unknowns, struct device_csr *t)
{
    int count = unknowns->mode_count, shift;
    struct device_csr members = {0};
    clspai_status status;

    TRY(expand_blocks(program, of_node, unknowns->block, count, t));
    TRY(LAUNCH(program, "copy_modes", (int64_t)t->rows * count, INT(t->rows), INT(count), BUFFER(unknowns->modes),
               BUFFER(roles->role), BUFFER(t->start), BUFFER(t->value)));
    buffer_release(unknowns->modes);
    unknowns->modes = NULL;
    TRY(buffer_create(program->device, (size_t)t->cols * (size_t)count * scalar_size(t->scalar), &unknowns->modes));
    TRY(device_csr_transpose(of_node, &members));
    shift = device_csr_lane_shift(&members);
    for (int done = 0; done <= count; done++)
        TRY(LAUNCH(program, "orthonormalise", (int64_t)t->cols << shift, INT(of_node->cols), INT(shift),
                   INT(unknowns->block), INT(count), INT(done), PATTERN(&members), BUFFER(t->start), BUFFER(t->value),
                   BUFFER(unknowns->modes)));
done:
    device_csr_free(&members);
    return status;
}

static clspai_status make_jacobi_step(struct program *program, const struct device_csr *a,
                                      const struct device_csr *graph, const struct roles *roles, int block,
                                      struct device_csr *j)
{
    double largest;
    int shift;
    clspai_status status;

    TRY(expand_blocks(program, graph, block, block, j));
    shift = device_csr_writer_shift(j);
    TRY(LAUNCH(program, "scale_strong", (int64_t)j->rows << shift, INT(j->rows), INT(shift), INT(block == 1), MATRIX(a),
               ROLES(roles), MATRIX(j)));
    TRY(spectrum_bound(j, NULL, a->scalar, false, &largest));
    TRY(LAUNCH(program, "damp", (int64_t)j->rows << shift, INT(j->rows), INT(shift), REAL(4 / (3 * largest)),
               MATRIX(j)));
done:
    return status;
}

clspai_status coarsen_by_aggregates(const struct device_csr *a, const struct roles *roles, struct unknowns *unknowns,
                                    struct workspace *workspace, struct device_csr *out)
{
    struct aggregates aggregates = {0};
    struct device_csr tentative = {0}, jacobi = {0};
    struct program *program;
    clspai_status status;

    *out = (struct device_csr){0};
    TRY(aggregates_find(a, roles, unknowns->block, workspace, &aggregates));
    if (aggregates.of_node.cols == 0 || (int64_t)aggregates.of_node.cols * unknowns->mode_count >= a->rows)
        goto done;
    TRY(program_find(a->start->device, "multilevel/prolongator.cl", a->scalar, &program, NO_DEFINES));
    TRY(make_tentative(program, &aggregates.of_node, roles, unknowns, &tentative));
    TRY(make_jacobi_step(program, a, &aggregates.graph, roles, unknowns->block, &jacobi));
    aggregates_free(&aggregates);
    TRY(spgemm_once((struct factors){&jacobi, &tentative, .width = unknowns->mode_count}, a->scalar, INT32_MAX,
                    workspace, out));
    unknowns->block = unknowns->mode_count;
done:
    aggregates_free(&aggregates);
    device_csr_free(&tentative);
    device_csr_free(&jacobi);
    return status;
}
