/* The one policy behind --method auto: the candidates, in the order in which they are tried, and when. */
#pragma once

#include "multilevel/rows.h"
#include "multilevel/schur.h"

enum { MOST_FILL = 20, MOST_CANDIDATES = 24 };

/* What a cheap look at A promises. Zeroed, it has not looked. */
struct prospects {
    bool is_known;
    bool suits_multilevel, suits_schur;
    bool has_constraints;
    struct traits traits;
    struct leading_rows leading; /* may be zeroed */
};

/* Looks, unless it has done so, and lends the subject what a build would have to find again. */
clspai_status prospects_assess(struct subject *subject, bool seems_definite, const struct options *user,
                               struct prospects *prospects);

/* What a candidate's condition may look at. */
struct situation {
    const struct device_csr *a;
    bool seems_definite;
    struct prospects prospects;
};

enum krylov_choice {
    SHORT_RECURRENCE, /* CG where A and M allow it, else BiCGSTAB */
    GMRES,
    LONG_GMRES /* with as few restarts as can be afforded, for eigenvalues that surround the origin */
};

/* A candidate that stalls is abandoned for a stronger one, and gets its full run only after all the others. */
enum patience { PATIENT, FLEETING, BRIEF, MODERATE };

struct candidate {
    enum method method;
    double eps; /* not 0 for an adaptive pattern */
    int max_entries;
    enum krylov_choice krylov;
    enum patience patience;
    bool (*condition)(const struct situation *situation); /* in a solve; NULL for always */
    bool serves_builds; /* where there is no solve to watch, these are tried until one can be built */
};

extern const struct candidate candidates[];
extern const int candidate_count;

/* The user's options, with the candidate's in place of those not given. False where the user's rule it out. */
bool candidate_options(const struct candidate *candidate, const struct options *user, struct options *out);
