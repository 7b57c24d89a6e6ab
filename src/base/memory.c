#define _DEFAULT_SOURCE /* for madvise */

#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* First touching a large array costs more than filling it, unless its pages are huge. The advice covers the block's
 * first and last page too: a mapping that it split could no longer be resized in place. */
static void advise_huge_pages(void *block, size_t size)
{
#ifdef MADV_HUGEPAGE
    if (block && size >= 8 << 20) {
        size_t offset = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);

        madvise((char *)block - offset, offset + size + sizeof(max_align_t), MADV_HUGEPAGE);
    }
#endif
    (void)block, (void)size;
}

static clspai_status out_of_memory(struct log *log, size_t count, size_t size)
{
    return failure(log, CLSPAI_ERROR_MEMORY,
                   "out of host memory asking for %.1f MiB; free some memory or raise this process's limit",
                   (double)count * (double)size / (1 << 20));
}

void *memory_zeroed(struct log *log, size_t count, size_t size)
{
    void *block = count <= PTRDIFF_MAX / size ? calloc(MAX(count, 1), size) : NULL;

    if (!block)
        out_of_memory(log, count, size);
    advise_huge_pages(block, count * size);
    return block;
}

clspai_status memory_resize(struct log *log, void *pointer, size_t count, size_t size)
{
    void *block;

    memcpy(&block, pointer, sizeof block);
    block = count <= PTRDIFF_MAX / size ? realloc(block, MAX(count, 1) * size) : NULL;
    if (!block)
        return out_of_memory(log, count, size);
    advise_huge_pages(block, count * size);
    memcpy(pointer, &block, sizeof block);
    return CLSPAI_OK;
}

clspai_status text_copy(struct log *log, const char *text, char **out)
{
    size_t size = strlen(text) + 1;
    clspai_status status = allocate(log, out, size);

    if (status == CLSPAI_OK)
        memcpy(*out, text, size);
    return status;
}
