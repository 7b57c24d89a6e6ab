#include "document.h"

#include <stdlib.h>

clspai_status document_begin(struct run *run, struct document *document)
{
    document->out = open_memstream(&document->bytes, &document->size);
    return document->out ? CLSPAI_OK : out_of_memory(run);
}

clspai_status document_write(struct run *run, struct document *document, const char *path)
{
    if (fflush(document->out) != 0 || ferror(document->out))
        return out_of_memory(run);
    return clspai_file_write(run->context, (int64_t)document->size, document->bytes, path);
}

void document_free(struct document *document)
{
    if (document->out)
        fclose(document->out);
    free(document->bytes);
    *document = (struct document){0};
}
