/* The files of kernels/, embedded at build time. */
#pragma once

#include "base/status.h"

struct source {
    const char *name, *text;
};

/* Ends with a NULL name. */
extern const struct source kernel_sources[];

/* The text of a file with each #include replaced, once, by the file it names from kernels/. An #include is replaced
 * wherever it stands, so it must not depend on an #if. The caller frees *out. */
clspai_status source_expand(struct log *log, const char *name, char **out);
