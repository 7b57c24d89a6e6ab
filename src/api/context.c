#include "api/handles.h"

#include <stdlib.h>

const char *clspai_version(void)
{
    return CLSPAI_VERSION;
}

clspai_status clspai_context_create(clspai_context **out)
{
    clspai_context *context;

    if (!out)
        return CLSPAI_ERROR_ARGUMENT;
    if (!(context = calloc(1, sizeof *context)))
        return CLSPAI_ERROR_MEMORY;
    *out = context;
    return CLSPAI_OK;
}

void clspai_context_destroy(clspai_context *context)
{
    free(context);
}

const char *clspai_context_message(const clspai_context *context)
{
    return context ? context->log.message : "no context: it was never created, or memory ran out creating it";
}

void clspai_context_set_notice_handler(clspai_context *context, clspai_notice_handler handler, void *data)
{
    if (!context)
        return;
    context->log.notice = handler;
    context->log.notice_data = data;
}
