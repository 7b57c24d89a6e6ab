/* What the rows of a level say about coarsening it: see kernels/multilevel/rows.cl. */
#pragma once

#include "linalg/device_csr.h"

/* From a sample of the rows that are coupled to others. */
struct traits {
    int block;        /* unknowns at a node; a few missing or stray ones may keep it from dividing the rows */
    bool by_size;     /* the largest couplings do not oppose the diagonal, as those of diffusion do */
    bool is_mild;     /* the couplings sum to little more than the diagonal, so that Jacobi smooths well */
    bool is_smooth;   /* in most rows, the couplings all but cancel the diagonal */
    bool has_dwarfed; /* some diagonal is far below a coupling, as that of a regularised constraint is */
    double excess;    /* the mean part of a diagonal entry that they leave over, from 0 to 1 */
    int contrast;     /* log2 of the largest diagonal entry over the smallest, but for a few of each */
};

/* Waits for the device. */
clspai_status traits_sample(const struct device_csr *a, struct traits *out);

/* A zeroed struct owns nothing. */
struct roles {
    struct buffer *inverse; /* of the diagonal; zero where it has none */
    struct buffer *role;
};

/* As arguments of LAUNCH, to match ROLES in the kernels. */
#define ROLES(roles) BUFFER((roles)->inverse), BUFFER((roles)->role)

/* Free *out after a failure too. */
clspai_status roles_assign(const struct device_csr *a, struct roles *out);
void roles_free(struct roles *roles);
