#include "multilevel/hierarchy.h"

#include "base/memory.h"
#include "base/report.h"
#include "base/scalar.h"
#include "inverse/statistics.h"
#include "multilevel/coarsest.h"
#include "multilevel/modes.h"
#include "multilevel/smoother.h"
#include "multilevel/v_cycle.h"

enum {
    COARSEST_ROWS = 128,    /* inverting more on the host takes longer than another level does */
    MOST_DENSE_ROWS = 600,  /* where the coarsening stalls */
    MOST_COMPLEXITY = 6,    /* on a graph with no geometry, the levels only fill */
    FREE_ENTRIES = 1 << 16, /* on top of that */
    MOST_KEPT_PERCENT = 85,
    MOST_VISITS = 6 /* aggregates lose accuracy with every level, but small levels are bound by their launches */
};

/* What passes from each level to the next while they get their values. */
struct descent {
    struct hierarchy *hierarchy;
    struct galerkin galerkin;
    struct workspace workspace;
    struct unknowns unknowns;
    int64_t entries_left;
    bool narrows;
};

static clspai_status begin(struct hierarchy *hierarchy, const struct subject *subject, struct descent *descent)
{
    const struct options *options = &hierarchy->base.options;
    const struct statistics *known = subject->statistics;
    struct statistics own = {0};
    clspai_status status;

    *descent = (struct descent){hierarchy, .workspace.limit = options->memory,
                                .entries_left = (MOST_COMPLEXITY - 1) * (int64_t)subject->a->entries + FREE_ENTRIES,
                                .narrows = options->apply_precision == APPLY_AUTO};
    if (!known) {
        TRY(statistics_judge(subject->a, &own));
        known = &own;
    }
    TRY(galerkin_begin(subject->a, !known->seems_definite ? 0 : known->is_negative ? -1 : 1, &descent->galerkin));
done:
    statistics_free(&own);
    return status;
}

static void end(struct descent *descent)
{
    galerkin_free(&descent->galerkin);
    workspace_free(&descent->workspace);
    unknowns_free(&descent->unknowns);
}

/* The finest level is the user's, held columns and all. Only rounding keeps the others from being Hermitian. */
static clspai_status store(struct descent *descent, int k)
{
    struct level *level = &descent->hierarchy->levels[k];

    device_csr_free(&level->a);
    return level_store(&descent->galerkin.a, descent->narrows, k > 0 && descent->galerkin.sign != 0, &level->a);
}

static clspai_status invert(struct descent *descent, struct level *level)
{
    const struct galerkin *galerkin = &descent->galerkin;
    struct options given = {.method = METHOD_SPAI, .precision = descent->hierarchy->base.options.precision};
    struct device_csr inverse = {0};
    clspai_status status;

    inverse_destroy(level->smoother);
    level->smoother = NULL;
    level->weight = 1;
    TRY(coarsest_invert(&galerkin->a, galerkin->noise, galerkin->sign, &inverse));
    TRY(inverse_adopt(&inverse, &given, false, &level->smoother));
done:
    device_csr_free(&inverse);
    return status;
}

/* Leaves the level without P where that would not be worth having. */
static clspai_status coarsen(struct descent *descent, struct level *level)
{
    const struct device_csr *a = &descent->galerkin.a;
    struct roles roles = {0};
    struct device_csr p = {0};
    clspai_status status;

    TRY(roles_assign(a, &roles));
    if (descent->hierarchy->base.options.coarsen == COARSEN_SPLIT)
        TRY(coarsen_by_split(a, &roles, &descent->unknowns, &p));
    else
        TRY(coarsen_by_aggregates(a, &roles, &descent->unknowns, &descent->workspace, &p));
    roles_free(&roles);
    if (p.cols == 0 || p.cols * 100LL > a->rows * (int64_t)MOST_KEPT_PERCENT)
        goto done;
    level->width = descent->unknowns.mode_count;
    if (scalar_is_single(p.scalar))
        level->p = device_csr_share(&p);
    else
        TRY(level_store(&p, descent->narrows, false, &level->p));
    device_csr_free(&p);
    TRY(device_csr_transpose(&level->p, &level->r));
done:
    roles_free(&roles);
    device_csr_free(&p);
    return status;
}

/* Adds a coarser level, unless the coarsening has stalled or that level would be too full. */
static clspai_status deepen(struct descent *descent, struct level *level)
{
    clspai_status status;

    TRY(coarsen(descent, level));
    if (level->p.start) {
        TRY(galerkin_descend(&descent->galerkin, level, (int32_t)MIN(descent->entries_left, INT32_MAX),
                             &descent->workspace));
        descent->entries_left -= descent->galerkin.a.entries;
        descent->hierarchy->depth++;
    }
done:
    if (status != CLSPAI_ERROR_UNSUITABLE)
        return status;
    device_csr_free(&level->p);
    device_csr_free(&level->r);
    return CLSPAI_OK;
}

static void add_up(struct hierarchy *hierarchy, size_t workspace_bytes)
{
    struct preconditioner *base = &hierarchy->base;

    preconditioner_count_nothing(base);
    base->workspace_bytes = workspace_bytes;
    for (const struct level *level = hierarchy->levels; level < hierarchy->levels + hierarchy->depth; level++) {
        preconditioner_count_part(base, &level->smoother->base);
        base->bytes += device_csr_bytes(&level->a);
        base->bytes += level->p.start ? device_csr_bytes(&level->p) + device_csr_bytes(&level->r) : 0;
    }
}

