/* SpGEMM: C = A B for sparse matrices on the device. The twin is spgemm_reference in src/reference/product.h. */
#pragma once

#include "linalg/device_csr.h"
#include "linalg/workspace.h"

/* Each is real or complex as C is, in C's precision or in single. A's rows need not be sorted, and may repeat columns.
 */
struct factors {
    const struct device_csr *a, *b;
    bool conjugates_a;
    int width; /* if above 1: the columns of B come in whole runs of so many, each from a multiple of that */
};

enum { SPGEMM_CLASSES = 6 };

/* C's pattern, and which kernel takes each of its rows. A zeroed struct owns nothing. */
struct spgemm {
    struct device_csr pattern;
    int32_t longest; /* of its rows */
    int class_count;
    struct spgemm_class {
        int shift; /* log2 of the work-items a row; negative for long rows */
        int32_t rows;
        struct buffer *list; /* the rows that the class before has rejected; NULL for all */
    } classes[SPGEMM_CLASSES];
};

/* Finds the pattern for a C of type `scalar`. Stored zeros count as entries. A C of more than `most` entries is refused
 * as unsuitable, before its memory is asked for. */
clspai_status spgemm_analyse(struct factors factors, clspai_scalar scalar, int32_t most, struct workspace *workspace,
                             struct spgemm *out);

/* C, for factors with the patterns that were analysed. Each entry is summed in a fixed order. */
clspai_status spgemm_multiply(const struct spgemm *spgemm, struct factors factors, struct workspace *workspace,
                              struct device_csr *out);
void spgemm_free(struct spgemm *spgemm);

/* Both steps, for a product that is needed once. */
clspai_status spgemm_once(struct factors factors, clspai_scalar scalar, int32_t most, struct workspace *workspace,
                          struct device_csr *out);
