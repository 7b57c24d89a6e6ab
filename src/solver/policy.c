#include "solver/policy.h"

/* With fewer rows, one level needs too few iterations to repay a hierarchy. */
enum { FEWEST_ROWS_FOR_HIERARCHY = 10000 };

enum { HIGH_CONTRAST = 4 }; /* as in struct traits */

/* A smooth system of even coefficients, whose excess lies on its boundary, takes Jacobi about 4 / excess iterations. A
 * hierarchy costs as much as a few hundred: more where the rows are short, since its levels fill, and half on a CPU. */
static bool seems_hard(const struct device_csr *a, const struct traits *traits)
{
    double cost = (130 + 2000.0 * a->rows / a->entries) / (a->start->device->serial ? 2 : 1);

    return traits->contrast >= HIGH_CONTRAST || traits->excess * cost <= 4;
}

/* Any flag for a hierarchy asks for one. */
clspai_status prospects_assess(struct subject *subject, bool seems_definite, const struct options *user,
                               struct prospects *prospects)
{
    const struct device_csr *a = subject->a;
    struct traits *traits = &prospects->traits;
    bool is_asked = options_shape_hierarchy(user);
    int32_t constraints = 0;
    clspai_status status = CLSPAI_OK;

    if (prospects->is_known || (a->rows < FEWEST_ROWS_FOR_HIERARCHY && !is_asked))
        goto done;
    TRY(traits_sample(a, traits));
    subject->traits = traits;
    if (!seems_definite || traits->has_dwarfed) {
        TRY(schur_find_leading(a, &prospects->leading));
        subject->leading = &prospects->leading;
        constraints = a->rows - prospects->leading.count;
    }
    prospects->is_known = true;
    prospects->suits_schur = constraints > 0 && constraints <= a->rows - constraints;
    prospects->suits_multilevel =
        is_asked ? !prospects->suits_schur : constraints == 0 && traits->is_smooth && seems_hard(a, traits);
    prospects->has_constraints = constraints > 0;
done:
    return status;
}

static bool suits_schur(const struct situation *situation)
{
    return situation->prospects.suits_schur;
}

static bool suits_multilevel(const struct situation *situation)
{
    return situation->prospects.suits_multilevel;
}

/* Where the simplest M has failed, a hierarchy costs less than the adaptive ones, and may do more. */
static bool may_suit_multilevel(const struct situation *situation)
{
    const struct prospects *prospects = &situation->prospects;

    return prospects->is_known && !prospects->suits_multilevel && !prospects->has_constraints;
}

static bool is_definite(const struct situation *situation)
{
    return situation->seems_definite;
}

/* An easy system of n rows takes Jacobi about 2 cbrt(n) iterations, as a mesh in space does, and a static M saves about
 * a fifth of that time. With r entries a row, its set-up costs r such iterations for fsai, and 2 r for isai. */
static bool jacobi_pays(const struct situation *situation)
{
    const struct device_csr *a = situation->a;

    return (situation->seems_definite ? 1.0 : 2.0) * a->entries / a->rows >= 0.4 * cbrt(a->rows);
}

static bool isai_pays(const struct situation *situation)
{
    return !situation->seems_definite && !jacobi_pays(situation);
}

static bool fsai_pays(const struct situation *situation)
{
    return situation->seems_definite && !jacobi_pays(situation);
}

