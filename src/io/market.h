/* Matrix Market files, in and out. */
#pragma once

#include "sparse/scaling.h"

enum field { FIELD_REAL, FIELD_COMPLEX, FIELD_INTEGER, FIELD_PATTERN };

/* The comments with which a saved preconditioner describes itself. */
#define MARKET_SETTINGS "% clspai: "
#define MARKET_FACTOR "% This file holds the factor G, not M: the preconditioner is M = G^H G"
#define MARKET_NEGATIVE_FACTOR "% This file holds the factor G, not M: the preconditioner is M = -G^H G"
#define MARKET_PARTS "% This file only heads a preconditioner. Its parts lie beside it, and number "
enum { MARKET_SETTINGS_SIZE = 320, MARKET_REMARK_SIZE = 400, MARKET_NAME_SIZE = 64, MARKET_MOST_PARTS = 1000 };

/* What a file says besides its entries. */
struct market_notes {
    enum field field;
    char settings[MARKET_SETTINGS_SIZE];
    bool is_factor, is_negative;
    int parts;                       /* that the file heads */
    char remark[MARKET_REMARK_SIZE]; /* how a file that departs from the format was read; or empty */
};

struct market {
    struct csr csr;
    struct market_notes notes;
    struct csr rhs;         /* the b of a system for AMGX; or zeroed */
    struct scaling scaling; /* see kept_scaling.h; or zeroed */
    struct market *parts;   /* notes.parts of them, each with a name */
    char name[MARKET_NAME_SIZE];
};

/* "-" is standard input. A remark becomes a notice. With `is_vector`, this is market_read_table for one column. */
clspai_status market_read(struct log *log, const char *path, bool is_vector, struct market *out);

/* Columns of values, from Matrix Market or from a table with no banner. A single row is made a column. Unless `rows`
 * is 0, another number of them is refused. */
clspai_status market_read_table(struct log *log, const char *path, int64_t rows, struct market *out);
void market_free(struct market *market);

/* What the header alone tells, even of a file that is damaged further on. Of an archive, the most that a member holds.
 */
clspai_contents market_contents(const char *path);

/* In coordinate format with every entry stored. For `path`, see output_open. One with parts needs a zip archive, in
 * which part NAME is NAME.clspai.mtx. */
clspai_status market_write(struct log *log, const char *path, const struct market *market);

/* As an array, column after column. */
clspai_status market_write_table(struct log *log, const char *path, int32_t rows, int32_t cols, bool is_complex,
                                 const double *values);

/* The word in a banner. */
static inline const char *field_name(enum field field)
{
    static const char *const names[] = {"real", "complex", "integer", "pattern"};

    return names[field];
}
