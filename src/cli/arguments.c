#include "arguments.h"

#include "spelling.h"

#include <ctype.h>
#include <getopt.h>
#include <string.h>

static clspai_status refuse_unknown_flag(struct run *run, const char *word, size_t length)
{
    size_t dashes = strspn(word, "-");
    struct guess guess = {.typed = word + dashes, .length = length - dashes};

    for (int k = 0; k < run->flags.count; k++)
        guess_consider(&guess, run->flags.all[k].name);
    if (guess.best)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "unknown flag '%.*s'; did you mean --%s?", (int)length, word,
                        guess.best);
    return complain(run, CLSPAI_ERROR_ARGUMENT, "unknown flag '%.*s'", (int)length, word);
}

/* getopt_long also takes abbreviations, which a new flag could make ambiguous, and reads -output as -o utput. */
static bool is_spelled_out(const struct flag *flag, const char *word, size_t length)
{
    return length == (word[1] == '-' ? strlen("--") + strlen(flag->name) : strlen("-o"));
}

/* `word` named the flag, and getopt_long has left what follows it in optarg. */
static clspai_status take_value(struct run *run, const struct flag *flag, char *word, char **value)
{
    char *equals = strchr(word, '=');
    int length = (int)strcspn(word, "=");

    *value = equals ? equals + 1 : optarg && !g_str_has_prefix(optarg, "--") ? optarg : "";
    if (equals && !*flag->value && !flag->is_option)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--%s takes no value", flag->name);
    if (equals && !**value && *flag->value == '[')
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s needs a value, or no =", word);
    if (!**value && (equals || flag_needs_value(flag)))
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%.*s needs a value: %s", length, word,
                        *flag->value ? flag->value : "true or false");
    return CLSPAI_OK;
}

clspai_status arguments_split(struct run *run, char **words, argument_handler take, void *data)
{
    enum { OPERAND = 1, FIRST_FLAG = 256 };
    struct flag *flags = run->flags.all;
    struct option *options = g_new0(struct option, run->flags.count + 1);
    int count = (int)g_strv_length(words), code;
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < run->flags.count; k++)
        options[k] = (struct option){flags[k].name, flag_needs_value(&flags[k]) ? required_argument : optional_argument,
                                     NULL, flags[k].letter ? flags[k].letter : FIRST_FLAG + k};
    optind = 0;
    for (int at = 1; (code = getopt_long(count, words, "-:" FLAG_LETTERS, options, NULL)) != -1; at = optind) {
        size_t length = strcspn(words[at], "=");
        struct flag *flag = NULL;
        char *value = optarg;

        for (int k = 0; k < run->flags.count; k++)
            if (options[k].val == (code == ':' ? optopt : code) && is_spelled_out(&flags[k], words[at], length))
                flag = &flags[k];
        if (code != OPERAND)
            TRY(flag ? take_value(run, flag, words[at], &value) : refuse_unknown_flag(run, words[at], length));
        TRY(take(run, flag, value, data));
    }
    for (int at = optind; at < count; at++)
        TRY(take(run, NULL, words[at], data));
done:
    g_free(options);
    return status;
}

static clspai_status take_command(struct run *run, const char *word)
{
    struct guess guess = {.typed = word, .length = strlen(word)};

    for (const struct command *const *command = commands; *command; command++) {
        if (strcmp(word, (*command)->name) == 0) {
            run->command = *command;
            return CLSPAI_OK;
        }
        guess_consider(&guess, (*command)->name);
    }
    if (guess.best)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "unknown command '%s'; did you mean %s?", word, guess.best);
    return complain(run, CLSPAI_ERROR_ARGUMENT, "unknown command '%s'", word);
}

static clspai_status take_argument(struct run *run, struct flag *flag, char *value, void *data)
{
    (void)data;
    if (flag)
        flag->given = value;
    else if (run->command)
        run->operands[run->operand_count++] = value;
    else if (strcmp(value, "help") == 0)
        flags_find(&run->flags, "help")->given = "";
    else
        return take_command(run, value);
    return CLSPAI_OK;
}

clspai_status arguments_parse(struct run *run, char **words)
{
    run->operands = words;
    return arguments_split(run, words, take_argument, NULL);
}

static clspai_status refuse_operand(struct run *run, const char *word)
{
    const struct command *command = run->command;

    if (flags_given(&run->flags, "check") && isdigit((unsigned char)*word) && !word[strspn(word, "0123456789")])
        return complain(run, CLSPAI_ERROR_ARGUMENT, "unexpected '%s'; did you mean --check=%s?", word, word);
    return complain(run, CLSPAI_ERROR_ARGUMENT, "unexpected '%s': %s takes %s", word, command->name,
                    *command->operands ? command->operands : "only flags");
}

static clspai_status refuse_misfits(struct run *run)
{
    const struct command *command = run->command;

    for (int k = 0; k < run->flags.count; k++) {
        const struct flag *flag = &run->flags.all[k];

        if (flag->given && !flag_is_among(flag, "general") && !flag_is_among(flag, command->takes) &&
            !flag_is_among(flag, command->ignores))
            return complain(run, CLSPAI_ERROR_ARGUMENT, "%s does not take --%s", command->name, flag->name);
    }
    if (run->operand_count < command->least_operands)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s needs %s", command->name, command->operands);
    if (run->operand_count > command->most_operands)
        return refuse_operand(run, run->operands[command->most_operands]);
    return CLSPAI_OK;
}

clspai_status arguments_set_options(struct run *run, clspai_options *options)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < run->flags.count; k++) {
        const struct flag *flag = &run->flags.all[k];

        if (flag->is_option && flag->given)
            TRY(clspai_options_set(run->context, options, flag->name, *flag->given ? flag->given : NULL));
    }
done:
    return status;
}

clspai_status arguments_apply(struct run *run)
{
    clspai_status status;

    TRY(refuse_misfits(run));
    TRY(clspai_options_create(run->context, &run->options));
    TRY(arguments_set_options(run, run->options));
done:
    return status;
}
