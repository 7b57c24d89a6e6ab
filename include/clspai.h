/* clspai: sparse approximate inverse preconditioners on OpenCL devices.
 *
 * A call that can fail returns a status and leaves the cause in its context's message. A handle is written to `out`
 * only on success. NULL is CLSPAI_ERROR_ARGUMENT wherever it is given no meaning; a call that returns no status then
 * does nothing, and returns 0, NULL or NaN. A context, with the preconditioners, ranges and solvers made in it, belongs
 * to one thread at a time and must outlive them. Matrices, pieces, options and reports belong to no context.
 */
#ifndef CLSPAI_H
#define CLSPAI_H

#include <stdint.h>

#if defined(__GNUC__)
#define CLSPAI_API __attribute__((visibility("default")))
#else
#define CLSPAI_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct clspai_context clspai_context;
typedef struct clspai_matrix clspai_matrix;
typedef struct clspai_options clspai_options;
typedef struct clspai_preconditioner clspai_preconditioner;
typedef struct clspai_piece clspai_piece;
typedef struct clspai_range clspai_range;
typedef struct clspai_report clspai_report;
typedef struct clspai_solver clspai_solver;

/* A solve that does not converge, or a check that fails, is a result in the report and not an error. */
typedef enum {
    CLSPAI_OK = 0,
    CLSPAI_ERROR_ARGUMENT = 1,   /* a wrong call, option name or option value */
    CLSPAI_ERROR_INPUT = 2,      /* a malformed file or CSR array, or one past a limit */
    CLSPAI_ERROR_UNSUITABLE = 3, /* a valid matrix that the method cannot take */
    CLSPAI_ERROR_FILE = 4,       /* a file that cannot be opened, read or written */
    CLSPAI_ERROR_NO_DEVICE = 5,  /* no OpenCL device matches, or it lacks what is asked of it */
    CLSPAI_ERROR_COMPILE = 6,    /* a kernel failed to build */
    CLSPAI_ERROR_DEVICE = 7,     /* an OpenCL call failed */
    CLSPAI_ERROR_MEMORY = 8      /* host or device memory ran out */
} clspai_status;

/* The element type of a caller's array. A complex number is its real part followed by its imaginary part. */
typedef enum { CLSPAI_DOUBLE = 0, CLSPAI_FLOAT = 1, CLSPAI_COMPLEX_DOUBLE = 2, CLSPAI_COMPLEX_FLOAT = 3 } clspai_scalar;

typedef enum { CLSPAI_INT32 = 0, CLSPAI_INT64 = 1 } clspai_index;

/* M, its transpose, or its conjugate transpose. */
typedef enum { CLSPAI_PLAIN = 0, CLSPAI_TRANSPOSE = 1, CLSPAI_ADJOINT = 2 } clspai_operation;

CLSPAI_API const char *clspai_version(void);

/* Contexts */

/* Touches no device: the first call that needs one opens the default, unless one was opened before. */
CLSPAI_API clspai_status clspai_context_create(clspai_context **out);
CLSPAI_API void clspai_context_destroy(clspai_context *context);

/* The cause of the last failure. Valid until the next call on this context. */
CLSPAI_API const char *clspai_context_message(const clspai_context *context);

/* Receives warnings and notices, one sentence or two with no final newline. Without a handler they are dropped. */
typedef void (*clspai_notice_handler)(void *data, const char *text);
CLSPAI_API void clspai_context_set_notice_handler(clspai_context *context, clspai_notice_handler handler, void *data);

/* `choice` is an index into the list of devices, "gpu", "cpu" or part of a name. NULL takes CLSPAI_DEVICE from the
 * environment, else the best GPU, else a CPU device. A context opens one device in its life. */
CLSPAI_API clspai_status clspai_context_open_device(clspai_context *context, const char *choice);

/* The same, for processes that share a machine: each gives its own `turn`, counting from 0, and the devices that are
 * equally good for `choice` are dealt out in turn. `index`, unless NULL, receives the device's place in the list. */
CLSPAI_API clspai_status clspai_context_share_device(clspai_context *context, const char *choice, int turn, int *index);

