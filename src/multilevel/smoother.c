#include "multilevel/smoother.h"

#include "base/scalar.h"
#include "multilevel/spectrum.h"

static const double default_threshold = 0.05;

/* On plain diffusion, Jacobi takes a fifth more iterations than fsai, and less time in all. */
void smoother_choose(struct options *options, bool is_definite, bool is_mild)
{
    if (options->smoother == SMOOTHER_AUTO && is_definite && is_mild && options->coarsen == COARSEN_SPLIT &&
        !options_shape_inverse(options))
        options->smoother = SMOOTHER_JACOBI;
    if (options->smoother == SMOOTHER_AUTO)
        options->smoother = is_definite && options->scale != SCALE_MATCH ? SMOOTHER_FSAI : SMOOTHER_SPAI;
    if (options->smoother != SMOOTHER_JACOBI && !options->adaptive && !options_given(options, OPTION_PATTERN) &&
        !options_given(options, OPTION_POWER) && !options_given(options, OPTION_THRESHOLD))
        OPTIONS_GIVE(options, OPTION_THRESHOLD, threshold, default_threshold);
}

/* The user's pattern has the order of the finest level. */
static struct options options_for(const struct level *level, const struct options *hierarchy, bool is_finest)
{
    struct options options = options_of_smoother(hierarchy);

    options.precision = scalar_is_single(level->a.scalar) ? PRECISION_SINGLE : PRECISION_DOUBLE;
    if (!is_finest || !options.pattern) {
        options.given &= ~OPTION_BIT(OPTION_PATTERN);
        options.pattern = NULL;
    }
    return options;
}

static clspai_status weigh(struct level *level, bool is_definite)
{
    struct preconditioner *smoother = &level->smoother->base;
    struct linop *m = NULL;
    double largest;
    clspai_status status;

    TRY(smoother->kind->make_operator(smoother, (struct application){CLSPAI_PLAIN, PACK_NOTHING, level->a.scalar}, &m));
    TRY(spectrum_bound(&level->a, m, level->a.scalar, is_definite && m->is_hermitian, &largest));
    level->weight = SPECTRUM_UNDAMPED / largest;
done:
    operator_destroy(m);
    return status;
}

/* fsai refuses a level that is singular, or too nearly so for its precision. Jacobi then takes its place. */
clspai_status smoother_fit(struct level *level, const struct options *options, bool is_finest, bool is_definite)
{
    struct options own = options_for(level, options, is_finest);
    struct subject subject = {.a = &level->a};
    struct preconditioner *old = level->smoother ? &level->smoother->base : NULL;
    clspai_status status;

    if (old && old->scalar == level->a.scalar && old->options.method == own.method) {
        status = old->kind->refresh(old, &level->a);
    } else {
        inverse_destroy(level->smoother);
        level->smoother = NULL;
        status = inverse_build(&subject, &own, &level->smoother);
    }
    if (status == CLSPAI_ERROR_UNSUITABLE && own.method == METHOD_FSAI && is_definite && !own.pattern) {
        inverse_destroy(level->smoother);
        level->smoother = NULL;
        own = (struct options){.method = METHOD_JACOBI, .precision = own.precision};
        status = inverse_build(&subject, &own, &level->smoother);
    }
    TRY(status);
    inverse_release_workspace(level->smoother);
    TRY(weigh(level, is_definite));
done:
    return status;
}
