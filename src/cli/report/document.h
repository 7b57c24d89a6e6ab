/* A file that is composed in memory, and then written whole or not at all. */
#pragma once

#include "../command.h"

/* A zeroed document owns nothing. It must stay in its place while `out` is open. */
struct document {
    FILE *out;
    char *bytes;
    size_t size;
};

clspai_status document_begin(struct run *run, struct document *document);
clspai_status document_write(struct run *run, struct document *document, const char *path);
void document_free(struct document *document);
