/* The options, and the one table that names them for the command line, the bindings and saved files. */
#pragma once

#include "sparse/csr.h"

enum method {
    METHOD_SPAI,
    METHOD_ISAI,
    METHOD_FSAI,
    METHOD_JACOBI,
    METHOD_NONE,
    METHOD_MULTILEVEL,
    METHOD_SCHUR,
    METHOD_AUTO
};
enum coarsen { COARSEN_AUTO, COARSEN_SPLIT, COARSEN_AGGREGATE };
enum smoother { SMOOTHER_AUTO, SMOOTHER_FSAI, SMOOTHER_SPAI, SMOOTHER_ISAI, SMOOTHER_JACOBI };
enum side { SIDE_LEFT, SIDE_RIGHT };
enum scale { SCALE_NONE, SCALE_DIAG, SCALE_MATCH };
enum precision { PRECISION_DOUBLE, PRECISION_SINGLE };
enum kernel_choice { KERNEL_AUTO, KERNEL_SCRATCH };
enum solver { SOLVER_AUTO, SOLVER_CG, SOLVER_BICGSTAB, SOLVER_GMRES };
enum apply_precision { APPLY_AUTO, APPLY_DOUBLE };
enum null_choice { NULL_AUTO, NULL_NONE, NULL_CONSTANT, NULL_COLUMNS };

/* The baselines, on which no other option has a bearing. */
static inline bool method_is_diagonal(int method)
{
    return method == METHOD_JACOBI || method == METHOD_NONE;
}

static inline bool method_is_hierarchy(int method)
{
    return method == METHOD_MULTILEVEL || method == METHOD_SCHUR;
}

enum option {
    OPTION_METHOD,
    OPTION_SIDE,
    OPTION_POWER,
    OPTION_THRESHOLD,
    OPTION_PATTERN,
    OPTION_MAX_ENTRIES,
    OPTION_ADAPTIVE,
    OPTION_EPS,
    OPTION_STEP,
    OPTION_SCALE,
    OPTION_FILTER,
    OPTION_PRECISION,
    OPTION_COARSEN,
    OPTION_SMOOTHER,
    OPTION_BLOCK,
    OPTION_COORDINATES,
    OPTION_MODES,
    OPTION_KERNEL,
    OPTION_MEMORY,
    OPTION_SOLVER,
    OPTION_XTOL,
    OPTION_RTOL,
    OPTION_ATOL,
    OPTION_NULL,
    OPTION_MAX_ITERS,
    OPTION_RESTART,
    OPTION_APPLY_PRECISION,
    OPTION_REPEAT,
    OPTION_SYMMETRIC,
    OPTION_HERMITIAN,
    OPTION_COUNT
};

/* A zeroed struct has nothing set; options_resolve then gives every field its default. Copy it by assignment. */
struct options {
    uint64_t given; /* bit k: option k was set, and no default replaces it */
    int method, side, scale, precision, kernel, solver, apply_precision; /* each holds the enum of its name */
    int adaptive, power, max_entries, step, max_iters, restart, repeat;
    int symmetric, hermitian;
    int coarsen, smoother, block; /* each 0 until a hierarchy has chosen it */
    enum null_choice null;
    bool serves_floats; /* no option: the caller's b and x are in single precision */
    double threshold, eps, filter, xtol, rtol, atol;
    int64_t memory;                        /* bytes of work space; 0 leaves it to the device */
    const struct csr *pattern;             /* borrowed. NULL with OPTION_PATTERN given: a saved M's own pattern */
    const struct csr *null_columns;        /* borrowed; with NULL_COLUMNS */
    const struct csr *coordinates, *modes; /* borrowed; from modes_prepare */
};

#define OPTION_BIT(option) (UINT64_C(1) << (option))

static inline bool options_given(const struct options *options, enum option option)
{
    return options->given >> option & 1;
}

/* Sets a field and marks it as given: OPTIONS_GIVE(&options, OPTION_EPS, eps, 0.2). */
#define OPTIONS_GIVE(options, option, field, value) ((options)->field = (value), (options)->given |= OPTION_BIT(option))

/* The option of that name, with dashes or underscores. */
clspai_status options_find(struct log *log, const char *name, enum option *out);

/* Parses and validates one value. An option that names a file is only marked as given: reading is the caller's job. */
clspai_status options_set(struct log *log, struct options *options, enum option option, const char *value);

/* Fills in the defaults, which depend on the method and the precision, and refuses options that contradict. */
clspai_status options_resolve(struct log *log, struct options *options);

/* Whether any option is given that shapes an approximate inverse, and that jacobi would not heed. */
static inline bool options_shape_inverse(const struct options *options)
{
    return (options->given & (OPTION_BIT(OPTION_FILTER + 1) - OPTION_BIT(OPTION_SIDE))) != 0;
}

/* Whether any option is given that only a hierarchy heeds. */
bool options_shape_hierarchy(const struct options *options);

/* Refuses such an option for another method. */
clspai_status options_require_hierarchy(struct log *log, const struct options *options);

/* Without those options. */
struct options options_of_one_level(const struct options *options, enum method method);

/* Those of a hierarchy's smoother. One that is not chosen yet counts as spai, which takes every flag. */
struct options options_of_smoother(const struct options *options);

/* The word for the value of an option that is a choice, such as "spai". */
const char *options_word(const struct options *options, enum option option);

/* The flags that define M, from resolved options: "--method spai --side left ...". */
enum { SETTINGS_SIZE = 320 };
void options_format(const struct options *options, char settings[SETTINGS_SIZE]);

/* Adds those as "settings", with "method", "side" and "precision". */
void options_report(const struct options *options, clspai_report *report);

/* Takes from such flags every option that is not given yet and that the given ones leave a meaning. */
clspai_status options_inherit(struct log *log, struct options *options, const char *settings);

/* Takes the options that `own` gives for one solve. Refuses one that would change A, M or a file. */
clspai_status options_override(struct log *log, struct options *options, const struct options *own);

/* Adds the table, as clspai_options_list describes it. */
void options_describe(clspai_report *report);
