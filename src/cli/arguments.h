/* From the words of the command line to a run. */
#pragma once

#include "command.h"

/* Sorts the words into flags, a command (NULL if there is none) and operands, which are moved up in `words`. */
clspai_status arguments_parse(struct run *run, int count, char **words);

/* Refuses flags and operands that do not suit the command, and sets the library's options. */
clspai_status arguments_apply(struct run *run);

/* Sets the flags of the line that are the library's options. */
clspai_status arguments_set_options(struct run *run, clspai_options *options);
