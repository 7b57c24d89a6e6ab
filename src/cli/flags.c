#include "flags.h"

#include "memory.h"

#include <stdio.h>
#include <string.h>

static const struct flag own[] = {
    {.name = "output", .letter = 'o', .value = "FILE", .help = "write the result here; - is standard output"},
    {.name = "check", .value = "[=ROWS]", .help = "compare every row of M with the reference, or a sample of ROWS"},
    {.name = "residual", .value = "", .help = "report the Frobenius norm of M A - I, A M - I or G A G^H - I"},
    {.name = "rhs", .value = "FILE", .help = "the right-hand side b, of one column or several (default: all ones)"},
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

static const char *option_field(const clspai_report *table, int option, const char *field)
{
    char name[64];

    snprintf(name, sizeof name, "options.%d.%s", option, field);
    return clspai_report_text(table, name);
}

void flags_create(clspai_context *context, struct flags *flags)
{
    GArray *all = g_array_new(false, false, sizeof(struct flag));

    require_memory(clspai_options_list(context, &flags->table) == CLSPAI_OK);
    g_array_append_vals(all, own, G_N_ELEMENTS(own));
    for (int k = 0; option_field(flags->table, k, "name"); k++) {
        struct flag flag = {.name = option_field(flags->table, k, "name"),
                            .value = option_field(flags->table, k, "value"),
                            .group = option_field(flags->table, k, "group"),
                            .help = option_field(flags->table, k, "help"),
                            .is_option = true};

        g_array_append_val(all, flag);
    }
    flags->count = (int)all->len;
    flags->all = (struct flag *)g_array_free(all, false);
}

void flags_free(struct flags *flags)
{
    g_free(flags->all);
    clspai_report_destroy(flags->table);
}

struct flag *flags_find(const struct flags *flags, const char *name)
{
    for (int k = 0; k < flags->count; k++)
        if (strcmp(flags->all[k].name, name) == 0)
            return &flags->all[k];
    return NULL;
}

const char *flags_given(const struct flags *flags, const char *name)
{
    const struct flag *flag = flags_find(flags, name);

    return flag ? flag->given : NULL;
}

bool flag_is_among(const struct flag *flag, const char *words)
{
    char **list = g_strsplit(words ? words : "", " ", 0);
    bool is_among = false;

    for (char **word = list; *word; word++)
        is_among |= g_strcmp0(*word, flag->name) == 0 || g_strcmp0(*word, flag->group) == 0;
    g_strfreev(list);
    return is_among;
}
