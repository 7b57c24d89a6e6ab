/* The reference: every method again on the host, in double, with CXSparse. It shares no code with the kernels. */
#pragma once

#include "options/options.h"
#include "sparse/scaling.h"

/* A matrix to be judged: M, or G for fsai. */
struct reference_subject {
    const struct csr *m;
    const struct csr *unfiltered;  /* M before the filter; NULL where it is not known */
    bool is_negative;              /* fsai: M = -G^H G */
    const struct scaling *scaling; /* that M records; NULL to have it found from A */
};

struct reference_result {
    bool passed;
    int32_t rows;        /* checked; with side right they are columns of M */
    int32_t failed;      /* of those */
    int32_t unconverged; /* of those: adaptive spai rows that miss eps */
    int32_t undecided;   /* of those: rows that differ from the reference where it cannot tell that they are wrong */
    int32_t deficient;   /* of those: rows whose least-squares problem is rank deficient */
    int32_t worst_row;   /* from 0 */
    double worst;        /* the largest error over its tolerance; infinite for a wrong pattern */
    char reason[256];    /* a sentence; empty if it passed */
};

/* Checks `rows` rows, or all of them with 0. The options are resolved. A failed check is a result and not an error. */
clspai_status reference_check(struct log *log, const struct csr *a, const struct reference_subject *subject,
                              const struct options *options, int64_t rows, struct reference_result *out);

/* The Frobenius norm of M A - I, A M - I or G A G^H - I, where a negative definite A stands for -A. */
clspai_status reference_residual(struct log *log, const struct csr *a, const struct csr *m,
                                 const struct options *options, double *out);

/* Whether fsai would factor -A, going by the diagonal of the first row that is not held. */
bool reference_is_negative(const struct csr *a);
