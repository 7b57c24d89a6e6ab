/* The files of kernels/, embedded at build time. */
#pragma once

struct source {
    const char *name, *text;
};

/* Ends with a NULL name. */
extern const struct source kernel_sources[];
