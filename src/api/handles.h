/* What the public handles hold, and the argument checks that the public calls share. */
#pragma once

#include "base/status.h"
#include "inverse/inverse.h"
#include "io/market.h"
#include "sparse/compact.h"
#include "sparse/scaling.h"

#include <stdatomic.h>

struct clspai_context {
    struct log log;
    struct device *device; /* NULL until opened */
    clspai_progress_handler progress;
    void *progress_data;
};

struct clspai_matrix {
    struct csr csr;
    atomic_int sharers; /* owners besides the first: see matrix_share */
    bool is_pattern;    /* read from a file that gave no values */
    bool is_integer;    /* read from a file that declared its values integers */
    /* Of a preconditioner's matrix; else empty and false. */
    char settings[SETTINGS_SIZE];
    bool is_factor;            /* it holds G, and M = G^H G */
    bool is_negative;          /* with is_factor: M = -G^H G */
    struct csr unfiltered;     /* of a filtered M that was exported and not read: M before the filter */
    clspai_matrix *rhs;        /* that its file held beside it; or NULL */
    struct scaling scaling;    /* of an exported M: see inverse_kept_scaling */
    bool symmetric, hermitian; /* of an exported M: the options that mirrored its A */
    /* A preconditioner of several matrices is 0 x 0, and has them as its parts. */
    clspai_matrix **parts;
    int part_count;
    char name[MARKET_NAME_SIZE]; /* of a part */
};

struct clspai_options {
    struct options values;
    struct csr pattern;                          /* what values.pattern points to */
    struct csr null_columns, coordinates, modes; /* likewise */
};

struct clspai_piece {
    struct compact compact;
};

struct clspai_preconditioner {
    clspai_context *context;
    struct preconditioner *built;
    struct device_csr a; /* empty if M was not built from it */
    int32_t *indices;    /* a's starts, then its columns; on the host from the first refresh there */
    struct linop *operators[CLSPAI_ADJOINT + 1]; /* by operation, each made on first use */
    double compile_seconds, upload_seconds, download_seconds;
    struct scaling scaling; /* that a loaded M came with */
    size_t peak_bytes;
    int64_t refreshes;
    bool is_spoilt; /* by a refresh that failed */
};

/* The options as given, not yet resolved. */
static inline struct options options_of(const clspai_options *options)
{
    return options ? options->values : (struct options){0};
}

/* Copies the options, which may be NULL, with the matrices that they hold. Free *out after a failure too. */
clspai_status options_copy(struct log *log, const clspai_options *options, clspai_options *out);
void options_free(clspai_options *options);

/* Another owner of the same matrix, which clspai_matrix_destroy must release too. Accepts NULL. */
clspai_matrix *matrix_share(const clspai_matrix *matrix);

/* The resolved options of a saved M: the given ones, then those it carries, then the defaults and its own pattern. */
clspai_status options_for_saved(struct log *log, const clspai_matrix *m, const clspai_options *given,
                                struct options *out);

/* Opens a public call: returns at once if `context` is NULL or `condition` on the other arguments does not hold. */
#define REQUIRE(context, condition)                                                                                    \
    do {                                                                                                               \
        if (!(context))                                                                                                \
            return CLSPAI_ERROR_ARGUMENT;                                                                              \
        if (!(condition))                                                                                              \
            return failure(&(context)->log, CLSPAI_ERROR_ARGUMENT, "%s needs %s", __func__, #condition);               \
    } while (0)

/* Refuses a context that has opened a device: it gets only one. */
clspai_status require_no_device(clspai_context *context);

/* Opens the default device if none is open. */
clspai_status context_device(clspai_context *context, struct device **out);

/* The caller's A as the options mean it: itself, or under --symmetric both its triangles, in `storage`. Free that with
 * csr_free. */
clspai_status matrix_as_meant(struct log *log, const clspai_matrix *a, const struct options *options,
                              struct csr *storage, const struct csr **out);

/* Refuses --symmetric for an A that the host does not hold whole. */
clspai_status require_unmirrored(struct log *log, const struct options *options);

/* Gives a notice if A is triangular, unless the options say whether to mirror it. */
void warn_of_triangle(struct log *log, const struct csr *a, const struct options *options);

/* Adds a zeroed part, which `whole` owns. */
clspai_status matrix_add_part(struct log *log, clspai_matrix *whole, const char *name, clspai_matrix **out);

/* Refuses a matrix that has parts. */
clspai_status require_one_matrix(struct log *log, const clspai_matrix *matrix);

/* Refuses a matrix that is not square or has no entries. */
clspai_status require_system(struct log *log, const struct csr *a);

/* For a refresh of `noun`, which holds `old`: refuses a matrix of another size, or with complex values for real ones;
 * and one whose entries have moved. */
clspai_status require_same_shape(const struct device_csr *old, const struct device_csr *shape, bool has_moved,
                                 const char *noun);

/* The same, for a matrix on the host. *indices keeps the pattern of `old` for the next call; the caller frees it. */
clspai_status require_same_pattern(const struct device_csr *old, int32_t **indices, const struct csr *a,
                                   const char *noun);

/* Refuses an M that was loaded, for a refresh. */
clspai_status require_built(const clspai_preconditioner *preconditioner);

/* Refuses an M that a failed refresh has spoilt. */
clspai_status require_sound(const clspai_preconditioner *preconditioner);

/* Builds M for an A that lies on the device, and shares its buffers. */
clspai_status create_on_device(clspai_context *context, const struct subject *subject, const struct options *options,
                               clspai_preconditioner **out);

/* Fits M to the values that preconditioner->a has now. */
clspai_status refresh_on_device(clspai_preconditioner *preconditioner);

/* Frees the operators that were kept for the next apply. */
void forget_operators(clspai_preconditioner *preconditioner);

/* Queues y = M x, M^T x or M^H x. */
clspai_status apply_on_device(clspai_preconditioner *preconditioner, clspai_operation operation, clspai_scalar scalar,
                              const struct buffer *x, const struct buffer *y);
