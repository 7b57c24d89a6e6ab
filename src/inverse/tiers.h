/* Launching the kernels of kernels/inverse/fit/ on one batch of rows, in launches of bounded work. */
#pragma once

#include "inverse/fit.h"

/* The method is the problem's, except for the rows of isai that fall back on spai. */
struct run {
    const struct problem *problem;
    struct device *device;
    struct device_csr *m;
    struct fitter *fitter;
    enum method method;
};

/* Fits the rows, and adds those that it rejects to the fitter's list and tally. */
clspai_status tiers_fit(const struct run *run, const struct batch *batch);

/* The work space in which a row of that many entries can be fitted, whichever kernel it ends in. */
size_t tiers_bytes_for_row(const struct device_csr *a, const struct statistics *statistics,
                           const struct options *options, int32_t entries);
