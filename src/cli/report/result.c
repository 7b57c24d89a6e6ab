#include "result.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct value *find(const struct result *result, const char *name)
{
    for (int k = 0; k < result->count; k++)
        if (strcmp(result->values[k].name, name) == 0)
            return &result->values[k];
    return NULL;
}

static struct value *append(struct result *result, const char *name)
{
    struct value *values = realloc(result->values, (size_t)(result->count + 1) * sizeof *values), *value;

    if (!values)
        return NULL;
    result->values = values;
    value = &values[result->count++];
    *value = (struct value){0};
    snprintf(value->name, sizeof value->name, "%s", name);
    return value;
}

static void set(struct result *result, const char *name, clspai_kind kind, double number, const char *text)
{
    struct value *value = find(result, name);
    char *copy = strdup(text);

    if (!copy || (!value && !(value = append(result, name)))) {
        free(copy);
        result->incomplete = true;
        return;
    }
    free(value->text);
    value->kind = kind;
    value->number = number;
    value->text = copy;
}

void result_set_number(struct result *result, const char *name, clspai_kind kind, double number)
{
    set(result, name, kind, number, "");
}

void result_set_text(struct result *result, const char *name, const char *text)
{
    set(result, name, CLSPAI_TEXT, NAN, text);
}

void result_add_report(struct result *result, const char *prefix, const clspai_report *report)
{
    for (int k = 0; k < clspai_report_count(report); k++) {
        const char *name = clspai_report_name(report, k), *text = clspai_report_text(report, name);
        char full_name[NAME_SIZE];

        snprintf(full_name, sizeof full_name, "%s%s", prefix, name);
        set(result, full_name, clspai_report_kind(report, k), clspai_report_number(report, name), text ? text : "");
    }
}

double result_number(const struct result *result, const char *name)
{
    const struct value *value = find(result, name);

    return value ? value->number : NAN;
}

const char *result_text(const struct result *result, const char *name)
{
    const struct value *value = find(result, name);

    return value ? value->text : "";
}

bool result_says(const struct result *result, const char *name, const char *text)
{
    return strcmp(result_text(result, name), text) == 0;
}

bool result_has(const struct result *result, const char *name)
{
    return find(result, name) != NULL;
}

void result_free(struct result *result)
{
    for (int k = 0; k < result->count; k++)
        free(result->values[k].text);
    free(result->values);
    *result = (struct result){0};
}
