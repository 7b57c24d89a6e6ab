/* From the words of the command line to a run. */
#pragma once

#include "command.h"

/* Receives a flag with its value, which is "" if it has none; or NULL and an operand. */
typedef clspai_status (*argument_handler)(struct run *run, struct flag *flag, char *value, void *data);

/* Hands over the arguments in their order. `words` is like main's argv: its first is not used. */
clspai_status arguments_split(struct run *run, char **words, argument_handler take, void *data);

/* Sorts main's argv into flags, a command (NULL if there is none) and operands, which are moved up in `words`. */
clspai_status arguments_parse(struct run *run, char **words);

/* Refuses flags and operands that do not suit the command, and sets the library's options. */
clspai_status arguments_apply(struct run *run);

/* Sets the flags of the line that are the library's options. */
clspai_status arguments_set_options(struct run *run, clspai_options *options);
