/* An output file that appears whole or not at all. */
#pragma once

#include "base/status.h"

#include <stddef.h>

struct output;

/* "-" is standard output. A name that ends in .gz, .bz2, .xz, .zst or .zip is compressed. `path` and `log` must
 * outlive the output, which belongs to the thread that opened it. */
clspai_status output_open(struct log *log, const char *path, struct output **out);

/* Opens a zip archive with no member yet. Refuses a name that does not end in .zip. */
clspai_status output_open_zip(struct log *log, const char *path, struct output **out);

/* What is written from here on goes to this member. */
clspai_status output_start_member(struct output *output, const char *name);
clspai_status output_write(struct output *output, const void *bytes, size_t size);
clspai_status output_commit(struct output *output);

/* Without a commit, nothing is left and an existing file is as it was. Accepts NULL. */
void output_close(struct output *output);
