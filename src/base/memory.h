/* Checked allocation on the host. Release with free(). */
#pragma once

#include "base/status.h"

#include <stddef.h>
#include <stdlib.h>

/* NULL, with the cause in the log, when memory runs out. A count of 0 is allowed. */
void *memory_zeroed(struct log *log, size_t count, size_t size);

/* `pointer` is the address of a pointer, which stays as it was on failure. */
clspai_status memory_resize(struct log *log, void *pointer, size_t count, size_t size);

/* Points *pointer at `count` zeroed elements. */
#define allocate(log, pointer, count)                                                                                  \
    ((*(pointer) = memory_zeroed(log, (size_t)(count), sizeof **(pointer))) ? CLSPAI_OK : CLSPAI_ERROR_MEMORY)

/* Resizes *pointer to `count` elements; new ones are not zeroed. */
#define reallocate(log, pointer, count) memory_resize(log, pointer, (size_t)(count), sizeof **(pointer))

clspai_status text_copy(struct log *log, const char *text, char **out);
