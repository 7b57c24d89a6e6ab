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
    int next; /* in its bucket, counting from 1 */
};

struct clspai_report {
    struct entry *entries;
    int *buckets; /* a hash table of the names: a report of many columns is long */
    int count, capacity;
    clspai_status status; /* the first failure while filling, with its cause in the log */
    struct log log;
};

clspai_status report_create(struct log *log, clspai_report **out)
{
    return allocate(log, out, 1);
}

/* By FNV-1a. */
static int *bucket_of(const clspai_report *report, const char *name)
{
    uint32_t hash = 2166136261U;

    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return &report->buckets[hash % (uint32_t)report->capacity];
}

static struct entry *find(const clspai_report *report, const char *name)
{
    for (int k = report && name && report->count ? *bucket_of(report, name) : 0; k; k = report->entries[k - 1].next)
        if (strcmp(report->entries[k - 1].name, name) == 0)
            return &report->entries[k - 1];
    return NULL;
}

static void enter(clspai_report *report, int position)
{
    int *bucket = bucket_of(report, report->entries[position].name);

    report->entries[position].next = *bucket;
    *bucket = position + 1;
}

static clspai_status grow(clspai_report *report)
{
    int capacity = 2 * report->capacity + 63, *buckets;
    clspai_status status;

    TRY(reallocate(&report->log, &report->entries, capacity));
    TRY(allocate(&report->log, &buckets, capacity));
    free(report->buckets);
    report->buckets = buckets;
    report->capacity = capacity;
    for (int k = 0; k < report->count; k++)
        enter(report, k);
done:
    return status;
}

static void set(clspai_report *report, struct entry entry, const char *text, const char *name, va_list arguments)
{
    struct entry *place;
    clspai_status status = report->status;

    TRY(status);
    vsnprintf(entry.name, sizeof entry.name, name, arguments);
    if (!(place = find(report, entry.name))) {
        if (report->count == report->capacity)
            TRY(grow(report));
        place = &report->entries[report->count];
        *place = entry;
        enter(report, report->count++);
    }
    free(place->text);
    entry.next = place->next;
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
    free(report->buckets);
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