/* The smoothers come after all the levels, when the products have given their memory back. */
static clspai_status conclude(struct descent *descent, double began)
{
    struct hierarchy *hierarchy = descent->hierarchy;
    struct preconditioner *base = &hierarchy->base;
    bool is_definite = descent->galerkin.sign != 0, is_mild = descent->unknowns.is_mild;
    clspai_status status = CLSPAI_OK;

    if (hierarchy->ends_in_inverse)
        TRY(invert(descent, &hierarchy->levels[hierarchy->depth - 1]));
    end(descent);
    if (hierarchy->chose_smoother && !is_definite)
        base->options.smoother = SMOOTHER_AUTO;
    smoother_choose(&base->options, is_definite, is_mild);
    base->is_hermitian = is_definite;
    for (int k = 0; k < hierarchy->depth - hierarchy->ends_in_inverse; k++) {
        TRY(smoother_fit(&hierarchy->levels[k], &base->options, k == 0, is_definite));
        base->is_hermitian &= hierarchy->levels[k].smoother->base.is_hermitian;
    }
    add_up(hierarchy, descent->workspace.largest);
    base->options.pattern = base->options.coordinates = base->options.modes = NULL;
    TRY(device_finish(base->device));
    base->setup_seconds = device_clock(base->device) - began;
done:
    return status;
}

/* P stays as it is. */
static clspai_status refresh(struct preconditioner *self, const struct device_csr *a)
{
    struct hierarchy *hierarchy = (struct hierarchy *)self;
    double began = device_clock(self->device);
    struct descent descent;
    clspai_status status;

    TRY(begin(hierarchy, &(struct subject){.a = a}, &descent));
    for (int k = 0; k < hierarchy->depth; k++) {
        if (k > 0)
            TRY(galerkin_descend(&descent.galerkin, &hierarchy->levels[k - 1], INT32_MAX, &descent.workspace));
        TRY(store(&descent, k));
    }
    TRY(conclude(&descent, began));
done:
    end(&descent);
    return status;
}

static clspai_status make_operator(struct preconditioner *self, struct application use, struct linop **out)
{
    const struct hierarchy *hierarchy = (const struct hierarchy *)self;
    int visits = self->is_hermitian && self->options.coarsen == COARSEN_AGGREGATE ? MOST_VISITS : 1;
    clspai_status status = v_cycle_create(hierarchy->levels, hierarchy->depth, visits, use, out);

    if (status == CLSPAI_OK) {
        (*out)->is_hermitian = self->is_hermitian;
        (*out)->is_rounded = hierarchy->levels[0].a.scalar != self->scalar;
    }
    return status;
}

static void describe(const struct preconditioner *self, clspai_report *report)
{
    const struct hierarchy *hierarchy = (const struct hierarchy *)self;
    double entries = 0;

    report_text(report, options_word(&self->options, OPTION_COARSEN), "coarsen");
    report_text(report, options_word(&self->options, OPTION_SMOOTHER), "smoother");
    report_integer(report, self->options.block, "block");
    for (int k = 0; k < hierarchy->depth; k++) {
        report_integer(report, hierarchy->levels[k].a.rows, "levels.%d.rows", k);
        report_integer(report, hierarchy->levels[k].a.entries, "levels.%d.entries", k);
        entries += hierarchy->levels[k].a.entries;
    }
    report_real(report, entries / MAX(hierarchy->levels[0].a.entries, 1), "complexity");
}

static void release(struct preconditioner *self)
{
    for (int k = 0; k < MOST_LEVELS; k++)
        level_free(&((struct hierarchy *)self)->levels[k]);
}

static const struct preconditioner_kind kind = {make_operator, refresh, describe, release};

void hierarchy_adopt(struct hierarchy *hierarchy)
{
    hierarchy->base.kind = &kind;
    add_up(hierarchy, 0);
}

struct hierarchy *hierarchy_of(struct preconditioner *preconditioner)
{
    return preconditioner->kind == &kind ? (struct hierarchy *)preconditioner : NULL;
}

static clspai_status build(const struct subject *subject, const struct options *options, struct preconditioner **out)
{
    const struct device_csr *a = subject->a;
    struct device *device = a->start->device;
    double began = device_clock(device);
    struct hierarchy *hierarchy = NULL;
    struct descent descent = {0};
    clspai_status status;

    TRY(allocate(device->log, &hierarchy, 1));
    hierarchy->base = (struct preconditioner){&kind, device, *options, a->rows, .scalar = a->scalar};
    hierarchy->chose_smoother = options->smoother == SMOOTHER_AUTO;
    hierarchy->depth = 1;
    TRY(options_resolve(device->log, &hierarchy->base.options));
    TRY(modes_validate(device->log, options, a->rows, scalar_is_complex(a->scalar)));
    if (options->method == METHOD_MULTILEVEL)
        buffers_expect(device, EXPECTED_MEMORY * device_csr_bytes(a));
    TRY(begin(hierarchy, subject, &descent));
    TRY(unknowns_create(subject, &hierarchy->base.options, &descent.unknowns));
    descent.unknowns.is_definite = descent.galerkin.sign != 0;
    for (int k = 0; k < hierarchy->depth; k++) {
        TRY(store(&descent, k));
        if (descent.galerkin.a.rows > COARSEST_ROWS && k + 1 < MOST_LEVELS)
            TRY(deepen(&descent, &hierarchy->levels[k]));
    }
    hierarchy->ends_in_inverse = descent.galerkin.a.rows <= MOST_DENSE_ROWS;
    TRY(conclude(&descent, began));
    *out = &hierarchy->base;
    hierarchy = NULL;
done:
    end(&descent);
    preconditioner_destroy((struct preconditioner *)hierarchy);
    return status;
}

clspai_status hierarchy_build(const struct subject *subject, const struct options *options, struct preconditioner **out)
{
    clspai_status status;

    TRY_NARROWING(subject->a->start->device, build(subject, options, out));
done:
    return status;
}
