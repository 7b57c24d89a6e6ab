/* Applying a preconditioner: one product, or two for M = G^H G. */
#pragma once

#include "inverse/inverse.h"
#include "linalg/spmv.h"

/* A zeroed struct owns nothing. */
struct apply {
    struct spmv factor; /* G, or empty */
    struct spmv last;   /* M, or G^H with the sign of M */
    struct buffer *between;
};

clspai_status apply_create(struct preconditioner *preconditioner, clspai_operation operation, enum packing packing,
                           clspai_scalar vectors, struct apply *out);

/* Queues y = M x. Takes no w: the sums' dot is x^H y, but for a factor it is ||G x||^2, without the sign of M. */
clspai_status apply_run(const struct apply *apply, struct operands operands);

/* Whether it was created for such vectors, and for the work-groups that the device has now. */
bool apply_suits(const struct apply *apply, clspai_scalar vectors);
void apply_free(struct apply *apply);