/* spai is fitted on the right, after a matching. */
const struct candidate candidates[] = {
    {METHOD_MULTILEVEL, 0, 0, SHORT_RECURRENCE, FLEETING, suits_multilevel, false},
    {METHOD_SCHUR, 0, 0, SHORT_RECURRENCE, BRIEF, suits_schur, false},
    {METHOD_JACOBI, 0, 0, SHORT_RECURRENCE, BRIEF, jacobi_pays, false},
    {METHOD_ISAI, 0, 0, SHORT_RECURRENCE, BRIEF, isai_pays, false},
    {METHOD_FSAI, 0, 0, SHORT_RECURRENCE, BRIEF, fsai_pays, false},
    {METHOD_MULTILEVEL, 0, 0, SHORT_RECURRENCE, FLEETING, may_suit_multilevel, false},
    {METHOD_FSAI, 1e-3, 16, SHORT_RECURRENCE, MODERATE, is_definite, true},
    {METHOD_FSAI, 1e-4, 64, SHORT_RECURRENCE, PATIENT, is_definite, false},
    {METHOD_FSAI, 1e-5, 192, SHORT_RECURRENCE, PATIENT, is_definite, false},
    {METHOD_SPAI, 0.4, 26, SHORT_RECURRENCE, MODERATE, NULL, false},
    {METHOD_SPAI, 0.4, 26, GMRES, MODERATE, NULL, false},
    {METHOD_SPAI, 0.2, 64, SHORT_RECURRENCE, PATIENT, NULL, true},
    {METHOD_SPAI, 0.2, 64, LONG_GMRES, PATIENT, NULL, false},
    {METHOD_JACOBI, 0, 0, SHORT_RECURRENCE, PATIENT, NULL, false},
    {METHOD_JACOBI, 0, 0, LONG_GMRES, PATIENT, NULL, false},
    {METHOD_SPAI, 0.1, 128, SHORT_RECURRENCE, PATIENT, NULL, false},
    {METHOD_SPAI, 0.1, 128, LONG_GMRES, PATIENT, NULL, false},
    {METHOD_NONE, 0, 0, LONG_GMRES, PATIENT, NULL, false},
};
const int candidate_count = COUNT(candidates);
_Static_assert(COUNT(candidates) <= MOST_CANDIDATES, "raise MOST_CANDIDATES");

static bool gives_any(const struct options *options, uint64_t mask)
{
    return (options->given & mask) != 0;
}

static bool asks_for_static(const struct options *user)
{
    return gives_any(user, OPTION_BIT(OPTION_POWER) | OPTION_BIT(OPTION_THRESHOLD) | OPTION_BIT(OPTION_PATTERN)) ||
           (options_given(user, OPTION_ADAPTIVE) && !user->adaptive);
}

static bool asks_for_adaptive(const struct options *user)
{
    return user->adaptive || gives_any(user, OPTION_BIT(OPTION_EPS) | OPTION_BIT(OPTION_STEP));
}

/* Whether the method would heed every flag that the user gave for M. */
static bool is_allowed(enum method method, const struct options *user)
{
    if (method_is_hierarchy(method) && options_shape_hierarchy(user))
        return true;
    switch (method) {
    case METHOD_SPAI:
        return true;
    case METHOD_ISAI:
        return !asks_for_adaptive(user);
    case METHOD_FSAI:
        return user->scale != SCALE_MATCH;
    default:
        return !options_shape_inverse(user);
    }
}

bool candidate_options(const struct candidate *candidate, const struct options *user, struct options *out)
{
    bool is_adaptive = asks_for_adaptive(user) || (candidate->eps > 0 && !asks_for_static(user));

    *out = method_is_hierarchy(candidate->method) ? *user : options_of_one_level(user, candidate->method);
    OPTIONS_GIVE(out, OPTION_METHOD, method, candidate->method);
#define SUGGEST(option, field, value)                                                                                  \
    if ((value) != 0 && !options_given(user, option))                                                                  \
    OPTIONS_GIVE(out, option, field, value)
    SUGGEST(OPTION_ADAPTIVE, adaptive, is_adaptive);
    SUGGEST(OPTION_EPS, eps, is_adaptive ? candidate->eps : 0);
    SUGGEST(OPTION_MAX_ENTRIES, max_entries, is_adaptive ? candidate->max_entries : 0);
    SUGGEST(OPTION_SCALE, scale, candidate->method == METHOD_SPAI ? SCALE_MATCH : SCALE_NONE);
    SUGGEST(OPTION_SIDE, side, candidate->method == METHOD_SPAI ? SIDE_RIGHT : SIDE_LEFT);
#undef SUGGEST
    return is_allowed(candidate->method, user);
}
