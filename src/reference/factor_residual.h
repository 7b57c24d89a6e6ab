/* The residual of an fsai factor. */
#pragma once

#include "sparse/csr.h"

/* The norm of each row of G A G^H - identity I. */
clspai_status factor_residual(struct log *log, const struct csr *a, const struct csr *g, double identity,
                              double *row_norm);
