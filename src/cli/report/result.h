/* What a command has to say: a JSON object, gathered from the library's reports. In a name a dot nests, and a part that
 * is a number indexes a list. */
#pragma once

#include "clspai.h"

#include <stdbool.h>
#include <stdio.h>

/* A zeroed result is empty. Setting a name again replaces its value and keeps its place. */
struct result {
    struct json_object *root;
};

void result_set_number(struct result *result, const char *name, clspai_kind kind, double number);
void result_set_text(struct result *result, const char *name, const char *text);
void result_set_empty_list(struct result *result, const char *name);
void result_add_report(struct result *result, const clspai_report *report);

/* NaN where there is no such number. */
double result_number(const struct result *result, const char *name);

/* "" where there is no such text. */
const char *result_text(const struct result *result, const char *name);
bool result_says(const struct result *result, const char *name, const char *text);
bool result_has(const struct result *result, const char *name);

/* Key k of the object, or NULL past the last. */
const char *result_key(const struct result *result, int k);

/* These give an object within the result, which is not to be freed. Its root is NULL where there is none. */
struct result result_part(const struct result *result, const char *name);
struct result result_item(const struct result *result, const char *list, int k);
struct result result_append(struct result *result, const char *list); /* a new one, in a list that exists */

/* On one line. A number that is not finite becomes null, and a byte that is no part of valid UTF-8 becomes U+FFFD. */
void result_print_json(FILE *out, const struct result *result);
void result_free(struct result *result);
