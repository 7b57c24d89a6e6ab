#include "arguments.h"

#include "spelling.h"

#include <ctype.h>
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

/* Takes the flag at words[*position], and the next word too if that is its value. */
static clspai_status take_flag(struct run *run, int count, char **words, int *position)
{
    const char *word = words[*position], *value = strchr(word, '=');
    size_t length = strcspn(word, "=");
    struct flag *flag = flags_find(&run->flags, word, length);
    bool needs_value;

    if (!flag)
        return refuse_unknown_flag(run, word, length);
    if (value && !*flag->value && !flag->is_option)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--%s takes no value", flag->name);
    needs_value = value || (*flag->value && *flag->value != '[');
    if (value)
        flag->given = value + 1;
    else if (needs_value && *position + 1 < count && strncmp(words[*position + 1], "--", 2) != 0)
        flag->given = words[++*position];
    else
        flag->given = "";
    if (value && !*flag->given && *flag->value == '[')
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s needs a value, or no =", word);
    if (needs_value && !*flag->given)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%.*s needs a value: %s", (int)length, word,
                        *flag->value ? flag->value : "true or false");
    return CLSPAI_OK;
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

clspai_status arguments_parse(struct run *run, int count, char **words)
{
    bool flags_ended = false;
    clspai_status status = CLSPAI_OK;

    run->operands = words;
    for (int k = 0; k < count; k++) {
        if (!flags_ended && strcmp(words[k], "--") == 0)
            flags_ended = true;
        else if (!flags_ended && words[k][0] == '-' && words[k][1])
            TRY(take_flag(run, count, words, &k));
        else if (run->command)
            run->operands[run->operand_count++] = words[k];
        else if (strcmp(words[k], "help") == 0)
            flags_find(&run->flags, "-h", 2)->given = "";
        else
            TRY(take_command(run, words[k]));
    }
done:
    return status;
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
