/* Entries in any order, and their assembly into rows. */
#pragma once

#include "sparse/csr.h"

/* With any but SYMMETRY_GENERAL, an entry off the diagonal also stands for its mirror image. */
enum symmetry { SYMMETRY_GENERAL, SYMMETRY_SYMMETRIC, SYMMETRY_SKEW, SYMMETRY_HERMITIAN };

/* Indices count from 0 and are in range; values are finite. A zeroed struct owns nothing. */
struct triplets {
    int32_t rows, cols;
    bool is_complex;
    enum symmetry symmetry;
    int64_t count, capacity;
    int32_t *row, *column;
    double *value;
};

clspai_status triplets_resize(struct log *log, struct triplets *triplets, int64_t capacity);

/* Moves `count` entries from one position to another. The ranges may overlap. */
void triplets_move(struct triplets *triplets, int64_t from, int64_t to, int64_t count);

/* Sums duplicates. May take over the arrays of `triplets`, which is then good only for triplets_free. */
clspai_status triplets_assemble(struct log *log, struct triplets *triplets, struct csr *out);
void triplets_free(struct triplets *triplets);
