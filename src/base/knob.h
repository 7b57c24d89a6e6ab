#pragma once
#include <stdlib.h>
static inline double knob(const char *name, double otherwise)
{
    return getenv(name) ? strtod(getenv(name), NULL) : otherwise;
}
