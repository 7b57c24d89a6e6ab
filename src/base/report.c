#include "base/report.h"

#include "base/memory.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

struct entry {
    char name[64];
    clspai_kind kind;
    double number;
    char *text;
};

struct clspai_report {
    struct entry *entries;
    int count;
    clspai_status status; /* the first failure while filling, with its cause in the log */
    struct log log;
};

clspai_status report_create(struct log *log, clspai_report **out)
{
    return allocate(log, out, 1);
}

static struct entry *find(const clspai_report *report, const char *name)
{
    for (int k = 0; report && name && k < report->count; k++)
        if (strcmp(report->entries[k].name, name) == 0)
            return &report->entries[k];
    return NULL;
}

static void set(clspai_report *report, struct entry entry, const char *text, const char *name, va_list arguments)
{
    struct entry *place;
    clspai_status status = report->status;

    TRY(status);
    vsnprintf(entry.name, sizeof entry.name, name, arguments);
    if (!(place = find(report, entry.name))) {
        TRY(reallocate(&report->log, &report->entries, report->count + 1));
        place = &report->entries[report->count++];
        place->text = NULL;
    }
    free(place->text);
    *place = entry;
    if (text)
        TRY(text_copy(&report->log, text, &place->text));
done:
    report->status = status;
}

#define SET(kind_, number_, text)                                                                                      \
    va_list arguments;                                                                                                 \
    va_start(arguments, name);                                                                                         \
    set(report, (struct entry){.kind = (kind_), .number = (number_)}, text, name, arguments);                          \
    va_end(arguments)

void report_boolean(clspai_report *report, bool value, const char *name, ...)
{
    SET(CLSPAI_BOOLEAN, value, NULL);
}

void report_integer(clspai_report *report, int64_t value, const char *name, ...)
{
    SET(CLSPAI_INTEGER, (double)value, NULL);
}

void report_real(clspai_report *report, double value, const char *name, ...)
{
    SET(CLSPAI_REAL, value, NULL);
}

void report_text(clspai_report *report, const char *value, const char *name, ...)
{
    SET(CLSPAI_TEXT, NAN, value);
}

clspai_status report_publish(struct log *log, clspai_report **report, clspai_report **out)
{
    if ((*report)->status != CLSPAI_OK)
        return failure(log, (*report)->status, "%s", (*report)->log.message);
    *out = *report;
    *report = NULL;
    return CLSPAI_OK;
}

void clspai_report_destroy(clspai_report *report)
{
    if (!report)
        return;
    for (int k = 0; k < report->count; k++)
        free(report->entries[k].text);
    free(report->entries);
    free(report);
}

int clspai_report_count(const clspai_report *report)
{
    return report ? report->count : 0;
}

const char *clspai_report_name(const clspai_report *report, int position)
{
    return position >= 0 && position < clspai_report_count(report) ? report->entries[position].name : NULL;
}

clspai_kind clspai_report_kind(const clspai_report *report, int position)
{
    return clspai_report_name(report, position) ? report->entries[position].kind : CLSPAI_TEXT;
}

double clspai_report_number(const clspai_report *report, const char *name)
{
    const struct entry *entry = find(report, name);

    return entry ? entry->number : NAN;
}

const char *clspai_report_text(const clspai_report *report, const char *name)
{
    const struct entry *entry = find(report, name);

    return entry ? entry->text : NULL;
}
