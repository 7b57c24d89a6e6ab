/* The ways of solving that a benchmark compares. */
#pragma once

#include "../command.h"

enum { MOST_CONFIGURATIONS = 64, NAME_LIMIT = 256, FLAGS_SIZE = 1024 };

struct configuration {
    char name[NAME_LIMIT];                      /* as the user gave it: "spai --power 2" */
    bool (*suits)(const struct result *matrix); /* by its rows and its kind; NULL for every matrix */
};

struct configurations {
    struct configuration all[MOST_CONFIGURATIONS];
    int count;
    char *common; /* the options on the line, which hold for all of them, as printable text; for g_free */
};

/* Those of --configs, else the one of --method, else the defaults that the flags on the line allow. */
clspai_status configurations_create(struct run *run, struct configurations *configurations);

/* Whether its first word is "adaptive", which is fsai for a definite matrix and spai for others. */
bool configuration_is_adaptive(const char *name);

/* The name with its first word spelled out. */
void configuration_flags(const char *name, bool is_definite, char flags[FLAGS_SIZE]);

/* The options on the line, and over them those of `flags`. The caller destroys *options, even on failure. */
clspai_status configuration_options(struct run *run, const char *flags, clspai_options **options);
