/* Bringing rows into the order that struct csr promises. */
#pragma once

#include "sparse/csr.h"

/* Sorts each row and sums its duplicates, in place and from the smallest up. A sum that overflows is refused, with its
 * place counted from `base`. */
clspai_status csr_order(struct log *log, struct csr *a, int base);
