/* Text that is composed in memory, so that its file can be written whole or not at all. */
#pragma once

#include "../command.h"

/* A zeroed document owns nothing. It must stay in its place while `out` is open. */
struct document {
    FILE *out;
    char *bytes;
    size_t size;
};

/* Returns `out`. */
FILE *document_begin(struct document *document);

/* Brings `bytes` and `size` up to date. */
void document_flush(struct document *document);

/* Writes the file, and frees the document. */
clspai_status document_write(struct run *run, struct document *document, const char *path);
void document_free(struct document *document);
