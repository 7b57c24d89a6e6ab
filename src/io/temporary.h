/* A temporary file, which replaces its target only when it is complete. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

struct temporary {
    int descriptor;
    bool is_direct;            /* a device, pipe or open descriptor, which can only be written in place */
    char target[PATH_MAX];     /* with symbolic links followed */
    char name[PATH_MAX + 64];  /* empty while the file has no name */
    sigset_t previous_signals; /* the thread's mask from before it had one */
};

/* "-" is standard output. Each call returns false with the cause in errno. Close the file on failure too. */
bool temporary_open(struct temporary *file, const char *path);
bool temporary_write(struct temporary *file, const void *bytes, size_t size);
bool temporary_commit(struct temporary *file);

/* Without a commit, nothing is left and an existing file is as it was. */
void temporary_close(struct temporary *file);