/* Reports "devices.0.name", "devices.0.type" and so on, for every device of every platform. */
CLSPAI_API clspai_status clspai_context_list_devices(clspai_context *context, clspai_report **out);

/* Proves that host and device agree on byte order, type sizes and layout, and that a kernel builds and runs right. */
CLSPAI_API clspai_status clspai_context_test_device(clspai_context *context, clspai_report **out);

/* Reports: ordered lists of named values, under the names of the command line's JSON keys. A dot in a name nests
 * ("seconds.setup"), and a part that is a number indexes a list ("devices.0.name"). */

typedef enum { CLSPAI_BOOLEAN = 0, CLSPAI_INTEGER = 1, CLSPAI_REAL = 2, CLSPAI_TEXT = 3 } clspai_kind;

CLSPAI_API void clspai_report_destroy(clspai_report *report);
CLSPAI_API int clspai_report_count(const clspai_report *report);

/* Positions count from 0. Past the last value the name is NULL, and the kind means nothing. */
CLSPAI_API const char *clspai_report_name(const clspai_report *report, int position);
CLSPAI_API clspai_kind clspai_report_kind(const clspai_report *report, int position);

/* A boolean, integer or real value; NaN where the report has no such number. */
CLSPAI_API double clspai_report_number(const clspai_report *report, const char *name);

/* NULL where the report has no such text. Valid as long as the report. */
CLSPAI_API const char *clspai_report_text(const clspai_report *report, const char *name);

/* Matrices: CSR on the host, immutable */

/* Copies and validates CSR arrays with indices from `base` (0 or 1). Rows may be unsorted; duplicates are summed.
 * With NULL `values` every entry is 1, which serves for a pattern. */
CLSPAI_API clspai_status clspai_matrix_create(clspai_context *context, int64_t rows, int64_t cols, clspai_index index,
                                              int base, const void *row_starts, const void *columns,
                                              clspai_scalar scalar, const void *values, clspai_matrix **out);

/* `source` is a Matrix Market file, plain or compressed; "-" for standard input; or a model problem
 * "gen:KIND:N[:SKEW]". */
CLSPAI_API clspai_status clspai_matrix_read(clspai_context *context, const char *source, clspai_matrix **out);

/* The symmetric matrix, or with `conjugates` the Hermitian one, of which `matrix` stores one triangle or both. The
 * options "symmetric" and "hermitian" do the same to the A of a call. */
CLSPAI_API clspai_status clspai_matrix_mirror(clspai_context *context, const clspai_matrix *matrix, int conjugates,
                                              clspai_matrix **out);

/* The file appears whole or not at all, and its values read back exactly. "-" is standard output. */
CLSPAI_API clspai_status clspai_matrix_write(clspai_context *context, const clspai_matrix *matrix, const char *path);
CLSPAI_API void clspai_matrix_destroy(clspai_matrix *matrix);

CLSPAI_API int64_t clspai_matrix_rows(const clspai_matrix *matrix);
CLSPAI_API int64_t clspai_matrix_cols(const clspai_matrix *matrix);
CLSPAI_API int64_t clspai_matrix_entries(const clspai_matrix *matrix);
CLSPAI_API int clspai_matrix_is_complex(const clspai_matrix *matrix);

/* Fills the caller's arrays (rows + 1, entries and entries long) with sorted rows. A NULL array is skipped. */
CLSPAI_API clspai_status clspai_matrix_export(clspai_context *context, const clspai_matrix *matrix, clspai_index index,
                                              int base, void *row_starts, void *columns, clspai_scalar scalar,
                                              void *values);

/* Reports what `clspai info` prints, and "settings" for an M that carries them. */
CLSPAI_API clspai_status clspai_matrix_describe(clspai_context *context, const clspai_matrix *matrix,
                                                clspai_report **out);

/* The b that a file for AMGX holds beside this matrix, as a table that lives as long as the matrix; or NULL. */
CLSPAI_API const clspai_matrix *clspai_matrix_rhs(const clspai_matrix *matrix);

/* Tables and vectors: the caller's own arrays, column after column */

