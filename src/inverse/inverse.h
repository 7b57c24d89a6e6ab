/* A preconditioner on the device: building it, and renewing its values. */
#pragma once

#include "linalg/gather.h"
#include "options/options.h"

enum tier { TIER_ITEM, TIER_TEAM, TIER_SCRATCH, TIER_COUNT };

struct row_counts {
    int64_t by_tier[TIER_COUNT]; /* where each row was finished */
    int64_t capped, fallback, zero, unconverged;
    int64_t bounded; /* adaptive rows whose search a dense row or column cut short */
};

/* Rows [first, last). */
struct row_range {
    int32_t first, last;
};

struct preconditioner {
    struct device *device;
    struct options options;   /* resolved; the pattern pointer is cleared */
    struct device_csr m;      /* M; for fsai, G */
    struct gather transposed; /* of m. Always there for fsai; else see preconditioner_transposed */
    bool is_factor;           /* M = G^H G */
    bool is_negative;         /* with is_factor: M = -G^H G */
    bool is_chosen;           /* by --method auto */
    bool is_given_hermitian;  /* m was given, and equals its adjoint */
    struct recipe *recipe;    /* how m follows from A; NULL if m was given */

    struct row_counts rows;
    size_t workspace_bytes;
    double setup_seconds; /* of the last build or refresh, without compiling */
};

/* Builds M for `a`, whose buffers it may share, and waits for the device. The options need not be resolved, but their
 * method is not auto. `host` is the same matrix, which spares scaling a download; it may be NULL. With a `range`, only
 * those rows of M are fitted, and rows of `a` that they do not need may be empty. Gives no warnings and leaves the
 * device's pool as it is. */
clspai_status preconditioner_build(const struct device_csr *a, const struct csr *host, const struct options *options,
                                   const struct row_range *range, struct preconditioner **out);

/* Builds M again as many times as its options say, with the `pattern` that they had; setup_seconds is then the median
 * of those builds. A failure may leave NULL. */
clspai_status preconditioner_repeat(const struct device_csr *a, const struct csr *host, const struct csr *pattern,
                                    struct preconditioner **preconditioner);

/* Takes over a matrix that was built before. */
clspai_status preconditioner_adopt(const struct device_csr *m, const struct options *options, bool is_factor,
                                   bool is_negative, struct preconditioner **out);

/* Fits new values of A, on the same pattern, to the pattern, matching and scaling that M has. The values land in the
 * buffers that m and its transpose already have. After a failure they are undefined until a refresh succeeds. */
clspai_status preconditioner_refresh(struct preconditioner *preconditioner, const struct device_csr *a);

/* The transpose of m, not conjugated; made on first use. */
clspai_status preconditioner_transposed(struct preconditioner *preconditioner, const struct device_csr **out);

/* Downloads M as it was before the filter. Leaves *out alone where there is no such thing. */
clspai_status preconditioner_unfiltered(struct preconditioner *preconditioner, struct csr *out);

/* Gives a notice for capped rows and for zero rows. */
void preconditioner_warn(const struct preconditioner *preconditioner);

/* Adds the keys of `clspai build`, with seconds.setup as the only time. */
void preconditioner_describe(const struct preconditioner *preconditioner, const struct device_csr *a,
                             clspai_report *report);
void preconditioner_destroy(struct preconditioner *preconditioner);
