/* Which known word a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* Set `typed` and `length`, and leave the rest zero. */
struct guess {
    const char *typed;
    size_t length;
    const char *best; /* NULL while no word is near enough */
    size_t distance;
};

void guess_consider(struct guess *guess, const char *word);
