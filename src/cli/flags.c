#include "flags.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct flag own[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "write the result here; - is standard output"},
    {.name = "check", .value = "[=ROWS]", .help = "compare every row of M with the reference, or a sample of ROWS"},
    {.name = "residual", .value = "", .help = "report the Frobenius norm of M A - I, A M - I or G A G^H - I"},
    {.name = "rhs", .value = "FILE", .help = "the right-hand side b (default: all ones)"},
    {.name = "x0", .value = "FILE", .help = "the initial guess (default: zero)"},
    {.name = "precond", .value = "FILE", .help = "use this saved M instead of building one"},
    {.name = "history", .value = "FILE", .help = "write the residual of every iteration here, as CSV"},
    {.name = "plot", .value = "FILE", .help = "draw the matrices, or a solve's residuals, in a .svg or .png file"},
    {.name = "configs", .value = "LIST", .help = "what to compare, between commas: 'jacobi, spai --power 2, auto'"},
    {.name = "csv", .value = "FILE", .help = "write each row here as it finishes"},
    {.name = "resume", .value = "", .help = "keep the rows that the file of --csv has, and run the others"},
    {.name = "html", .value = "FILE", .help = "write one page with the table, a performance profile and pictures"},
    {.name = "timeout", .value = "SECONDS", .help = "give up reading a matrix, or a solve, after this long"},
    {.name = "selftest", .value = "", .help = "prove that every device, or the one of --device, computes right"},
    {.name = "device", .value = "DEVICE", .help = "an index from 'clspai devices', gpu, cpu, or part of a name"},
    {.name = "json", .value = "", .group = "general", .help = "print one JSON object instead of text"},
    {.name = "help", .letter = 'h', .value = "", .group = "general", .help = "show this help"},
    {.name = "version", .value = "", .group = "general", .help = "show the version"},
};

enum { OWN_COUNT = sizeof own / sizeof *own };

static const char *option_field(const clspai_report *table, int option, const char *field)
{
    char name[64];

    snprintf(name, sizeof name, "options.%d.%s", option, field);
    return clspai_report_text(table, name);
}

clspai_status flags_create(clspai_context *context, struct flags *flags)
{
    int options = 0;

    if (clspai_options_list(context, &flags->table) != CLSPAI_OK)
        return CLSPAI_ERROR_MEMORY;
    while (option_field(flags->table, options, "name"))
        options++;
    flags->all = calloc((size_t)options + OWN_COUNT, sizeof *flags->all);
    if (!flags->all)
        return CLSPAI_ERROR_MEMORY;
    memcpy(flags->all, own, sizeof own);
    flags->count = OWN_COUNT;
    for (int k = 0; k < options; k++)
        flags->all[flags->count++] = (struct flag){.name = option_field(flags->table, k, "name"),
                                                   .value = option_field(flags->table, k, "value"),
                                                   .group = option_field(flags->table, k, "group"),
                                                   .help = option_field(flags->table, k, "help"),
                                                   .is_option = true};
    return CLSPAI_OK;
}

void flags_free(struct flags *flags)
{
    free(flags->all);
    clspai_report_destroy(flags->table);
    *flags = (struct flags){0};
}

static bool is_named(const struct flag *flag, const char *name, size_t length)
{
    return strlen(flag->name) == length && strncmp(flag->name, name, length) == 0;
}

struct flag *flags_find(const struct flags *flags, const char *word, size_t length)
{
    for (int k = 0; k < flags->count && length >= 2; k++)
        if (word[1] == '-' ? is_named(&flags->all[k], word + 2, length - 2)
                           : length == 2 && word[1] == flags->all[k].letter)
            return &flags->all[k];
    return NULL;
}

const char *flags_given(const struct flags *flags, const char *name)
{
    for (int k = 0; k < flags->count; k++)
        if (strcmp(flags->all[k].name, name) == 0)
            return flags->all[k].given;
    return NULL;
}

static bool holds_word(const char *words, const char *word)
{
    while (words && word && *words) {
        size_t length = strcspn(words, " ");

        if (strlen(word) == length && strncmp(word, words, length) == 0)
            return true;
        words += length + (words[length] == ' ');
    }
    return false;
}

bool flag_is_among(const struct flag *flag, const char *words)
{
    return holds_word(words, flag->name) || holds_word(words, flag->group);
}