/* Reads columns of values from Matrix Market, or from a table as NumPy, pandas, Octave and spreadsheets save it. A
 * single row becomes a column. Unless `rows` is 0, the table must have so many, which also settles whether a first line
 * of numbers is a heading. */
CLSPAI_API clspai_status clspai_table_read(clspai_context *context, const char *path, int64_t rows,
                                           clspai_matrix **out);

/* Fills `values` with rows x cols numbers, zeros included. */
CLSPAI_API clspai_status clspai_table_export(clspai_context *context, const clspai_matrix *table, clspai_scalar scalar,
                                             void *values);
CLSPAI_API clspai_status clspai_table_write(clspai_context *context, int64_t rows, int64_t cols, clspai_scalar scalar,
                                            const void *values, const char *path);

/* The same three, for one column. */
CLSPAI_API clspai_status clspai_vector_read(clspai_context *context, const char *path, clspai_matrix **out);
CLSPAI_API clspai_status clspai_vector_export(clspai_context *context, const clspai_matrix *column,
                                              clspai_scalar scalar, void *values);
CLSPAI_API clspai_status clspai_vector_write(clspai_context *context, int64_t length, clspai_scalar scalar,
                                             const void *values, const char *path);

/* Files */

/* Vectors are a Matrix Market row, column or general array. Any other Matrix Market file is a matrix. */
typedef enum { CLSPAI_CONTENTS_OTHER = 0, CLSPAI_CONTENTS_VECTORS = 1, CLSPAI_CONTENTS_MATRIX = 2 } clspai_contents;

/* What a file holds, plain or compressed, by its header alone: for a program that is about to replace it. A file that
 * cannot be opened is CLSPAI_CONTENTS_OTHER. */
CLSPAI_API clspai_contents clspai_file_contents(const char *path);

/* Writes `size` bytes as matrices are written: whole or not at all, compressed if the name ends in .gz, .bz2, .xz,
 * .zst or .zip, and to standard output for "-". */
CLSPAI_API clspai_status clspai_file_write(clspai_context *context, int64_t size, const void *bytes, const char *path);

/* Options. Wherever a call takes options, NULL means the defaults. */

CLSPAI_API clspai_status clspai_options_create(clspai_context *context, clspai_options **out);
CLSPAI_API void clspai_options_destroy(clspai_options *options);

/* Sets an option as the command line would, by its name without the leading dashes ("max-entries" or "max_entries").
 * A switch takes "true" or "false", and NULL means "true". "pattern" takes a file. */
CLSPAI_API clspai_status clspai_options_set(clspai_context *context, clspai_options *options, const char *name,
                                            const char *value);
CLSPAI_API clspai_status clspai_options_set_integer(clspai_context *context, clspai_options *options, const char *name,
                                                    int64_t value);
CLSPAI_API clspai_status clspai_options_set_real(clspai_context *context, clspai_options *options, const char *name,
                                                 double value);

/* Gives M the pattern of this matrix, which is copied. */
CLSPAI_API clspai_status clspai_options_set_pattern(clspai_context *context, clspai_options *options,
                                                    const clspai_matrix *pattern);

/* Names the null space of A, as the option "null" does with a file: the columns of this matrix, which is copied. */
CLSPAI_API clspai_status clspai_options_set_null(clspai_context *context, clspai_options *options,
                                                 const clspai_matrix *columns);

/* For a hierarchy, as the options "coordinates" and "modes" do with files. Both arrays lie row by row, and are copied:
 * 2 or 3 numbers for each node, and `count` numbers for each row of A. */
CLSPAI_API clspai_status clspai_options_set_coordinates(clspai_context *context, clspai_options *options, int64_t nodes,
                                                        int64_t dimensions, const double *coordinates);
CLSPAI_API clspai_status clspai_options_set_modes(clspai_context *context, clspai_options *options, int64_t rows,
                                                  int64_t count, clspai_scalar scalar, const void *modes);

/* Reports the table of options: "options.K.name", ".value" (what it takes; empty for a switch), ".group"
 * ("matrix", "preconditioner", "solver" or "run") and ".help". */
CLSPAI_API clspai_status clspai_options_list(clspai_context *context, clspai_report **out);

/* Preconditioners: M on the context's device */

