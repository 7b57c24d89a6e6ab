/* --method multilevel: an algebraic hierarchy whose smoothers are approximate inverses. */
#pragma once

#include "multilevel/level.h"

enum {
    MOST_LEVELS = 32,
    EXPECTED_MEMORY = 6 /* times that of A, for the set-up and the solve */
};

struct hierarchy {
    struct preconditioner base;
    int depth;
    struct level levels[MOST_LEVELS]; /* from the finest */
    bool ends_in_inverse;             /* else the coarsening stalled, and the last level has only its smoother */
    bool chose_smoother;              /* the user did not */
};

/* Builds it, and waits for the device. It may share the pattern of A. The options need not be resolved. */
clspai_status hierarchy_build(const struct subject *subject, const struct options *options,
                              struct preconditioner **out);

/* Makes a preconditioner of one on the heap whose other fields the caller has filled. It cannot be refreshed. */
void hierarchy_adopt(struct hierarchy *hierarchy);

/* NULL for another kind of preconditioner. */
struct hierarchy *hierarchy_of(struct preconditioner *preconditioner);
