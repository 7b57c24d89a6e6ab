/* Where other programs depart from Matrix Market, with a banner. Each departure adds to the header's remark. */
#pragma once

#include "io/header.h"

/* Takes the words of AMGX's comment, if `line` is one: "%%NVAMG 1 1 rhs solution" or "%%AMGX base0". */
clspai_status dialect_note_amgx(struct log *log, struct span line, struct header *header);

/* Reads what AMGX puts after the entries. The diagonal joins `triplets`, b goes to `rhs`, and the guess is dropped. */
clspai_status dialect_read_amgx_tail(struct log *log, struct cursor *cursor, struct header *header,
                                     struct triplets *triplets, struct csr *rhs);

/* Of a mirrored array that lists more than its triangle: all of it, or a skew diagonal. Leaves the triangle. */
clspai_status dialect_reduce_array(struct log *log, struct header *header, struct triplets *triplets);