/* The default method is spai, on the pattern of A. */
CLSPAI_API clspai_status clspai_preconditioner_create(clspai_context *context, const clspai_matrix *a,
                                                      const clspai_options *options, clspai_preconditioner **out);
CLSPAI_API void clspai_preconditioner_destroy(clspai_preconditioner *preconditioner);

/* Refuses what clspai_preconditioner_create would refuse at sight, and needs no device: options that contradict each
 * other, and a matrix that is not square or has no entries. `a` may be NULL. */
CLSPAI_API clspai_status clspai_preconditioner_validate(clspai_context *context, const clspai_matrix *a,
                                                        const clspai_options *options);

/* Reports the settings, the size, the row counts and the times. */
CLSPAI_API clspai_status clspai_preconditioner_describe(const clspai_preconditioner *preconditioner,
                                                        clspai_report **out);

/* Downloads M; for fsai, the factor G. The matrix carries its settings, and clspai_matrix_write records them. A
 * hierarchy comes as a 0 x 0 matrix that holds its parts: it can be written to a .zip, loaded and checked. */
CLSPAI_API clspai_status clspai_preconditioner_export(clspai_preconditioner *preconditioner, clspai_matrix **out);

/* Puts a saved or exported M on the device. Options that are set override the settings that `m` carries; with no
 * settings, it counts as spai on its own pattern. */
CLSPAI_API clspai_status clspai_preconditioner_load(clspai_context *context, const clspai_matrix *m,
                                                    const clspai_options *options, clspai_preconditioner **out);

/* y = M x, M^T x or M^H x. The vectors have either precision, and are complex if M is. They may be the same array. */
CLSPAI_API clspai_status clspai_preconditioner_apply(clspai_preconditioner *preconditioner, clspai_operation operation,
                                                     clspai_scalar scalar, const void *x, void *y);

/* Fits M to new values of A, which must have the pattern that M was built from. M keeps its own pattern, matching and
 * scaling. If the fit itself fails, M cannot be used until a refresh succeeds. */
CLSPAI_API clspai_status clspai_preconditioner_refresh(clspai_preconditioner *preconditioner, const clspai_matrix *a);

/* Ranges: rows [first, last) of M, for an A that is spread over processes. A static M comes out the same however it is
 * split. With the side "right", read "column" for "row" throughout: give columns of A, and get columns of M. */

/* Settles `options` on the `choice`-th way to build M, counting from 0. The method auto leaves several, to be tried in
 * order until one suits every range; any other leaves one. Reports "choices", "settings", "method", "side", "scale",
 * "adaptive", "most_fill" where auto bounds the fill, and "levels": a piece should hold the rows within that many steps
 * of its range in the graph of A, and those that a given pattern names. An adaptive M grows within what it holds.
 * Settled options leave one way, so each try starts from new ones. Where all ranges together pass "most_fill", build
 * again with a "max-entries" that keeps them within it. */
CLSPAI_API clspai_status clspai_range_plan(clspai_context *context, clspai_options *options, int choice,
                                           clspai_report **out);

/* Copies `rows` whole rows of an A of that order, the range among them, as clspai_matrix_create does from base 0. They
 * come in any order: row k is row row_indices[k] of A. Memory follows the piece, not the order. */
CLSPAI_API clspai_status clspai_piece_create(clspai_context *context, int64_t order, int64_t first, int64_t last,
                                             int64_t rows, clspai_index index, const void *row_indices,
                                             const void *row_starts, const void *columns, clspai_scalar scalar,
                                             const void *values, clspai_piece **out);
CLSPAI_API void clspai_piece_destroy(clspai_piece *piece);

/* Refuses a piece that lacks a row which a static M needs, and a scaling that needs all of A: any but that of fsai. */
CLSPAI_API clspai_status clspai_range_create(clspai_context *context, const clspai_piece *piece,
                                             const clspai_options *options, clspai_range **out);
CLSPAI_API void clspai_range_destroy(clspai_range *range);

/* As clspai_preconditioner_refresh, from a piece with the same rows and pattern. */
CLSPAI_API clspai_status clspai_range_refresh(clspai_range *range, const clspai_piece *piece);

