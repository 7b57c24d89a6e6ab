/* The program allocates through GLib. Where that fails, main.c ends the process with "out of memory". */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The same for the allocations of other libraries. */
static inline void require_memory(bool is_allocated)
{
    if (!is_allocated)
        g_error("out of memory");
}
