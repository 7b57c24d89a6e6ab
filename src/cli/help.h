/* --help, made from the tables of commands and flags. */
#pragma once

#include "command.h"

void help_print_overview(FILE *out);
void help_print_command(FILE *out, const struct command *command, const struct flags *flags);
