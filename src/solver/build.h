/* Building the preconditioner that the options name. As inverse_build, for every method. */
#pragma once

#include "inverse/preconditioner.h"

/* With the method auto: the first candidate that serves builds and suits A. */
clspai_status preconditioner_build(const struct subject *subject, const struct options *options,
                                   struct preconditioner **out);

/* Builds M from a candidate's options, and gives way where the user has not decided: to a plainer scaling where A
 * allows no other, with a notice, and to shorter rows where the fill would pass MOST_FILL. M's options tell which. */
clspai_status candidate_build(const struct subject *subject, const struct options *options, const struct options *user,
                              struct preconditioner **out);
