/* Telling the main matrix of an archive from the files that accompany it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* False for a hidden file, such as the resource forks that macOS adds, and for an empty name. */
bool member_is_visible(const char *path);

/* By its extension, .mtx or .mm, which one for compression may follow. */
bool member_is_market(const char *path);

#define MEMBER_PART_SUFFIX ".clspai.mtx"

/* Whether this is a part of a preconditioner. If so, `name` receives as much of the part's name as fits. */
bool member_is_part(const char *path, char *name, size_t size);

/* Positive if `path` is more likely the main matrix than `other`, negative if less, 0 if the names do not tell. */
int member_compare(const char *path, const char *other);
