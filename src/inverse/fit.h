/* The values of M on a fixed pattern. Each row goes to the fastest kernel that takes it, and on to the scratch tier if
 * that kernel's guard doubts it. */
#pragma once

#include "inverse/row_products.h"
#include "inverse/schedule.h"
#include "linalg/workspace.h"

/* What fitting keeps from one set of values to the next. A zeroed struct owns nothing. */
struct fitter {
    struct schedule first_try, later_try;
    struct row_products products;
    struct buffer *tally, *rejected;
    bool has_pattern_of_a; /* in every row; for fsai, that of its lower triangle */
};

/* The left fit of one method to one matrix. */
struct problem {
    const struct device_csr *a;
    const struct statistics *statistics;
    const struct options *options;
    struct row_range range;
    struct workspace *workspace;
};

/* Does all that depends on the pattern of `m` alone. */
clspai_status fit_prepare(const struct problem *problem, const struct device_csr *m, bool has_pattern_of_a,
                          struct fitter *fitter);

/* Fills the values of `m`, and sets the counts that depend on them. */
clspai_status fit_values(const struct problem *problem, struct device_csr *m, struct fitter *fitter,
                         struct row_counts *counts);
void fitter_free(struct fitter *fitter);
