#include "result.h"

#include "../memory.h"

#include <json.h>
#include <math.h>
#include <string.h>

static json_object *child(json_object *parent, const char *key)
{
    if (json_object_is_type(parent, json_type_array))
        return json_object_array_get_idx(parent, strtoul(key, NULL, 10));
    return json_object_object_get(parent, key);
}

static json_object *set_child(json_object *parent, const char *key, json_object *value)
{
    require_memory(value);
    if (json_object_is_type(parent, json_type_array))
        require_memory(json_object_array_put_idx(parent, strtoul(key, NULL, 10), value) == 0);
    else
        require_memory(json_object_object_add(parent, key, value) == 0);
    return value;
}

static json_object *find(const struct result *result, const char *name)
{
    char **keys = g_strsplit(name, ".", 0);
    json_object *node = result->root;

    for (char **key = keys; *key; key++)
        node = child(node, *key);
    g_strfreev(keys);
    return node;
}

static void set(struct result *result, const char *name, json_object *value)
{
    char **keys = g_strsplit(name, ".", 0), **key = keys;
    json_object *node;

    if (!result->root)
        result->root = json_object_new_object();
    require_memory(result->root);
    for (node = result->root; key[1]; key++)
        if (child(node, *key))
            node = child(node, *key);
        else
            node = set_child(node, *key, g_ascii_isdigit(*key[1]) ? json_object_new_array() : json_object_new_object());
    set_child(node, *key, value);
    g_strfreev(keys);
}

/* json-c would write 0.1 as 0.10000000000000001. */
static json_object *new_real(double number)
{
    char text[32];

    snprintf(text, sizeof text, "%.15g", number);
    if (number != floor(number) && strtod(text, NULL) == number)
        return json_object_new_double_s(number, text);
    return json_object_new_double(number);
}

void result_set_number(struct result *result, const char *name, clspai_kind kind, double number)
{
    if (!isfinite(number))
        set(result, name, json_object_new_double_s(number, "null"));
    else if (kind == CLSPAI_BOOLEAN)
        set(result, name, json_object_new_boolean(number != 0));
    else
        set(result, name, kind == CLSPAI_INTEGER ? json_object_new_int64(llround(number)) : new_real(number));
}

void result_set_text(struct result *result, const char *name, const char *text)
{
    set(result, name, json_object_new_string(text));
}

void result_set_empty_list(struct result *result, const char *name)
{
    set(result, name, json_object_new_array());
}

void result_add_report(struct result *result, const clspai_report *report)
{
    for (int k = 0; k < clspai_report_count(report); k++) {
        const char *name = clspai_report_name(report, k);

        if (clspai_report_kind(report, k) == CLSPAI_TEXT)
            result_set_text(result, name, clspai_report_text(report, name));
        else
            result_set_number(result, name, clspai_report_kind(report, k), clspai_report_number(report, name));
    }
}

double result_number(const struct result *result, const char *name)
{
    json_object *value = find(result, name);
    json_type type = json_object_get_type(value);

    return type == json_type_double || type == json_type_int || type == json_type_boolean
               ? json_object_get_double(value)
               : NAN;
}

const char *result_text(const struct result *result, const char *name)
{
    json_object *value = find(result, name);

    return json_object_is_type(value, json_type_string) ? json_object_get_string(value) : "";
}

bool result_says(const struct result *result, const char *name, const char *text)
{
    return strcmp(result_text(result, name), text) == 0;
}

bool result_has(const struct result *result, const char *name)
{
    return find(result, name) != NULL;
}

const char *result_key(const struct result *result, int k)
{
    json_object_iter member;

    if (json_object_is_type(result->root, json_type_object))
        json_object_object_foreachC(result->root, member)
        {
            if (k-- == 0)
                return member.key;
        }
    return NULL;
}

struct result result_part(const struct result *result, const char *name)
{
    return (struct result){find(result, name)};
}

struct result result_item(const struct result *result, const char *list, int k)
{
    return (struct result){result_has(result, list) ? json_object_array_get_idx(find(result, list), k) : NULL};
}

struct result result_append(struct result *result, const char *list)
{
    json_object *item = json_object_new_object();

    require_memory(item && json_object_array_add(find(result, list), item) == 0);
    return (struct result){item};
}

void result_print_json(FILE *out, const struct result *result)
{
    const char *json =
        json_object_to_json_string_ext(result->root, JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);
    char *valid;

    require_memory(json);
    valid = g_utf8_make_valid(json, -1);
    fprintf(out, "%s\n", valid);
    g_free(valid);
}

void result_free(struct result *result)
{
    json_object_put(result->root);
    result->root = NULL;
}
