/* A file that takes its name only when it is complete. */
#pragma once

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

struct draft {
    int descriptor;
    bool is_direct;                /* a device, pipe or open descriptor, which can only be written in place */
    char target[PATH_MAX];         /* with symbolic links followed */
    char temporary[PATH_MAX + 64]; /* empty while the file has no name */
    sigset_t previous_signals;     /* the thread's mask from before it had one */
};

/* "-" is standard output. Each call returns false with the cause in errno. Close the draft on failure too. */
bool draft_open(struct draft *draft, const char *path);
bool draft_write(struct draft *draft, const void *bytes, size_t size);
bool draft_commit(struct draft *draft);

/* Without a commit, nothing is left and an existing file is as it was. */
void draft_close(struct draft *draft);
