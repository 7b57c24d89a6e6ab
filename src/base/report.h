/* Filling the reports that public calls return. */
#pragma once

#include "base/status.h"

#include <stdbool.h>

clspai_status report_create(struct log *log, clspai_report **out);

/* Each sets the value of the name that the format gives, in place if the report has it. They cannot fail one by one:
 * report_publish says whether memory ran out on the way. */
void report_boolean(clspai_report *report, bool value, const char *name, ...) PRINTF_LIKE(3, 4);
void report_integer(clspai_report *report, int64_t value, const char *name, ...) PRINTF_LIKE(3, 4);
void report_real(clspai_report *report, double value, const char *name, ...) PRINTF_LIKE(3, 4);
void report_text(clspai_report *report, const char *value, const char *name, ...) PRINTF_LIKE(3, 4);

/* Moves *report to *out if it is complete. */
clspai_status report_publish(struct log *log, clspai_report **report, clspai_report **out);
