/* What a command has to say: named values in order, under their JSON keys, gathered from the library's reports. */
#pragma once

#include "clspai.h"

#include <stdbool.h>

enum { NAME_SIZE = 96 };

struct value {
    char name[NAME_SIZE]; /* a dot nests, and a part that is a number indexes a list */
    clspai_kind kind;
    double number;
    char *text;
};

/* A zeroed result is empty. Setting a name again replaces its value and keeps its place. */
struct result {
    struct value *values;
    int count;
    bool incomplete; /* memory ran out while it was filled */
};

void result_set_number(struct result *result, const char *name, clspai_kind kind, double number);
void result_set_text(struct result *result, const char *name, const char *text);

/* Copies every value of the report, with `prefix` before its name. */
void result_add_report(struct result *result, const char *prefix, const clspai_report *report);

/* NaN where there is no such number. */
double result_number(const struct result *result, const char *name);

/* "" where there is no such text. */
const char *result_text(const struct result *result, const char *name);
bool result_says(const struct result *result, const char *name, const char *text);
bool result_has(const struct result *result, const char *name);
void result_free(struct result *result);
