/* What comes before the entries: a title, the banner, comments and the size line. */
#pragma once

#include "io/market.h"
#include "io/text.h"
#include "sparse/triplets.h"

#include <inttypes.h>

enum { LONGEST_TITLE = 1000 /* lines */ };

#define EXAMPLE_BANNER "\"%%MatrixMarket matrix coordinate real general\""

/* How far the reading of a text has come. */
struct cursor {
    struct text text;
    struct span block; /* the lines of the current block that are still unread */
    int64_t line;      /* the number of the last line read */
    int64_t gap;       /* the bytes read since the last entry */
};

struct header {
    struct market_notes notes;
    struct scaling scaling; /* the caller frees it, even if the header is refused */
    int32_t scaled_rows;
    enum symmetry symmetry;
    int indices;       /* on an entry's line: 2; 1 in a vector; 0 in an array */
    bool is_plain;     /* a grid of numbers with no banner, which this header does not describe */
    bool has_triplets; /* of a grid: it begins as a list of entries does */
    bool is_zero_based;
    bool has_banner; /* set even if the header is refused */
    int32_t rows, cols;
    int64_t entries;      /* the lines that must follow */
    int64_t most_entries; /* that may: a mirrored array may list more than its triangle */
    int64_t size_line;
    struct {
        bool has_diagonal, has_rhs, has_guess;
        int block;
    } amgx; /* what follows the entries */
};

static inline bool header_has_tail(const struct header *header)
{
    return header->amgx.has_diagonal || header->amgx.has_rhs || header->amgx.has_guess;
}

/* The next line that is not blank, trimmed. Its `begin` is NULL at the end of the text. */
clspai_status cursor_next_line(struct log *log, struct cursor *cursor, struct span *line);

/* Leaves the cursor before the first entry; or, for a grid, at the start of its first block. */
clspai_status header_read(struct log *log, struct cursor *cursor, bool is_table, struct header *out);

/* Refuses a size so far above the number of entries that memory would follow the size line and not the file. */
clspai_status header_check_spare_rows(struct log *log, int32_t rows, int32_t cols, int64_t entries);

/* Refuses a table whose rows are not as many as `expected`, unless that is 0. */
clspai_status market_check_rows(struct log *log, int64_t rows, int64_t cols, int64_t expected);

/* Adds a clause to the remark. */
void market_remark(struct market_notes *notes, const char *format, ...) PRINTF_LIKE(2, 3);

/* Records a fault of the file, and is the status. */
#define fault_at(log, line, ...) (log_failure(log, __VA_ARGS__), locate(log, line, CLSPAI_ERROR_INPUT))

/* Puts the line before the log's message, and is the status. */
#define locate(log, line, code) failure(log, code, "line %" PRId64 ": %s", (int64_t)(line), (log)->message)
