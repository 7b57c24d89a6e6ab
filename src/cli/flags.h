/* Every flag that the program knows: its own, then the library's options. */
#pragma once

#include "clspai.h"

#include <stdbool.h>

struct flag {
    const char *name;
    const char *value; /* what it takes: "" for a switch; in brackets if it may be left out */
    const char *group, *help;
    char letter;
    bool is_option;    /* of the library */
    const char *given; /* NULL if it is not on the line, "" if it came with no value; the last one counts */
};

/* The flags that have a letter, as getopt lists them. */
#define FLAG_LETTERS "o:h::"

static inline bool flag_needs_value(const struct flag *flag)
{
    return *flag->value && *flag->value != '[';
}

struct flags {
    struct flag *all;
    int count;
    clspai_report *table; /* holds the text of the library's options */
};

void flags_create(clspai_context *context, struct flags *flags);
void flags_free(struct flags *flags);

/* NULL if there is no such flag. */
struct flag *flags_find(const struct flags *flags, const char *name);
const char *flags_given(const struct flags *flags, const char *name);

/* Whether the flag's name or group is among these words. NULL holds none. */
bool flag_is_among(const struct flag *flag, const char *words);