CLSPAI_API int64_t clspai_range_entries(const clspai_range *range);

/* Fills the caller's arrays with the range's rows of M or G, sorted, in A's own columns from 0. A NULL array is
 * skipped. */
CLSPAI_API clspai_status clspai_range_export(const clspai_range *range, clspai_index index, void *row_starts,
                                             void *columns, clspai_scalar scalar, void *values);

/* Reports "rows" and "entries" and, unless the range is empty, the rest of clspai_preconditioner_describe. For fsai,
 * all ranges must agree on "negative_definite". */
CLSPAI_API clspai_status clspai_range_describe(const clspai_range *range, clspai_report **out);

/* Solving: on the context's device */

/* Solves A x = b. `x` holds the initial guess, and receives the best solution found; a call that fails leaves it alone.
 * The vectors are complex if A or M is. With a NULL `preconditioner` the options say what to build, by default with the
 * method auto. With one, the options for M are not used. Unless "rtol" or "atol" is set, x is checked and refined to
 * "xtol". Reports what `clspai solve` prints, "converged" above all. */
CLSPAI_API clspai_status clspai_solve(clspai_context *context, const clspai_matrix *a,
                                      clspai_preconditioner *preconditioner, const clspai_options *options,
                                      clspai_scalar scalar, const void *b, void *x, clspai_report **out);

/* A solver keeps A, M and the work vectors on the device, for any number of solves; clspai_solve is one use of it. It
 * builds the M that the options name at once, and leaves the method auto to the first solve. A `preconditioner`, unless
 * NULL, must outlive the solver, which never changes it. The matrix and the options need not. */
CLSPAI_API clspai_status clspai_solver_create(clspai_context *context, const clspai_matrix *a,
                                              clspai_preconditioner *preconditioner, const clspai_options *options,
                                              clspai_solver **out);
CLSPAI_API void clspai_solver_destroy(clspai_solver *solver);

/* As clspai_solve, for b and x of `columns` columns that follow one another. Each converges by its own norm. The report
 * gives the worst column, and "columns.K.converged", ".iterations" and so on for each. `options`, unless NULL, hold for
 * this solve alone: tolerances and the others of the group "solver". */
CLSPAI_API clspai_status clspai_solver_solve(clspai_solver *solver, const clspai_options *options, int64_t columns,
                                             clspai_scalar scalar, const void *b, void *x, clspai_report **out);

/* Takes new values of A, on the same pattern, and fits the solver's own M to them unless `keep` is set. A call that
 * fails leaves the solver usable, with the A that it had. */
CLSPAI_API clspai_status clspai_solver_refresh(clspai_solver *solver, const clspai_matrix *a, int keep);

/* Receives the estimate of ||b - A x|| / ||b|| after each iteration, a few at a time, starting with iteration 0 of
 * attempt 1, and starting there again if the solve must begin anew to fit the device. It must not call into this
 * context. Returning other than 0 stops the solve, with its best x so far. Of several columns it hears the worst, and
 * it starts again for each batch of 8. */
typedef int (*clspai_progress_handler)(void *data, int attempt, int iteration, double relative_residual);
CLSPAI_API void clspai_context_set_progress_handler(clspai_context *context, clspai_progress_handler handler,
                                                    void *data);

/* Checks: on the host, against CXSparse */

/* Compares `rows` rows of `m`, the longest among them, with the reference; 0 means every row. Options that are set
 * override the settings that `m` carries. Reports "check.passed", "check.rows", "check.worst", "residual" unless M
 * is a hierarchy, and the
 * "settings" that applied. */
CLSPAI_API clspai_status clspai_matrix_check(clspai_context *context, const clspai_matrix *a, const clspai_matrix *m,
                                             const clspai_options *options, int64_t rows, clspai_report **out);

/* The Frobenius norm of M A - I, of A M - I or of G A G^H - I, as the method and the side have it. */
CLSPAI_API clspai_status clspai_matrix_residual(clspai_context *context, const clspai_matrix *a, const clspai_matrix *m,
                                                const clspai_options *options, double *out);

#ifdef __cplusplus
}
#endif

#endif
