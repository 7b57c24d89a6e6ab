#include "io/member.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

/* The parts of "above/folder/stem.mtx.gz". */
struct name {
    const char *folder, *stem;
    size_t folder_size, stem_size;
    bool is_market; /* by its extension */
};

static const char *last_part(const char *path, const char *end)
{
    while (end > path && end[-1] != '/')
        end--;
    return end;
}

static struct name parse_name(const char *path)
{
    struct name name = {.folder = path, .stem = last_part(path, path + strlen(path))};

    if (name.stem > path) {
        name.folder = last_part(path, name.stem - 1);
        name.folder_size = (size_t)(name.stem - 1 - name.folder);
    }
    name.stem_size = strlen(name.stem);
    for (const char *dot = strchr(name.stem, '.'); dot && !name.is_market; dot = strchr(dot + 1, '.')) {
        size_t size = strcspn(dot + 1, ".");

        name.is_market =
            size >= 2 && (strncasecmp(dot, ".mtx", size + 1) == 0 || strncasecmp(dot, ".mm", size + 1) == 0);
        name.stem_size = (size_t)(dot - name.stem);
    }
    return name;
}

static bool has_suffix(struct name name, const char *suffix)
{
    size_t size = strlen(suffix);

    return name.stem_size >= size && strncasecmp(name.stem + name.stem_size - size, suffix, size) == 0;
}

/* The collection stores NAME/NAME.mtx beside NAME/NAME_b.mtx, NAME/NAME_x.mtx and others. */
static int rank(struct name name)
{
    if (!name.is_market)
        return 0;
    if (name.stem_size == name.folder_size && strncmp(name.stem, name.folder, name.stem_size) == 0)
        return 3;
    return has_suffix(name, "_b") || has_suffix(name, "_x") || has_suffix(name, "_rhs") ? 1 : 2;
}

/* As A_coord accompanies A. */
static bool accompanies(struct name name, struct name other)
{
    return name.stem_size > other.stem_size && strncmp(name.stem, other.stem, other.stem_size) == 0 &&
           name.stem[other.stem_size] == '_';
}

bool member_is_visible(const char *path)
{
    const char *stem = parse_name(path).stem;

    return *stem != '\0' && *stem != '.';
}

bool member_is_market(const char *path)
{
    return parse_name(path).is_market;
}

bool member_is_part(const char *path, char *name, size_t size)
{
    const char *stem = parse_name(path).stem, *suffix = strstr(stem, MEMBER_PART_SUFFIX);

    if (!member_is_visible(path) || !suffix || strcmp(suffix, MEMBER_PART_SUFFIX) != 0)
        return false;
    snprintf(name, size, "%.*s", (int)(suffix - stem), stem);
    return true;
}

int member_compare(const char *path, const char *other)
{
    struct name first = parse_name(path), second = parse_name(other);

    return rank(first) != rank(second) ? rank(first) - rank(second)
                                       : accompanies(second, first) - accompanies(first, second);
}
