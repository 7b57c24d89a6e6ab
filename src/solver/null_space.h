/* The null space of a singular A, as the options name it or as A shows it. */
#pragma once

#include "options/options.h"
#include "solver/system.h"

/* A zeroed struct is the null space of a regular A, and owns nothing. */
struct null_space {
    int count;
    struct buffer **basis; /* orthonormal */
    bool is_named;         /* by the user, who thereby allows b to lose its part along it */
    bool is_left_too;      /* A is Hermitian, so its range is orthogonal to these vectors. The caller sets it */
    struct sums sums;
};

/* Refuses vectors that do not fit A, or that A does not annihilate. Free it after a failure too. */
clspai_status null_space_create(const struct system *system, const struct options *options, struct null_space *null);
void null_space_free(struct null_space *null);

/* Replaces *v by a vector with no part along the null space. */
clspai_status null_space_project(const struct system *system, struct null_space *null, struct buffer **v);

/* The same for a right-hand side, if that takes it into the range of A. */
clspai_status null_space_reconcile(const struct system *system, struct null_space *null, struct buffer **b);
