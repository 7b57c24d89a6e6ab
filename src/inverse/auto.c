#include "inverse/auto.h"

#include <string.h>

static bool gives_any(const struct options *options, uint32_t mask)
{
    return (options->given & mask) != 0;
}

static bool asks_for_static(const struct options *user)
{
    return gives_any(user, 1U << OPTION_POWER | 1U << OPTION_THRESHOLD | 1U << OPTION_PATTERN) ||
           (options_given(user, OPTION_ADAPTIVE) && !user->adaptive);
}

static bool asks_for_adaptive(const struct options *user)
{
    return user->adaptive || gives_any(user, 1U << OPTION_EPS | 1U << OPTION_STEP);
}

/* Whether the method would heed every flag that the user gave for M. */
static bool is_allowed(enum method method, const struct options *user)
{
    switch (method) {
    case METHOD_SPAI:
        return true;
    case METHOD_ISAI:
        return !asks_for_adaptive(user);
    case METHOD_FSAI:
        return user->scale != SCALE_MATCH;
    default:
        return !asks_for_static(user) && !asks_for_adaptive(user) &&
               !gives_any(user,
                          1U << OPTION_SIDE | 1U << OPTION_MAX_ENTRIES | 1U << OPTION_SCALE | 1U << OPTION_FILTER);
    }
}

bool rung_options(const struct rung *rung, const struct options *user, struct options *out)
{
    bool is_adaptive = asks_for_adaptive(user) || (rung->eps > 0 && !asks_for_static(user));

    *out = *user;
    OPTIONS_GIVE(out, OPTION_METHOD, method, rung->method);
#define SUGGEST(option, field, value)                                                                                  \
    if ((value) != 0 && !options_given(user, option))                                                                  \
    OPTIONS_GIVE(out, option, field, value)
    SUGGEST(OPTION_ADAPTIVE, adaptive, is_adaptive);
    SUGGEST(OPTION_EPS, eps, is_adaptive ? rung->eps : 0);
    SUGGEST(OPTION_MAX_ENTRIES, max_entries, is_adaptive ? rung->max_entries : 0);
    SUGGEST(OPTION_SCALE, scale, rung->scale);
    SUGGEST(OPTION_SIDE, side, rung->side);
#undef SUGGEST
    return is_allowed(rung->method, user);
}

/* A structurally singular system may still be consistent, and scales may leave the range of single precision. */
static clspai_status build_with_some_scale(const struct device_csr *a, const struct csr *host, struct options *options,
                                           const struct options *user, struct preconditioner **out)
{
    struct log *log = a->start->device->log;
    clspai_status status = preconditioner_build(a, host, options, NULL, out);
    char cause[sizeof log->message];

    if (status != CLSPAI_ERROR_UNSUITABLE || options_given(user, OPTION_SCALE))
        return status;
    while (status == CLSPAI_ERROR_UNSUITABLE && options->scale != SCALE_NONE) {
        memcpy(cause, log->message, sizeof cause);
        options->scale = options->scale == SCALE_MATCH ? SCALE_DIAG : SCALE_NONE;
        status = preconditioner_build(a, host, options, NULL, out);
    }
    /* Only success shows that the scaling was at fault. */
    if (status == CLSPAI_OK)
        log_notice(log, "going on with --scale %s, since %s", options_word(options, OPTION_SCALE), cause);
    return status;
}

clspai_status rung_build(const struct device_csr *a, const struct csr *host, const struct options *options,
                         const struct options *user, struct preconditioner **out)
{
    int64_t most = MOST_FILL * (int64_t)a->entries;
    struct options tried = *options;
    struct preconditioner *built = NULL;
    clspai_status status;

    /* The bound is on the total, since a few long rows may be just what the system needs. */
    TRY(build_with_some_scale(a, host, &tried, user, &built));
    if (built->m.entries > most && tried.adaptive && !options_given(user, OPTION_MAX_ENTRIES)) {
        preconditioner_destroy(built);
        built = NULL;
        OPTIONS_GIVE(&tried, OPTION_MAX_ENTRIES, max_entries, (int)MAX(1, most / a->rows));
        TRY(preconditioner_build(a, host, &tried, NULL, &built));
    }
    built->is_chosen = true;
    *out = built;
done:
    return status;
}

const struct rung auto_rungs[AUTO_RUNGS] = {{METHOD_FSAI, 1e-3, 16, SCALE_NONE, SIDE_LEFT},
                                            {METHOD_SPAI, 0.2, 64, SCALE_MATCH, SIDE_RIGHT}};

clspai_status auto_build(const struct device_csr *a, const struct csr *host, const struct options *user,
                         struct preconditioner **out)
{
    struct options options;
    clspai_status status = CLSPAI_ERROR_UNSUITABLE;

    for (int k = 0; k < AUTO_RUNGS && status == CLSPAI_ERROR_UNSUITABLE; k++)
        if (rung_options(&auto_rungs[k], user, &options))
            status = rung_build(a, host, &options, user, out);
    return status;
}
