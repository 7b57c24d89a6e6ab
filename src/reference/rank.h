/* Which rows of a local problem are independent: CXSparse's QR does not tell. */
#pragma once

#include "reference/local.h"

/* Lists unit columns, most independent first, until each of the others lies within `distance` of their span. */
clspai_status independent_columns(struct log *log, const struct local *local, bool is_complex, double distance,
                                  int32_t *list, int32_t *count);
