#include "multilevel/rows.h"

#include "base/clock.h"
#include "base/knob.h"
#include "base/scalar.h"
#include "multilevel/constants.cl"

enum { SAMPLES = 512 };

/* A longer row is a hub. */
static int32_t longest_ordinary(const struct device_csr *a)
{
    return (int32_t)fmin(fmax(knob("HUB", 40), knob("HUBX", 8) * a->entries / a->rows), INT32_MAX);
}

static bool most_vote(const int32_t *votes, int samples, int32_t bit)
{
    int margin = 0;

    for (int k = 0; k < samples; k++)
        margin += votes[k] & bit ? 1 : -(votes[k] & SAMPLE_IS_COUPLED);
    return margin > 0;
}

static struct traits count_votes(const int32_t *votes, double *excess, int samples)
{
    struct traits traits = {.block = MOST_FOUND_BLOCK};
    int coupled = 0;

    while (traits.block > 1 && !most_vote(votes, samples, 1 << traits.block))
        traits.block--;
    for (int k = 0; k < samples; k++)
        if (votes[k] & SAMPLE_IS_COUPLED)
            excess[coupled++] = excess[k];
    traits.by_size = !most_vote(votes, samples, SAMPLE_OPPOSES);
    traits.is_mild = most_vote(votes, samples, SAMPLE_IS_MILD);
    traits.excess = coupled > 0 ? clock_median(excess, coupled) : 1;
    return traits;
}

clspai_status traits_sample(const struct device_csr *a, struct traits *out)
{
    struct device *device = a->start->device;
    int samples = MIN(SAMPLES, a->rows);
    int32_t votes[SAMPLES];
    double excess[SAMPLES];
    struct buffer *cast = NULL, *measured = NULL;
    struct program *program;
    clspai_status status;

    TRY(program_find(device, "multilevel/rows.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, sizeof votes, &cast));
    TRY(buffer_create(device, SAMPLES * sizeof(float), &measured));
    TRY(buffer_zero(cast, 0, sizeof votes));
    TRY(LAUNCH(program, "sample_rows", (int64_t)samples * MOST_FOUND_BLOCK, INT(samples), INT(a->rows),
               INT(longest_ordinary(a)), MATRIX(a), BUFFER(cast), BUFFER(measured)));
    TRY(buffer_read(cast, 0, (size_t)samples * sizeof *votes, votes));
    TRY(buffer_read_values(measured, CLSPAI_FLOAT, (size_t)samples, CLSPAI_DOUBLE, excess));
    *out = count_votes(votes, excess, samples);
done:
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
