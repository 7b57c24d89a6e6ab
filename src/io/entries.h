/* The entries of a file, parsed on all cores. */
#pragma once

#include "io/header.h"

/* Reads from the cursor to the end of the text. The caller frees `triplets`, on failure too. */
clspai_status entries_read(struct log *log, struct cursor *cursor, const struct header *header,
                           struct triplets *triplets);
