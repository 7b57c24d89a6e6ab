/* What comes before the entries: a title, the banner, comments and the size line. */
#pragma once

#include "io/market.h"
#include "io/text.h"
#include "sparse/triplets.h"

#include <inttypes.h>

/* How far the reading of a text has come. */
struct cursor {
    struct text text;
    struct span block; /* the lines of the current block that are still unread */
    int64_t line;      /* the number of the last line read */
    int64_t gap;       /* the bytes read since the last entry */
};

struct header {
    struct market_notes notes;
    enum symmetry symmetry;
    int indices;     /* on an entry's line: 2; 1 in a vector; 0 in an array */
    bool is_plain;   /* a column of numbers with no banner, and so of unknown length */
    bool has_banner; /* set even if the header is refused */
    int32_t rows, cols;
    int64_t entries; /* the lines that must follow; in a plain column, the most that may */
    int64_t size_line;
};

/* Leaves the cursor before the first entry. */
clspai_status header_read(struct log *log, struct cursor *cursor, bool allows_plain, struct header *out);

/* Refuses a size so far above the number of entries that memory would follow the size line and not the file. */
clspai_status header_check_spare_rows(struct log *log, const struct header *header, int64_t entries);

/* Records a fault of the file, and is the status. */
#define fault_at(log, line, ...) (log_failure(log, __VA_ARGS__), locate(log, line, CLSPAI_ERROR_INPUT))

/* Puts the line before the log's message, and is the status. */
#define locate(log, line, code) failure(log, code, "line %" PRId64 ": %s", (int64_t)(line), (log)->message)
