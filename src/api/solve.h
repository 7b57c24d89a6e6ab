/* What the solve on host arrays and the solve on the caller's buffers share. */
#pragma once

#include "api/handles.h"
#include "solver/solve.h"

/* Refuses an M or a type of vector that does not go with this A. `preconditioner` may be NULL. */
clspai_status require_solvable(clspai_context *context, int32_t rows, bool is_complex,
                               const clspai_preconditioner *preconditioner, clspai_scalar scalar);

/* Solves, and fills the report but for seconds.upload and seconds.download. */
clspai_status solve_on_device(clspai_context *context, const struct equations *equations,
                              clspai_preconditioner *preconditioner, const struct options *options, struct solve *solve,
                              clspai_report *report);
