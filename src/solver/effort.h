/* What the steps of auto cost, roughly in nanoseconds of one CPU core. No clock is read, so a run repeats. */
#pragma once

#include "options/options.h"
#include "solver/system.h"

/* All that auto may spend on this system. The options here and below are resolved. */
double effort_allowed(const struct system *system, const struct options *options);

/* Of building an M with that many entries. */
double effort_to_build(const struct system *system, const struct options *options, double entries);

/* Of one iteration of options->solver with such an M. */
double effort_to_iterate(const struct system *system, const struct options *options, double entries);

/* The longest restart of GMRES whose orthogonalisation takes at most `effort`, and whose basis fits the device with
 * ease; but no shorter than that of the options. */
int effort_longest_restart(const struct system *system, const struct options *options, double effort);
