/* The file of --csv. Each row goes to it at once, so that a run that is killed loses no row that had finished. */
#pragma once

#include "table.h"

#include <sys/types.h>

/* A zeroed journal owns nothing. */
struct journal {
    const char *path; /* NULL without --csv */
    FILE *file;
    struct column *columns; /* those of the file, which may lack the last of a row */
    off_t kept;             /* the bytes of an earlier run that stay */
    bool has_begun;         /* until then, the file is as it was */
};

/* With --resume, puts the file's rows into the table; a last line that was cut short is dropped. Refuses a file that
 * bench did not write, or wrote under other `common` flags. */
clspai_status journal_open(struct run *run, const char *common, struct table *table, struct journal *journal);
clspai_status journal_append(struct run *run, struct journal *journal, const struct result *row);
void journal_close(struct journal *journal);
