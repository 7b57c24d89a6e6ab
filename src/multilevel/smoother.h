/* A level's smoother: an approximate inverse of its matrix, and a weight that keeps it stable. */
#pragma once

#include "multilevel/level.h"

/* Settles a hierarchy's smoother, and the flags for its pattern, where the user has left them open. */
void smoother_choose(struct options *options, bool is_definite, bool is_mild);

/* Builds the smoother for level->a, or fits the one that is there to its values. The options are the hierarchy's. */
clspai_status smoother_fit(struct level *level, const struct options *options, bool is_finest, bool is_definite);
