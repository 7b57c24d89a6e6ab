#include "multilevel/rows.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "multilevel/constants.cl"

enum {
    SAMPLES = 4096, /* enough to find the share of the rows that lie on a boundary */
    EXPONENTS = 1100,
    OUTLIERS = 50 /* one sample in so many */
};

/* A longer row is a hub. */
static int32_t longest_ordinary(const struct device_csr *a)
{
    return (int32_t)fmin(fmax(32, 5.0 * a->entries / a->rows), INT32_MAX);
}

/* The part of the coupled samples that have that bit, among every stride-th. */
static double share_of(const int32_t *votes, int samples, int stride, int32_t bit)
{
    int have = 0, coupled = 0;

    for (int k = 0; k < samples; k += stride) {
        have += (votes[k] & bit) != 0;
        coupled += votes[k] & SAMPLE_IS_COUPLED;
    }
    return (double)have / MAX(coupled, 1);
}

/* A sample's measures are its excess and the exponent of its diagonal. */
static struct traits count_votes(const int32_t *votes, const float *measures, int samples)
{
    struct traits traits = {.block = MOST_FOUND_BLOCK};
    int by_exponent[2 * EXPONENTS] = {0}, coupled = 0, seen = 0;

    while (traits.block > 1 && share_of(votes, samples, BLOCK_STRIDE, 1 << traits.block) <= 0.5)
        traits.block--;
    traits.by_size = share_of(votes, samples, 1, SAMPLE_OPPOSES) < 0.7;
    traits.is_mild = share_of(votes, samples, 1, SAMPLE_IS_MILD) > 0.5;
    traits.is_smooth = share_of(votes, samples, 1, SAMPLE_IS_SMOOTH) > 0.5;
    traits.has_dwarfed = share_of(votes, samples, 1, SAMPLE_IS_DWARFED) > 0;
    for (int k = 0; k < samples; k++)
        if (votes[k] & SAMPLE_IS_COUPLED) {
            coupled++;
            traits.excess += measures[2 * k];
            by_exponent[EXPONENTS + (int)measures[2 * k + 1]]++;
        }
    traits.excess = coupled > 0 ? traits.excess / coupled : 1;
    for (int k = 0; k < 2 * EXPONENTS; k++) {
        seen += by_exponent[k];
        traits.contrast += seen > coupled / OUTLIERS && coupled - seen > coupled / OUTLIERS;
    }
    return traits;
}

clspai_status traits_sample(const struct device_csr *a, struct traits *out)
{
    struct device *device = a->start->device;
    int samples = MIN(SAMPLES, a->rows);
    size_t count = (size_t)samples;
    int32_t *votes = NULL;
    float *measures = NULL;
    struct buffer *cast = NULL, *measured = NULL;
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "multilevel/rows.cl", a->scalar, &program, NO_DEFINES));
    TRY(allocate(device->log, &votes, count));
    TRY(allocate(device->log, &measures, 2 * count));
    TRY(buffer_create(device, count * sizeof *votes, &cast));
    TRY(buffer_create(device, 2 * count * sizeof *measures, &measured));
    TRY(buffer_zero(cast, 0, count * sizeof *votes));
    TRY(LAUNCH(program, "sample_rows", (int64_t)samples * MOST_FOUND_BLOCK, INT(samples), INT(a->rows),
               INT(longest_ordinary(a)), MATRIX(a), BUFFER(cast), BUFFER(measured)));
    TRY(buffer_read(cast, 0, count * sizeof *votes, votes));
    TRY(buffer_read(measured, 0, 2 * count * sizeof *measures, measures));
    *out = count_votes(votes, measures, samples);
done:
    free(votes);
    free(measures);
    buffer_release(cast);
    buffer_release(measured);
    return status;
}

clspai_status roles_assign(const struct device_csr *a, struct roles *out)
{
    struct device *device = a->start->device;
    int shift = device_csr_lane_shift(a);
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "multilevel/rows.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, (size_t)a->rows * scalar_size(a->scalar), &out->inverse));
    TRY(buffer_create(device, (size_t)a->rows, &out->role));
    TRY(LAUNCH(program, "assign_roles", (int64_t)a->rows << shift, INT(a->rows), INT(shift), INT(longest_ordinary(a)),
               MATRIX(a), ROLES(out)));
done:
    return status;
}

void roles_free(struct roles *roles)
{
    buffer_release(roles->inverse);
    buffer_release(roles->role);
    *roles = (struct roles){0};
}
