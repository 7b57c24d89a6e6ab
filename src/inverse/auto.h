/* Choosing a preconditioner for the user: the rungs of --method auto, and the one it takes with no solve to watch. */
#pragma once

#include "inverse/inverse.h"

enum { MOST_FILL = 20 };

/* What auto would like to build. A zero leaves an option at its default. */
struct rung {
    enum method method;
    double eps; /* not 0 for an adaptive pattern */
    int max_entries;
    enum scale scale;
    enum side side;
};

/* The user's options, with the rung's in place of those not given. False where the user's rule its method out. */
bool rung_options(const struct rung *rung, const struct options *user, struct options *out);

/* Builds M from such options, and gives way where the user has not decided: to a plainer scaling where A allows no
 * other, with a notice, and to shorter rows where the fill would pass MOST_FILL. M's own options tell the outcome. */
clspai_status rung_build(const struct device_csr *a, const struct csr *host, const struct options *options,
                         const struct options *user, struct preconditioner **out);

/* What auto_build tries, in order. */
enum { AUTO_RUNGS = 2 };
extern const struct rung auto_rungs[AUTO_RUNGS];

/* fsai where that succeeds, else spai. */
clspai_status auto_build(const struct device_csr *a, const struct csr *host, const struct options *user,
                         struct preconditioner **out);
