/* What all preconditioners have in common: M as it is built, kept and refreshed. It is applied as an operator. */
#pragma once

#include "linalg/spmv.h"
#include "options/options.h"

enum tier { TIER_ITEM, TIER_TEAM, TIER_SCRATCH, TIER_COUNT };

struct row_counts {
    int64_t by_tier[TIER_COUNT]; /* where each row was finished */
    int64_t capped, fallback, zero, unconverged;
    int64_t bounded; /* adaptive rows whose search a dense row or column cut short */
    int64_t unused;  /* columns in which no row has a nonzero */
};

/* Rows [first, last). */
struct row_range {
    int32_t first, last;
};

/* The A that an M is built for. All is borrowed, and all but `a` may be NULL. */
struct subject {
    const struct device_csr *a;
    const struct csr *host;              /* the same matrix, which spares scaling a download */
    const struct statistics *statistics; /* from statistics_judge */
    const struct traits *traits;         /* from traits_sample */
    const struct leading_rows *leading;  /* from schur_find_leading */
    const struct row_range *range;       /* fit only these rows; rows of `a` that they do not need may be empty */
};

/* Which of M, M^T and M^H an operator is, in which storage, and for which vectors. */
struct application {
    clspai_operation operation;
    enum packing packing;
    clspai_scalar vectors;
};

/* The first member of each kind of preconditioner, which is allocated on the heap. */
struct preconditioner {
    const struct preconditioner_kind *kind;
    struct device *device;
    struct options options; /* resolved; the pattern pointer is cleared */
    int32_t order;
    clspai_scalar scalar;
    int64_t entries;
    bool is_hermitian; /* by construction, or as it was given */
    bool is_chosen;    /* by --method auto */

    struct row_counts rows;
    size_t bytes, workspace_bytes;
    double setup_seconds; /* of the last build or refresh, without compiling */
};

struct preconditioner_kind {
    /* The operator may share M's buffers, and is out of date after a refresh. */
    clspai_status (*make_operator)(struct preconditioner *self, struct application application, struct linop **out);

    /* Fits new values of A, on the same pattern, and waits for the device. M keeps its patterns, matching and scaling.
     * After a failure its values are undefined until a refresh succeeds. */
    clspai_status (*refresh)(struct preconditioner *self, const struct device_csr *a);
    void (*describe)(const struct preconditioner *self, clspai_report *report); /* adds the keys of this kind alone */
    void (*release)(struct preconditioner *self);                               /* all that it owns but itself */
};

/* An M that is made of others counts their entries, rows and bytes, from nothing. */
void preconditioner_count_nothing(struct preconditioner *whole);
void preconditioner_count_part(struct preconditioner *whole, const struct preconditioner *part);

/* Gives a notice for capped rows, and for an M that is singular. */
void preconditioner_warn(const struct preconditioner *preconditioner);

/* Adds the keys of `clspai build`, with seconds.setup as the only time. */
void preconditioner_describe(const struct preconditioner *preconditioner, const struct device_csr *a,
                             clspai_report *report);

/* Accepts NULL. */
void preconditioner_destroy(struct preconditioner *preconditioner);
