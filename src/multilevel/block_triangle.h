/* The preconditioner of schur.h as an operator. */
#pragma once

#include "multilevel/schur.h"

clspai_status block_triangle_create(const struct schur *schur, struct application use, struct linop **out);
