#include "configurations.h"

#include "../arguments.h"
#include "../report/unicode.h"

#include <stdlib.h>
#include <string.h>

bool configuration_is_adaptive(const char *name)
{
    return strcmp(name, "adaptive") == 0 || strncmp(name, "adaptive ", strlen("adaptive ")) == 0;
}

void configuration_flags(const char *name, bool is_definite, char flags[FLAGS_SIZE])
{
    if (configuration_is_adaptive(name))
        snprintf(flags, FLAGS_SIZE, "--method %s --%s", is_definite ? "fsai" : "spai", name);
    else
        snprintf(flags, FLAGS_SIZE, "%s%s", *name == '-' ? "" : "--method ", name);
}

static clspai_status set_flags(struct run *run, const char *flags, clspai_options *options)
{
    char words[FLAGS_SIZE], *rest = NULL;
    clspai_status status = CLSPAI_OK;

    snprintf(words, sizeof words, "%s", flags);
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const struct flag *flag = *word == '-' ? flags_find(&run->flags, word, strcspn(word, "=")) : NULL;
        const char *value = strchr(word, '=');

        if (!flag || !flag->is_option)
            TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "'%s' in --configs is no flag for M or for the solver", word));
        value = value ? value + 1 : *flag->value ? strtok_r(NULL, " ", &rest) : NULL;
        /* That is how the settings of an M speak of a pattern that was given before. */
        if (strcmp(flag->name, "pattern") != 0 || !value || strcmp(value, "own") != 0)
            TRY(clspai_options_set(run->context, options, flag->name, value));
    }
done:
    return status;
}

clspai_status configuration_options(struct run *run, const char *flags, clspai_options **options)
{
    clspai_status status;

    TRY(clspai_options_create(run->context, options));
    TRY(clspai_options_set(run->context, *options, "method", "auto"));
    TRY(arguments_set_options(run, *options));
    TRY(set_flags(run, flags, *options));
done:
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
    char *copy = strdup(list), *rest = NULL;
    clspai_status status;

    TRY(copy ? CLSPAI_OK : out_of_memory(run));
    for (char *name = strtok_r(copy, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
        if (*squeeze(name))
            TRY(add(run, configurations, name));
    if (configurations->count == 0)
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "--configs names no configuration"));
done:
    free(copy);
    return status;
}

static clspai_status add_defaults(struct run *run, struct configurations *configurations)
{
    static const struct configuration defaults[] = {{"jacobi", false}, {"spai", false},     {"isai", false},
                                                    {"fsai", true},    {"adaptive", false}, {"auto", false}};
    clspai_status status = CLSPAI_OK;

    for (size_t k = 0; k < sizeof defaults / sizeof *defaults; k++)
        if ((status = validate(run, defaults[k].name)) == CLSPAI_OK)
            configurations->all[configurations->count++] = defaults[k];
    return configurations->count > 0 ? CLSPAI_OK : status;
}

static clspai_status describe_common(struct run *run, struct configurations *configurations)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    for (int k = 0; out && k < run->flags.count; k++) {
        const struct flag *flag = &run->flags.all[k];

        if (flag->is_option && flag->given && strcmp(flag->name, "method") != 0)
            fprintf(out, "--%s%s%s ", flag->name, *flag->given ? "=" : "", flag->given);
    }
    if (out && fclose(out) == 0)
        configurations->common = unicode_printable(squeeze(text));
    free(text);
    return configurations->common ? CLSPAI_OK : out_of_memory(run);
}

clspai_status configurations_create(struct run *run, struct configurations *configurations)
{
    const char *list = flags_given(&run->flags, "configs"), *method = flags_given(&run->flags, "method");
    clspai_status status;

    if (list && method)
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "--configs and --method both choose the methods; give one of them"));
    TRY(describe_common(run, configurations));
    TRY(list || method ? add_list(run, configurations, list ? list : method) : add_defaults(run, configurations));
done:
    return status;
}

void configurations_free(struct configurations *configurations)
{
    free(configurations->common);
    configurations->common = NULL;
}
