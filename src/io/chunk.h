/* A run of entry lines that one thread parses on its own. */
#pragma once

#include "io/fields.h"
#include "io/header.h"

/* What can be judged only over the whole file: the first line that shows each, or 0. */
struct first_lines {
    int64_t mark[MARK_COUNT];
    int64_t lower, upper; /* an entry below, or above, the diagonal */
};

struct chunk {
    struct span lines;
    int64_t first_line;
    int64_t offset;   /* where its entries go among the triplets */
    int64_t capacity; /* one entry more than this is a fault */
    /* The results. Parsing stops at the first fault. */
    int64_t count;
    int64_t leading, trailing; /* the bytes before the first entry and after the last; with no entry, all */
    struct first_lines first_lines;
    int64_t fault_line; /* or 0 */
    char cause[256];
};

/* The entries of an array get no indices. May be repeated on the same chunk. */
void chunk_parse(struct chunk *chunk, const struct header *header, const struct triplets *triplets);

/* Why this value cannot stand on the diagonal of such a matrix; NULL if it can. */
const char *diagonal_fault(enum symmetry symmetry, double real, double imaginary);
