#include "configurations.h"

#include "../arguments.h"
#include "../report/text.h"

#include <string.h>

bool configuration_is_adaptive(const char *name)
{
    return strcmp(name, "adaptive") == 0 || g_str_has_prefix(name, "adaptive ");
}

void configuration_flags(const char *name, bool is_definite, char flags[FLAGS_SIZE])
{
    if (configuration_is_adaptive(name))
        snprintf(flags, FLAGS_SIZE, "--method %s --%s", is_definite ? "fsai" : "spai", name);
    else
        snprintf(flags, FLAGS_SIZE, "%s%s", *name == '-' ? "" : "--method ", name);
}

static clspai_status set_option(struct run *run, struct flag *flag, char *value, void *options)
{
    if (!flag || !flag->is_option)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "'%s%s' in --configs is no flag for M or for the solver",
                        flag ? "--" : "", flag ? flag->name : value);
    /* That is how the settings of an M speak of a pattern that was given before. */
    if (strcmp(flag->name, "pattern") == 0 && strcmp(value, "own") == 0)
        return CLSPAI_OK;
    return clspai_options_set(run->context, options, flag->name, *value ? value : NULL);
}

clspai_status configuration_options(struct run *run, const char *flags, clspai_options **options)
{
    char *line = g_strconcat("bench ", flags, NULL), **words = g_strsplit(line, " ", 0);
    clspai_status status;

    TRY(clspai_options_create(run->context, options));
    TRY(clspai_options_set(run->context, *options, "method", "auto"));
    TRY(arguments_set_options(run, *options));
    TRY(arguments_split(run, words, set_option, *options));
done:
    g_strfreev(words);
    g_free(line);
    return status;
}

static clspai_status validate(struct run *run, const char *name)
{
    char flags[FLAGS_SIZE];
    clspai_options *options = NULL;
    clspai_status status;

    configuration_flags(name, false, flags);
    TRY(configuration_options(run, flags, &options));
    TRY(clspai_preconditioner_validate(run->context, NULL, options));
done:
    clspai_options_destroy(options);
    return status;
}

static clspai_status add(struct run *run, struct configurations *configurations, const char *name)
{
    clspai_status status = validate(run, name);

    if (status != CLSPAI_OK && !run->complained)
        return complain(run, status, "configuration '%s': %s", name, clspai_context_message(run->context));
    if (configurations->count == MOST_CONFIGURATIONS || strlen(name) >= NAME_LIMIT)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--configs takes up to %d configurations of up to %d characters",
                        MOST_CONFIGURATIONS, NAME_LIMIT - 1);
    snprintf(configurations->all[configurations->count++].name, NAME_LIMIT, "%s", name);
    return status;
}

/* Leaves one space between words, and none around them. */
static char *squeeze(char *text)
{
    char *to = text, *rest = NULL;

    for (char *word = strtok_r(text, " \t\r\n", &rest); word; word = strtok_r(NULL, " \t\r\n", &rest)) {
        if (to > text)
            *to++ = ' ';
        while (*word)
            *to++ = *word++;
    }
    *to = '\0';
    return text;
}

static clspai_status add_list(struct run *run, struct configurations *configurations, const char *list)
{
    char **names = g_strsplit(list, ",", 0);
    clspai_status status = CLSPAI_OK;

    for (char **name = names; *name; name++)
        if (*squeeze(*name))
            TRY(add(run, configurations, *name));
    if (configurations->count == 0)
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "--configs names no configuration"));
done:
    g_strfreev(names);
    return status;
}

static bool suits_fsai(const struct result *matrix)
{
    return result_says(matrix, "kind", "definite");
}

/* The hierarchy of a smaller matrix is little more than its dense inverse. */
static bool suits_hierarchy(const struct result *matrix)
{
    return result_number(matrix, "rows") > 500;
}

static bool suits_multilevel(const struct result *matrix)
{
    return suits_hierarchy(matrix) && !result_says(matrix, "kind", "indefinite");
}

static bool suits_schur(const struct result *matrix)
{
    return suits_hierarchy(matrix) && result_says(matrix, "kind", "indefinite");
}

static clspai_status add_defaults(struct run *run, struct configurations *configurations)
{
    static const struct configuration defaults[] = {{"jacobi", NULL},       {"spai", NULL},
                                                    {"isai", NULL},         {"fsai", suits_fsai},
                                                    {"adaptive", NULL},     {"multilevel", suits_multilevel},
                                                    {"schur", suits_schur}, {"auto", NULL}};
    clspai_status status = CLSPAI_OK;

    for (size_t k = 0; k < sizeof defaults / sizeof *defaults; k++)
        if ((status = validate(run, defaults[k].name)) == CLSPAI_OK)
            configurations->all[configurations->count++] = defaults[k];
    return configurations->count > 0 ? CLSPAI_OK : status;
}

static char *describe_common(const struct flags *flags)
{
    GString *text = g_string_new("");
    char *printable;

    for (const struct flag *flag = flags->all; flag < flags->all + flags->count; flag++)
        if (flag->is_option && flag->given && strcmp(flag->name, "method") != 0)
            g_string_append_printf(text, "--%s%s%s ", flag->name, *flag->given ? "=" : "", flag->given);
    printable = text_printable(squeeze(text->str));
    g_string_free(text, true);
    return printable;
}

clspai_status configurations_create(struct run *run, struct configurations *configurations)
{
    const char *list = flags_given(&run->flags, "configs"), *method = flags_given(&run->flags, "method");

    if (list && method)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--configs and --method both choose the methods; give one of them");
    configurations->common = describe_common(&run->flags);
    return list || method ? add_list(run, configurations, list ? list : method) : add_defaults(run, configurations);
}
