/* Matrix Market files, in and out. */
#pragma once

#include "sparse/csr.h"

enum field { FIELD_REAL, FIELD_COMPLEX, FIELD_INTEGER, FIELD_PATTERN };

/* The comments with which a saved preconditioner describes itself. */
#define MARKET_SETTINGS "% clspai: "
#define MARKET_FACTOR "% This file holds the factor G, not M: the preconditioner is M = G^H G"
#define MARKET_NEGATIVE_FACTOR "% This file holds the factor G, not M: the preconditioner is M = -G^H G"
enum { MARKET_SETTINGS_SIZE = 320 };

/* What a file says besides its entries. */
struct market_notes {
    enum field field;
    char settings[MARKET_SETTINGS_SIZE];
    bool is_factor, is_negative;
};

struct market {
    struct csr csr;
    struct market_notes notes;
};

/* "-" is standard input. With `is_vector`, the file holds one row or column, or is a plain column of numbers, and the
 * result has one column. */
clspai_status market_read(struct log *log, const char *path, bool is_vector, struct market *out);

/* What the header alone tells, even of a file that is damaged further on. Of an archive, the most that a member holds.
 */
clspai_contents market_contents(const char *path);

/* In coordinate format with every entry stored. For `path`, see output_open. */
clspai_status market_write(struct log *log, const char *path, const struct csr *a, const struct market_notes *notes);

/* As an array of one column. */
clspai_status market_write_vector(struct log *log, const char *path, int32_t length, bool is_complex,
                                  const double *values);

/* The word in a banner. */
static inline const char *field_name(enum field field)
{
    static const char *const names[] = {"real", "complex", "integer", "pattern"};

    return names[field];
}
