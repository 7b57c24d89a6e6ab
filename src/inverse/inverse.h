/* An approximate inverse on the device: one matrix M, or for fsai the factor G of M = G^H G. */
#pragma once

#include "inverse/preconditioner.h"
#include "linalg/gather.h"
#include "sparse/scaling.h"

struct inverse {
    struct preconditioner base;
    struct device_csr m;      /* M or G. A refresh puts its values into the same buffer */
    struct gather transposed; /* of m, not conjugated. Always there for fsai; else made on first use */
    bool is_negative;         /* for fsai: M = -G^H G */
    struct recipe *recipe;    /* how m follows from A; NULL if m was given */
};

/* Builds M, which may share the buffers of A, and waits for the device. The options need not be resolved, but their
 * method is not auto. Gives no warnings and leaves the device's pool as it is. */
clspai_status inverse_build(const struct subject *subject, const struct options *options, struct inverse **out);

/* Takes over a matrix that was built before. It cannot be refreshed. */
clspai_status inverse_adopt(const struct device_csr *m, const struct options *options, bool is_negative,
                            struct inverse **out);

/* Downloads M as it was before the filter. Leaves *out alone where there is no such thing. */
clspai_status inverse_unfiltered(struct inverse *inverse, struct csr *out);

/* Downloads a scaling that does not follow from A: that of a refreshed M, or a matching that moves rows, since several
 * may tie. Leaves *out alone for any other M. */
clspai_status inverse_kept_scaling(const struct inverse *inverse, struct scaling *out);

/* Gives the pool the work space that a built M keeps for its next refresh. */
void inverse_release_workspace(struct inverse *inverse);

/* NULL for another kind of preconditioner. */
struct inverse *inverse_of(struct preconditioner *preconditioner);

static inline void inverse_destroy(struct inverse *inverse)
{
    preconditioner_destroy((struct preconditioner *)inverse);
}
