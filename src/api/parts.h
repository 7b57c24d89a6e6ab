/* A hierarchy or a block preconditioner on the host: a clspai_matrix whose parts have these names.
 *
 *   levelN.A, levelN.P         a level's matrix, and the prolongation from the next coarser one
 *   levelN.smoother            with its own settings; or, on the coarsest level, levelN.inverse
 *   weights, hermitian         a column of the smoothers' weights; and 1 if the cycle suits CG, else 0
 *
 * schur has `constraints`, a column with 1 in their rows, and U. The names of the parts for its two blocks begin with
 * "K." and "S.", and a block that takes one approximate inverse has it as `M`.
 */
#pragma once

#include "api/handles.h"
#include "multilevel/hierarchy.h"
#include "multilevel/schur.h"
#include "reference/reference.h"

/* The prefix of each block of schur. */
extern const char *const block_prefixes[BLOCKS];

/* `level` is -1 for a part of no level. */
void parts_name(const char *prefix, int level, const char *role, char name[MARKET_NAME_SIZE]);

/* Fills a zeroed matrix with M, or with its parts. The caller destroys it, on failure too. */
clspai_status parts_export(struct preconditioner *built, clspai_matrix *out);

/* The options are from options_for_saved, here and below. */
clspai_status parts_load(struct device *device, const clspai_matrix *whole, const struct options *options,
                         struct preconditioner **out);

/* As reference_check, with `rows` for each smoother. It stops at the first part that fails. */
clspai_status parts_check(struct log *log, const struct csr *a, const clspai_matrix *whole,
                          const struct options *options, int64_t rows, struct reference_result *out);

/* The parts of one hierarchy, whose shapes fit each other. */
struct saved_hierarchy {
    int depth;
    struct saved_level {
        const clspai_matrix *a, *p, *smoother;
        double weight;
    } levels[MOST_LEVELS];
    bool ends_in_inverse, is_hermitian;
    const clspai_matrix *alone; /* or NULL. In place of all the above, for a block of schur */
};

/* `order` is the one that it must have, or -1. */
clspai_status parts_find_hierarchy(struct log *log, const clspai_matrix *whole, const char *prefix, int32_t order,
                                   struct saved_hierarchy *out);

struct saved_schur {
    struct csr place[BLOCKS]; /* as in struct schur */
    const clspai_matrix *coupling;
    struct saved_hierarchy inverses[BLOCKS];
};

/* Free *out after a failure too. */
clspai_status parts_find_schur(struct log *log, const clspai_matrix *whole, struct saved_schur *out);
void saved_schur_free(struct saved_schur *schur);

/* A saved M, to be judged against `a`. */
struct reference_subject subject_of(const clspai_matrix *m, const struct csr *a);

/* The settings of a part, resolved. */
clspai_status parts_options(struct log *log, const clspai_matrix *part, struct options *out);
