#include "solver/setup.h"

#include "inverse/inverse.h"
#include "solver/build.h"

#include <math.h>

static void forget_system(struct setup *setup)
{
    system_free(&setup->system);
    null_space_free(&setup->null);
    setup->condition = (struct condition){0};
}

/* Drops what follows from the values of A, but for M. */
static void forget_values(struct setup *setup)
{
    forget_system(setup);
    setup_shed(setup);
    statistics_free(&setup->statistics);
    setup->subject.traits = NULL;
    setup->is_judged = false;
    setup->prospects = (struct prospects){0};
}

static void take_matrix(struct setup *setup, const struct device_csr *a, const struct csr *host)
{
    forget_values(setup);
    device_csr_free(&setup->a);
    setup->a = device_csr_share(a);
    setup->subject.a = &setup->a;
    setup->subject.host = host;
}

void setup_open(struct setup *setup, const struct device_csr *a, const struct csr *host, struct preconditioner *given,
                const struct options *options)
{
    *setup = (struct setup){a->start->device, *options, .packs = pack_is_worthwhile(a), .given = given};
    take_matrix(setup, a, host);
}

void setup_forget_operator(struct setup *setup)
{
    operator_destroy(setup->m);
    setup->m = NULL;
    setup->source = NULL;
}

void setup_forget(struct setup *setup)
{
    setup_keep(setup, NULL);
    forget_values(setup);
}

void setup_free(struct setup *setup)
{
    setup_forget(setup);
    device_csr_free(&setup->a);
}

bool setup_is_automatic(const struct setup *setup)
{
    return !setup->given && (!options_given(&setup->options, OPTION_METHOD) || setup->options.method == METHOD_AUTO);
}

struct preconditioner *setup_preconditioner(const struct setup *setup)
{
    return setup->given ? setup->given : setup->built;
}

clspai_status setup_prepare(struct setup *setup, clspai_scalar scalar)
{
    const struct statistics *statistics = &setup->statistics;
    struct system *system = &setup->system;
    clspai_status status;

    if (system->a && system->given.scalar == scalar && system->program->group == setup->device->group)
        return CLSPAI_OK;
    forget_system(setup);
    TRY(system_create(&(struct equations){.a = &setup->a, .scalar = scalar}, false, system));
    TRY(null_space_create(system, &setup->options, &setup->null));
    if (setup->null.count > 0)
        TRY(setup_judge(setup));
    /* Asymmetry beyond rounding would tilt the range. Empty rows, which make A inexact too, do not. */
    setup->null.is_left_too = setup->null.count > 0 && statistics->is_hermitian && !statistics->has_held_columns &&
                              (!statistics->is_inexact || statistics->has_zero_diagonal);
done:
    if (status != CLSPAI_OK)
        forget_system(setup);
    return status;
}

clspai_status setup_judge(struct setup *setup)
{
    clspai_status status;

    if (setup->is_judged)
        return CLSPAI_OK;
    TRY(statistics_judge(&setup->a, &setup->statistics));
    setup->subject.statistics = &setup->statistics;
    setup->is_judged = true;
done:
    return status;
}

void setup_shed(struct setup *setup)
{
    struct statistics whole = setup->statistics;

    setup->statistics.weight = setup->statistics.lower_end = setup->statistics.found = setup->statistics.long_rows =
        NULL;
    setup->subject.statistics = NULL;
    statistics_free(&whole);
    buffer_release(setup->prospects.leading.number);
    setup->prospects.leading.number = NULL;
    setup->subject.leading = NULL;
}

void setup_keep(struct setup *setup, struct preconditioner *built)
{
    if (setup->source != built)
        setup_forget_operator(setup);
    preconditioner_destroy(setup->built);
    setup->built = built;
    setup->age = AGE_FRESH;
    setup->pace = 0;
}

clspai_status setup_build(struct setup *setup)
{
    struct preconditioner *built;
    clspai_status status;

    setup_forget_operator(setup);
    if (setup->options.method == METHOD_FSAI || setup->options.method == METHOD_MULTILEVEL)
        TRY(setup_judge(setup));
    TRY(preconditioner_build(&setup->subject, &setup->options, &built));
    setup_keep(setup, built);
done:
    return status;
}

/* The methods do not depend on the size of M. But the identity must take that of the inverse, or squares could leave
 * the range. */
clspai_status setup_make_operator(struct setup *setup, struct preconditioner *source, const struct options *options)
{
    enum packing packing = options->apply_precision == APPLY_AUTO ? PACK_IN_SINGLE : PACK_EXACTLY;
    struct application use = {CLSPAI_PLAIN, setup->packs ? packing : PACK_NOTHING, setup->system.given.scalar};
    double norm = 1;
    clspai_status status;

    /* Under a hierarchy, the products with A are too few to repay a packed copy. */
    TRY(system_pack(&setup->system, setup->packs && !method_is_hierarchy(source->options.method)));
    if (setup->source == source && setup->m->vectors == use.vectors &&
        setup->apply_precision == options->apply_precision)
        goto done;
    setup_forget_operator(setup);
    if (source->options.method == METHOD_NONE)
        TRY(system_norm(setup->a.value, setup->a.scalar, setup->a.entries, &norm));
    TRY(source->kind->make_operator(source, use, &setup->m));
    setup->m->factor *= isnormal(norm) ? ldexp(1, -ilogb(norm)) : 1;
    setup->source = source;
    setup->apply_precision = options->apply_precision;
done:
    return status;
}

static clspai_status refit(struct setup *setup)
{
    clspai_status status;

    setup_forget_operator(setup);
    TRY_NARROWING(setup->device, setup->built->kind->refresh(setup->built, &setup->a));
    setup->age = AGE_REFRESHED;
done:
    if (status != CLSPAI_OK)
        setup_keep(setup, NULL);
    return status;
}

clspai_status setup_refresh(struct setup *setup, const struct device_csr *a, const struct csr *host, bool keeps)
{
    struct device_csr old = device_csr_share(&setup->a);
    const struct csr *old_host = setup->subject.host;
    clspai_status status = CLSPAI_OK;

    take_matrix(setup, a, host);
    if (setup->built && keeps)
        setup->age = AGE_KEPT;
    else if (setup->built)
        status = refit(setup);
    if (status == CLSPAI_ERROR_UNSUITABLE)
        status = CLSPAI_OK;
    if (status == CLSPAI_OK && !setup_preconditioner(setup) && !setup_is_automatic(setup))
        TRY_NARROWING(setup->device, setup_build(setup));
done:
    if (status != CLSPAI_OK)
        take_matrix(setup, &old, old_host);
    device_csr_free(&old);
    return status;
}

bool setup_is_stale(const struct setup *setup)
{
    struct preconditioner *built = setup->built;

    /* A refresh calls a pattern M's own where the values chose it. */
    return setup->age == AGE_REFRESHED &&
           (!inverse_of(built) || built->options.scale != SCALE_NONE ||
            options_given(&built->options, OPTION_PATTERN) != options_given(&setup->options, OPTION_PATTERN));
}

/* The margin leaves room for a worse guess or a smaller tolerance. A new M resets the pace, so values that are just
 * harder cost one build. */
int setup_allowance(const struct setup *setup)
{
    return setup->pace > 0 && setup_is_stale(setup) ? (int)fmin(4.0 * setup->pace + 50, INT32_MAX) : INT32_MAX;
}

void setup_note_pace(struct setup *setup, int iterations)
{
    if (setup->age == AGE_FRESH || setup->pace == 0)
        setup->pace = MAX(setup->pace, iterations);
}
