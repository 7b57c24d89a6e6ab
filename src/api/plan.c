#include "api/plan.h"

#include "api/handles.h"
#include "base/report.h"
#include "solver/policy.h"

/* Row i of a static M is fitted to the rows of A in its pattern, whole, and these lie within `power` steps of i. So do
 * the rows whose diagonals the threshold reads. */
int plan_levels(const struct options *options)
{
    return method_is_diagonal(options->method) || options->adaptive || options->pattern ? 0 : options->power;
}

/* Each candidate of auto that the user allows. One that matches is followed by one that only equilibrates. */
static int list_choices(const struct options *user, struct options choices[2 * MOST_CANDIDATES])
{
    int count = 0;

    choices[0] = *user;
    if (user->method != METHOD_AUTO)
        return 1;
    for (int k = 0; k < candidate_count; k++) {
        if (!candidates[k].serves_builds || !candidate_options(&candidates[k], user, &choices[count]))
            continue;
        if (choices[count++].scale == SCALE_MATCH && !options_given(user, OPTION_SCALE)) {
            choices[count] = choices[count - 1];
            choices[count++].scale = SCALE_DIAG;
        }
    }
    return count;
}

clspai_status clspai_range_plan(clspai_context *context, clspai_options *options, int choice, clspai_report **out)
{
    struct options choices[2 * MOST_CANDIDATES], *chosen;
    clspai_report *report = NULL;
    char settings[SETTINGS_SIZE];
    int count;
    clspai_status status;

    REQUIRE(context, options != NULL && out != NULL);
    count = list_choices(&options->values, choices);
    REQUIRE(context, choice >= 0 && choice < count);
    chosen = &choices[choice];
    TRY(options_resolve(&context->log, chosen));
    options_format(chosen, settings);
    TRY(report_create(&context->log, &report));
    report_integer(report, count, "choices");
    report_text(report, settings, "settings");
    report_text(report, options_word(chosen, OPTION_METHOD), "method");
    report_text(report, options_word(chosen, OPTION_SIDE), "side");
    report_text(report, method_is_diagonal(chosen->method) ? "none" : options_word(chosen, OPTION_SCALE), "scale");
    report_boolean(report, chosen->adaptive, "adaptive");
    /* fsai can judge A's symmetry only with the neighbours' rows at hand. */
    report_integer(report, MAX(plan_levels(chosen), chosen->method == METHOD_FSAI), "levels");
    if (options->values.method == METHOD_AUTO && chosen->adaptive &&
        !options_given(&options->values, OPTION_MAX_ENTRIES))
        report_integer(report, MOST_FILL, "most_fill");
    TRY(report_publish(&context->log, &report, out));
    options->values = *chosen;
done:
    clspai_report_destroy(report);
    return status;
}
