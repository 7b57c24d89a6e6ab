#include "solver/build.h"

#include "inverse/inverse.h"
#include "multilevel/hierarchy.h"
#include "multilevel/schur.h"
#include "solver/policy.h"

#include <string.h>

static clspai_status build_method(const struct subject *subject, const struct options *options,
                                  struct preconditioner **out)
{
    struct inverse *inverse;
    clspai_status status;

    if (method_is_hierarchy(options->method) && subject->range)
        return failure(subject->a->start->device->log, CLSPAI_ERROR_ARGUMENT,
                       "--method %s needs the whole of A, and cannot be built for a range of its rows",
                       options_word(options, OPTION_METHOD));
    if (method_is_hierarchy(options->method))
        return (options->method == METHOD_SCHUR ? schur_build : hierarchy_build)(subject, options, out);
    status = inverse_build(subject, options, &inverse);
    if (status == CLSPAI_OK)
        *out = &inverse->base;
    return status;
}

/* A structurally singular system may still be consistent, and scales may leave the range of single precision. */
static clspai_status build_with_some_scale(const struct subject *subject, struct options *options,
                                           const struct options *user, struct preconditioner **out)
{
    struct log *log = subject->a->start->device->log;
    clspai_status status = build_method(subject, options, out);
    char cause[sizeof log->message];

    if (status != CLSPAI_ERROR_UNSUITABLE || options_given(user, OPTION_SCALE))
        return status;
    while (status == CLSPAI_ERROR_UNSUITABLE && options->scale != SCALE_NONE) {
        memcpy(cause, log->message, sizeof cause);
        options->scale = options->scale == SCALE_MATCH ? SCALE_DIAG : SCALE_NONE;
        status = build_method(subject, options, out);
    }
    /* Only success shows that the scaling was at fault. */
    if (status == CLSPAI_OK)
        log_notice(log, "going on with --scale %s, since %s", options_word(options, OPTION_SCALE), cause);
    return status;
}

clspai_status candidate_build(const struct subject *subject, const struct options *options, const struct options *user,
                              struct preconditioner **out)
{
    int64_t most = MOST_FILL * (int64_t)subject->a->entries;
    struct options tried = *options;
    struct preconditioner *built = NULL;
    clspai_status status;

    /* The bound is on the total, since a few long rows may be just what the system needs. */
    TRY(build_with_some_scale(subject, &tried, user, &built));
    if (built->entries > most && tried.adaptive && !options_given(user, OPTION_MAX_ENTRIES)) {
        preconditioner_destroy(built);
        built = NULL;
        OPTIONS_GIVE(&tried, OPTION_MAX_ENTRIES, max_entries, (int)MAX(1, most / subject->a->rows));
        TRY(build_method(subject, &tried, &built));
    }
    built->is_chosen = true;
    *out = built;
done:
    return status;
}

clspai_status preconditioner_build(const struct subject *subject, const struct options *options,
                                   struct preconditioner **out)
{
    struct options chosen;
    clspai_status status = options_require_hierarchy(subject->a->start->device->log, options);

    if (status != CLSPAI_OK)
        return status;
    status = CLSPAI_ERROR_UNSUITABLE;
    if (options->method != METHOD_AUTO)
        return build_method(subject, options, out);
    for (int k = 0; k < candidate_count && status == CLSPAI_ERROR_UNSUITABLE; k++)
        if (candidates[k].serves_builds && candidate_options(&candidates[k], options, &chosen))
            status = candidate_build(subject, &chosen, options, out);
    return status;
}
