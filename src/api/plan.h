/* What all ranges of one M agree on before any is built. */
#pragma once

#include "options/options.h"

/* A range needs the rows of A within this many steps of it. The options are resolved. */
int plan_levels(const struct options *options);
