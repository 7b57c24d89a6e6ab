/* The file of --plot. Without that flag these calls do nothing. */
#pragma once

#include "../command.h"
#include "curve.h"

/* Refuses a name that ends in neither .svg nor .png. */
clspai_status plot_validate(struct run *run);

/* A, and beside it the result's M or G unless `m` is NULL. */
clspai_status plot_matrices(struct run *run, const clspai_matrix *a, const clspai_matrix *m);

/* Spoils the curve. */
clspai_status plot_convergence(struct run *run, struct curve *curve);
