/* From the operands to the matrices that they name. */
#pragma once

#include "table.h"

/* Adds each operand once. A folder stands for its files and those of the folders below it, in the order of their
 * names; what cannot be a matrix is marked as skipped, and hidden files are passed over. */
clspai_status sources_list(struct run *run, struct table *table);
