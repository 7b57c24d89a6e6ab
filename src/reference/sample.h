/* Which rows a partial check takes. */
#pragma once

#include "sparse/csr.h"

/* Lists `count` different rows of W, ascending: the longest, those with the heaviest local problems, the first and the
 * last, and others from all over. The same matrices give the same list. */
clspai_status sample_rows(struct log *log, const struct csr *x, const struct csr *w, int32_t count, int32_t *list);
