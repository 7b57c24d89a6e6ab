#include "solver/condition.h"

#include "base/scalar.h"
#include "solver/singular.h"

#include <math.h>

enum { MOST_ROUNDS = 3, LEAST_PATIENCE = 30, ALIKE_BITS = 14 };

/* The part of w along a given direction is smaller than this with about this chance. */
static const double overlooked = 0.01;

/* An A that so small a relative change to each entry makes singular is taken for a singular one that was rounded. */
static const double rounding = 4 * DBL_EPSILON;

const struct buffer *condition_weights(const struct system *system)
{
    return system->spread > ALIKE_BITS ? system->row_scale : NULL;
}

/* A z = w, solved in rounds so that z need not fit one number an entry. It owns its buffers but W. */
struct trial {
    const struct buffer *weights;
    struct buffer *z, *step; /* the sum of all rounds, and the latest */
    struct inspection left;  /* its r is w - A z */
    double norm;             /* ||W r|| */
};

static void trial_free(struct trial *trial)
{
    buffer_release(trial->z);
    buffer_release(trial->step);
    inspection_free(&trial->left);
}

/* Takes ||W r|| down to `target`, if it can. */
static clspai_status advance(struct corrector *corrector, int patience, double target, struct trial *trial)
{
    struct setup *setup = corrector->setup;
    const struct system *system = &setup->system;
    struct manner manner = {trial->weights, patience, false};
    struct buffer *before = NULL;
    clspai_status status;

    TRY(vectors_norm(system, manner.weights, trial->left.r, &trial->norm));
    for (int round = 0; round < MOST_ROUNDS && trial->norm > target; round++) {
        struct correction correction = {trial->left.r, 0.9 * target / trial->norm, .d = trial->step};
        double norm = trial->norm;

        status = corrector_run(corrector, manner, 1, &correction);
        trial->step = correction.d;
        TRY(status);
        TRY(null_space_project(system, &setup->null, &trial->step));
        TRY(vectors_combine(system, (struct combination){trial->z, 1, .d = trial->step}, &trial->z));
        buffer_release(before);
        before = trial->left.r;
        trial->left.r = NULL;
        TRY(vectors_inspect(system, &(struct rhs){.b = before}, trial->step, 0, &trial->left));
        TRY(vectors_norm(system, manner.weights, trial->left.r, &trial->norm));
        if (!(trial->norm < norm / 10) || correction.outcome == OUTCOME_STALLED)
            break;
    }
done:
    buffer_release(before);
    return status;
}

static clspai_status draw(const struct system *system, int seed, struct buffer **w)
{
    clspai_status status;

    TRY(buffer_create(system->device, system->vector_bytes, w));
    TRY_WALK(system, "draw", INT(seed), BUFFER(system->row_scale), BUFFER(*w));
done:
    return status;
}

static clspai_status probe(struct corrector *corrector, int patience)
{
    struct setup *setup = corrector->setup;
    const struct system *system = &setup->system;
    double small = scalar_is_single(system->given.scalar) ? 1 : 1e-4, norm;
    struct trial trial = {.weights = condition_weights(system)};
    struct buffer **w = &trial.left.r;
    clspai_status status;

    TRY(draw(system, -1, w));
    TRY(vectors_combine(system, (struct combination){NULL, 1, *w, trial.weights, true}, w));
    TRY(null_space_reconcile(system, &setup->null, w));
    TRY(advance(corrector, patience, fmin(overlooked, small * sqrt(system->rows)), &trial));
    if (trial.z && trial.norm <= overlooked) {
        TRY(vectors_norm(system, NULL, trial.z, &norm));
        setup->condition.inverse_norm = isfinite(norm) ? norm : 0;
    }
done:
    trial_free(&trial);
    return status;
}

/* Whether a small change to v takes each row of A v down to the rounding of its terms, and A is not plainly regular.
 * The solve that found v cannot show that: its rounding is that of all n directions, and hides a singular value sqrt(n)
 * times as large. `trial` has no z. */
