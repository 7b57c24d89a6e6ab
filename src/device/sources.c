#include "device/sources.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct expansion {
    struct log *log;
    char *text;
    size_t length;
    bool *included;
};

static clspai_status append(struct expansion *expansion, const char *text, size_t length)
{
    clspai_status status;

    TRY(reallocate(expansion->log, &expansion->text, expansion->length + length + 1));
    memcpy(expansion->text + expansion->length, text, length);
    expansion->length += length;
    expansion->text[expansion->length] = '\0';
done:
    return status;
}

/* Makes a build log name the real file and line. */
static clspai_status mark_line(struct expansion *expansion, const struct source *source, const char *at)
{
    char mark[256];
    int line = 1;

    for (const char *c = source->text; c < at; c++)
        line += *c == '\n';
    return append(expansion, mark, (size_t)snprintf(mark, sizeof mark, "\n#line %d \"%s\"\n", line, source->name));
}

/* NOLINTNEXTLINE(misc-no-recursion): each file is entered once. */
static clspai_status include(struct expansion *expansion, const char *name, size_t name_length)
{
    static const char directive[] = "\n#include \"";
    const struct source *source = kernel_sources;
    const char *rest, *found;
    clspai_status status = CLSPAI_OK;

    while (source->name && (strlen(source->name) != name_length || strncmp(source->name, name, name_length) != 0))
        source++;
    if (!source->name)
        FAIL(expansion->log, CLSPAI_ERROR_COMPILE, "there is no kernel source %.*s", (int)name_length, name);
    if (expansion->included[source - kernel_sources])
        goto done;
    expansion->included[source - kernel_sources] = true;
    for (rest = source->text; (found = strstr(rest, directive)); rest = found + strcspn(found, "\n")) {
        TRY(mark_line(expansion, source, rest));
        TRY(append(expansion, rest, (size_t)(found - rest)));
        found += sizeof directive - 1;
        TRY(include(expansion, found, strcspn(found, "\"")));
    }
    TRY(mark_line(expansion, source, rest));
    TRY(append(expansion, rest, strlen(rest)));
done:
    return status;
}

clspai_status source_expand(struct log *log, const char *name, char **out)
{
    struct expansion expansion = {.log = log};
    int count = 0;
    clspai_status status;

    while (kernel_sources[count].name)
        count++;
    TRY(allocate(log, &expansion.included, count));
    TRY(include(&expansion, name, strlen(name)));
    *out = expansion.text;
    expansion.text = NULL;
done:
    free(expansion.included);
    free(expansion.text);
    return status;
}
