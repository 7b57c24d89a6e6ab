/* Environment variables for the length of a statement. */
#pragma once

#include "support/test.h"

#include <stdlib.h>
#include <string.h>

/* The variable has that value while the statement runs. */
#define WITH_VARIABLE(name, value, statement)                                                                          \
    do {                                                                                                               \
        char *kept = getenv(name) ? strdup(getenv(name)) : NULL;                                                       \
                                                                                                                       \
        setenv(name, value, 1);                                                                                        \
        statement;                                                                                                     \
        assert_int_equal(kept ? setenv(name, kept, 1) : unsetenv(name), 0);                                            \
        free(kept);                                                                                                    \
    } while (0)
