/* The entries of a file, parsed on all cores. */
#pragma once

#include "io/header.h"

/* Reads from the cursor to the end of the text, or to its tail if it has one. The caller frees `triplets`, on failure
 * too. */
clspai_status entries_read(struct log *log, struct cursor *cursor, struct header *header, struct triplets *triplets);

/* Refuses decimal marks that could separate thousands. `mark` has the first line that shows each kind, or 0. */
clspai_status entries_check_marks(struct log *log, const int64_t *mark, bool is_at_end);
