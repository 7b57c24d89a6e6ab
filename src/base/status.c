#include "base/status.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void log_failure(struct log *log, const char *format, ...)
{
    char text[sizeof log->message];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(log->message, text, strlen(text) + 1);
}

void log_notice(struct log *log, const char *format, ...)
{
    char text[sizeof log->message];
    va_list arguments;

    if (!log->notice)
        return;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    log->notice(log->notice_data, text);
}
