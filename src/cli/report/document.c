#include "document.h"

#include <stdlib.h>

FILE *document_begin(struct document *document)
{
    document->out = open_memstream(&document->bytes, &document->size);
    require_memory(document->out);
    return document->out;
}

void document_flush(struct document *document)
{
    require_memory(fflush(document->out) == 0 && !ferror(document->out));
}

clspai_status document_write(struct run *run, struct document *document, const char *path)
{
    clspai_status status;

    document_flush(document);
    status = clspai_file_write(run->context, (int64_t)document->size, document->bytes, path);
    document_free(document);
    return status;
}

void document_free(struct document *document)
{
    if (document->out)
        fclose(document->out);
    free(document->bytes);
    *document = (struct document){0};
}