static clspai_status confirm(struct corrector *corrector, int patience, struct buffer *v, struct trial *trial)
{
    struct setup *setup = corrector->setup;
    const struct system *system = &setup->system;
    const struct csr *a = setup->subject.host;
    struct csr downloaded = {0};
    struct null_fit fit = {0};
    double floor, norm, moved = 0;
    bool is_regular;
    clspai_status status;

    if (!a) {
        TRY(device_csr_download(&setup->a, &downloaded));
        a = &downloaded;
    }
    TRY(vectors_inspect(system, &(struct rhs){0}, v, 0, &trial->left));
    TRY(singular_fit(system, a, v, &trial->left, &fit));
    TRY(singular_is_ruled_out(system->device->log, a, &is_regular));
    if (is_regular || !(fit.worst <= NULL_FIT))
        goto done;
    /* The residual of CG turns back far above the part that it cannot remove. But its A is semidefinite. */
    if (corrector->solver == SOLVER_CG) {
        setup->condition.is_singular = fit.quotient <= rounding;
        goto done;
    }
    trial->weights = fit.weights;
    TRY(vectors_norm(system, fit.weights, trial->left.size, &floor));
    TRY(advance(corrector, patience, rounding * floor, trial));
    TRY(vectors_norm(system, NULL, v, &norm));
    if (trial->z)
        TRY(vectors_norm(system, NULL, trial->z, &moved));
    setup->condition.is_singular = trial->norm <= rounding * floor && moved <= norm / 2;
done:
    csr_free(&downloaded);
    buffer_release(fit.weights);
    return status;
}

/* Solves A z = A w down to rounding. A is singular, and not just ill-conditioned, if the last five digits of the
 * residual hardly move z, and v = w - z is a null vector row by row, which no choice of units could make it seem. */
static clspai_status look_for_null_vector(struct corrector *corrector, int patience)
{
    const struct system *system = &corrector->setup->system;
    struct trial trial = {.weights = condition_weights(system)};
    struct buffer *v = NULL;
    double floor, moved = 0, missed;
    clspai_status status;

    TRY(buffer_create(system->device, system->vector_bytes, &v));
    TRY_WALK(system, "draw", INT(-2), BUFFER(NULL), BUFFER(v));
    TRY(vectors_inspect(system, &(struct rhs){0}, v, 0, &trial.left));
    TRY(vectors_norm(system, trial.weights, trial.left.size, &floor));
    floor *= 2 * DBL_EPSILON;
    for (int stage = 0; stage < 2; stage++) {
        double target = stage == 0 ? 1e5 * floor : floor;

        TRY(advance(corrector, patience, target, &trial));
        if (!(trial.norm <= target))
            goto done;
        if (trial.z) {
            TRY(vectors_norm(system, NULL, trial.z, &moved));
            TRY(vectors_combine(system, (struct combination){v, 1, .d = trial.z}, &v));
        }
        moved = trial.z && stage == 1 ? moved : 0;
        buffer_release(trial.z);
        trial.z = NULL;
    }
    TRY(vectors_norm(system, NULL, v, &missed));
    TRY_WALK(system, "keep_within", BUFFER(v), BUFFER(NULL), REAL(fmax(1e-12, 0.1 * moved)), REAL(INFINITY), BUFFER(v));
    if (moved < overlooked && missed > 1e3 * moved + 1e-6)
        TRY(confirm(corrector, patience, v, &trial));
done:
    trial_free(&trial);
    buffer_release(v);
    return status;
}

/* In single precision, a matrix that is merely ill-conditioned would pass for singular. */
static clspai_status examine(struct corrector *corrector, int patience)
{
    const struct setup *setup = corrector->setup;
    clspai_status status;

    TRY(probe(corrector, patience));
    if (!condition_is_known(&setup->condition) && !scalar_is_single(setup->system.given.scalar))
        TRY(look_for_null_vector(corrector, patience));
done:
    return status;
}

/* The probe of a singular A never ends, so at first it has little patience. */
clspai_status condition_estimate(struct corrector *corrector)
{
    const struct setup *setup = corrector->setup;
    int patience = (int)MIN(INT32_MAX, MAX(LEAST_PATIENCE, corrector->earlier_iterations + corrector->iterations));
    clspai_status status;

    TRY(examine(corrector, MAX(patience, corrector->watch.patience)));
    if (!condition_is_known(&setup->condition) && corrector->watch.patience == 0 &&
        patience < corrector->options->max_iters)
        TRY(examine(corrector, 0));
done:
    return status;
}
