#include "help.h"

#include <string.h>

enum { HELP_COLUMN = 26 };

static const char matrix_sources[] =
    "\nMATRIX is a Matrix Market file, plain or compressed; - for standard input; or a model problem\n"
    "gen:KIND:N[:SKEW] on an N x N x N grid, where KIND is grid7, grid27, ragged or block81.\n";

/* Ends a line of which `used` columns are taken, going on to the next if those reach into the help. */
static void print_explanation(FILE *out, int used, const char *help)
{
    if (used + 2 > HELP_COLUMN) {
        fputc('\n', out);
        used = 0;
    }
    fprintf(out, "%*s%s\n", HELP_COLUMN - used, "", help);
}

void help_print_overview(FILE *out)
{
    fputs("clspai builds sparse approximate inverse preconditioners on an OpenCL device.\n\n"
          "Usage: clspai COMMAND [flags]\n\nCommands:\n",
          out);
    for (const struct command *const *command = commands; *command; command++)
        print_explanation(out, fprintf(out, "  %s %s", (*command)->name, (*command)->operands), (*command)->summary);
    fputs(matrix_sources, out);
    fputs("\nExit codes: 0 done; 1 the check failed, or no convergence; 2 wrong usage; 3 bad input or a file\n"
          "that cannot be written; 4 device or memory.\n\n"
          "'clspai COMMAND --help' lists the flags. Try: clspai build gen:grid7:20:0.3 --check\n",
          out);
}

static void print_flag(FILE *out, const struct flag *flag)
{
    int used = flag->letter ? fprintf(out, "  -%c, ", flag->letter) : fprintf(out, "  ");

    used += fprintf(out, "--%s%s%s", flag->name, flag_needs_value(flag) ? " " : "", flag->value);
    print_explanation(out, used, flag->help);
}

/* `group` is one of the library's groups of options, or NULL for the program's own flags. */
static void print_section(FILE *out, const struct command *command, const struct flags *flags, const char *heading,
                          const char *group)
{
    for (int k = 0; k < flags->count; k++) {
        const struct flag *flag = &flags->all[k];
        bool taken = flag_is_among(flag, command->takes) || flag_is_among(flag, "general");

        if (!taken || (group ? !flag_is_among(flag, group) : flag->is_option))
            continue;
        if (heading)
            fprintf(out, "\n%s:\n", heading);
        heading = NULL;
        print_flag(out, flag);
    }
}

void help_print_command(FILE *out, const struct command *command, const struct flags *flags)
{
    fprintf(out, "Usage: clspai %s %s%s[flags]\n\n%s", command->name, command->operands, *command->operands ? " " : "",
            command->details);
    if (strstr(command->operands, "MATRIX"))
        fputs(matrix_sources, out);
    print_section(out, command, flags, "Flags", NULL);
    print_section(out, command, flags, "Matrix", "matrix");
    print_section(out, command, flags, "Preconditioner", "preconditioner");
    print_section(out, command, flags, "Solver", "solver");
    print_section(out, command, flags, "Running", "run");
}
