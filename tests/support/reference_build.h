/* M from the reference's own rows. The product only judges rows, so only the tests assemble them. */
#pragma once

#include "options/options.h"

/* The whole of M, or G, as the resolved options define it: static or adaptive, scaled and filtered. */
clspai_status reference_build(struct log *log, const struct csr *a, const struct options *options, struct csr *out);
