/* All of a solve that depends on A alone, and so can stay for the next one. */
#pragma once

#include "inverse/statistics.h"
#include "solver/null_space.h"
#include "solver/policy.h"

/* What has become of A since M was built. */
enum age {
    AGE_FRESH,
    AGE_REFRESHED, /* M has the new values, but a pattern, matching or coarsening that the old ones chose */
    AGE_KEPT       /* M was left as it was */
};

/* What a solve has learnt of A^-1: see condition.h. Zeroed, it knows nothing. */
struct condition {
    double inverse_norm; /* an estimate of ||(W A)^-1||, for the weights of condition_weights */
    bool is_singular;    /* beyond its known null space */
    bool is_told;        /* the caller has had a notice that A is singular */
};

/* A zeroed struct owns nothing. It points into itself, so it must not move. */
struct setup {
    struct device *device;
    struct options options; /* as given; what they point to is borrowed */
    struct device_csr a;
    struct subject subject;
    struct statistics statistics; /* see setup_judge */
    struct system system;         /* see setup_prepare */
    struct null_space null;       /* likewise */
    struct condition condition;
    struct prospects prospects;
    bool is_judged, packs;

    struct preconditioner *given; /* the caller's M, which takes the place of `built` */
    struct preconditioner *built;
    enum age age;
    int pace;                /* the iterations that a solve takes with `built` while it is fresh; 0 if unknown */
    int candidate, patience; /* how auto came by `built` */

    /* The operator of the latest attempt, what it was made from, and for which value of --apply-precision. */
    struct linop *m;
    const struct preconditioner *source;
    int apply_precision;
};

/* Shares `a` and borrows the rest. `host` is the same matrix, or NULL; `given` may be NULL too. */
void setup_open(struct setup *setup, const struct device_csr *a, const struct csr *host, struct preconditioner *given,
                const struct options *options);
void setup_free(struct setup *setup);

/* Drops all that was derived from A, M included. Each part is made again when it is needed. */
void setup_forget(struct setup *setup);
void setup_forget_operator(struct setup *setup);

/* Whether M is for a solve to choose. */
bool setup_is_automatic(const struct setup *setup);

/* The caller's M, or the one that was built; or NULL. */
struct preconditioner *setup_preconditioner(const struct setup *setup);

/* Makes setup->system and setup->null ready for vectors of this type. */
clspai_status setup_prepare(struct setup *setup, clspai_scalar scalar);

/* Takes the statistics of A, unless it has done so. Builds from setup->subject then use them. */
clspai_status setup_judge(struct setup *setup);

/* Releases the buffers of the statistics and the prospects, which only a build has use for. Their verdicts stay. */
void setup_shed(struct setup *setup);

/* Builds the M that the options name, in the place of any other. */
clspai_status setup_build(struct setup *setup);

/* Makes `built` its M, and destroys the one before. NULL leaves it with none. */
void setup_keep(struct setup *setup, struct preconditioner *built);

/* Makes setup->m the operator of `source`, for the vectors of setup->system. */
clspai_status setup_make_operator(struct setup *setup, struct preconditioner *source, const struct options *options);

/* Takes `a`, whose values lie in a buffer of their own, in the place of A. Unless it `keeps` M, it fits M to them, or
 * failing that builds M anew. If it fails, it holds the A that it had. */
clspai_status setup_refresh(struct setup *setup, const struct device_csr *a, const struct csr *host, bool keeps);

/* The iterations after which a stale M should give way to a new one; INT32_MAX where it should not. */
int setup_allowance(const struct setup *setup);

/* Hears of a solve that took so many iterations with the M that the set-up has now. */
void setup_note_pace(struct setup *setup, int iterations);

/* Whether a new build could give another M than the refresh did. */
bool setup_is_stale(const struct setup *setup);
