#include "command.h"

#include <stdarg.h>

void run_complain(struct run *run, const char *format, ...)
{
    va_list arguments;

    flockfile(stderr);
    fputs("clspai: error: ", stderr);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    run->complained = true;
}

void run_print_notice(void *data, const char *text)
{
    (void)data;
    fprintf(stderr, "clspai: %s\n", text);
}

clspai_context *run_create_context(void)
{
    clspai_context *context;

    require_memory(clspai_context_create(&context) == CLSPAI_OK);
    clspai_context_set_notice_handler(context, run_print_notice, NULL);
    return context;
}

clspai_status run_open_device(struct run *run)
{
    clspai_status status = CLSPAI_OK;

    if (!run->has_device)
        status = clspai_context_open_device(run->context, flags_given(&run->flags, "device"));
    run->has_device = status == CLSPAI_OK;
    return status;
}

clspai_status run_keep(struct run *run, clspai_status status, clspai_report **report)
{
    if (status == CLSPAI_OK) {
        result_add_report(&run->result, *report);
        clspai_report_destroy(*report);
        *report = NULL;
    }
    return status;
}

double run_clock(void)
{
    return (double)g_get_monotonic_time() / G_USEC_PER_SEC;
}

void run_add_seconds(struct run *run, const char *name, double start)
{
    double before = result_has(&run->result, name) ? result_number(&run->result, name) : 0;

    result_set_number(&run->result, name, CLSPAI_REAL, before + (run_clock() - start));
}
