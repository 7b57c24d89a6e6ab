/* The -pc_clspai_ options of one PC: the library's table, and a few of the plug-in's own. */
#pragma once

#include "common.h"

struct setting {
    const char *name, *takes, *help; /* as in the library's table; a switch takes nothing */
    char *value;                     /* NULL unless given */
};

struct settings {
    clspai_report *table;
    struct setting *list;
    int count;
    char device[256];
    PetscInt overlap;
    PetscBool refresh;
    PetscBool needs_hermitian; /* the KSP of the last solve does */
};

PetscErrorCode settings_create(struct settings *settings);
PetscErrorCode settings_free(struct settings *settings);

/* Reads the options database, and says whether that changed anything. A wrong value is an error. */
PetscErrorCode settings_read(struct settings *settings, OptionItems PetscOptionsObject, PetscBool *changed);

/* The value given for an option of the library's table, or NULL. */
const char *settings_value(const struct settings *settings, const char *name);

/* Whether the method is this one. It is auto unless one was given. */
int settings_name(const struct settings *settings, const char *method);

/* The settings as the library's options. `pattern` receives the matrix of -pc_clspai_pattern, if there is one. The
 * caller destroys both, also after a failure. */
clspai_status settings_to_options(const struct settings *settings, clspai_context *context, clspai_options **options,
                                  clspai_matrix **pattern);
