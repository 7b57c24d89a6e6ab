/* The matrices of a hierarchy, formed again from A with CXSparse's products. */
#pragma once

#include "reference/reference.h"

/* A matrix as it should be, with what bounds its rounding. A zeroed struct owns nothing. */
struct formed {
    struct csr a;
    struct csr size; /* on the same pattern: the same products, of magnitudes */
    double *noise;   /* of a level: for each row, a diagonal up to this stands for zero */
    bool is_single;  /* the device forms it in single precision */
    bool is_coarse;  /* the device may have mended its diagonal, and stored its Hermitian part */
};

/* The caller frees *out, on failure too, here and below. */
clspai_status formed_begin(struct log *log, const struct csr *a, bool is_single, struct formed *out);

/* L^H A R. If L is R, that is the next coarser level. */
clspai_status formed_project(struct log *log, const struct csr *left, const struct formed *a, const struct csr *right,
                             struct formed *out);

/* Makes it the finest level of a hierarchy. */
clspai_status formed_restart(struct log *log, struct formed *formed);
void formed_free(struct formed *formed);

/* Judges each row of a stored copy, of the same shape. Takes over the diagonal entries that the device has mended. */
struct reference_result formed_compare(struct formed *formed, const struct csr *stored, bool is_stored_single);

/* Judges X by A X A = A, which also holds where A is singular. */
clspai_status formed_check_inverse(struct log *log, const struct formed *formed, const struct csr *x,
                                   struct reference_result *out);
