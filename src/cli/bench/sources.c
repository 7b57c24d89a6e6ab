#include "sources.h"

#include "../outputs.h"
#include "../report/text.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static bool is_named_like_a_matrix(const char *name)
{
    static const char *const endings[] = {".mtx", ".mm", ".gz", ".bz2", ".xz", ".zst", ".zip", ".tar", ".tgz", NULL};
    const char *ending = strrchr(name, '.');

    for (const char *const *known = endings; ending && *known; known++)
        if (strcasecmp(ending, *known) == 0)
            return true;
    return false;
}

static clspai_status add_file(struct run *run, struct table *table, const char *path, bool was_found,
                              const char *skipped)
{
    char *name = text_printable(g_str_has_prefix(path, "./") ? path + 2 : path);
    struct problem *problem = table_problem(table, name);

    if (!problem->path || !was_found) {
        problem->was_found = was_found;
        problem->skipped = skipped;
    }
    if (!problem->path)
        problem->path = g_strdup(path);
    g_free(name);
    return skipped ? CLSPAI_OK : outputs_protect(run, path);
}

static clspai_status add_folder(struct run *run, struct table *table, const char *folder);

/* Links to folders are not followed, since they may form a ring. A broken link is left for the reader to report. */
static clspai_status add_found(struct run *run, struct table *table, const char *path, const char *name)
{
    struct stat file;

    if (lstat(path, &file) == 0 && S_ISDIR(file.st_mode))
        return add_folder(run, table, path);
    if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
        return add_file(run, table, path, true, S_ISDIR(file.st_mode) ? "a link to a folder" : "not a regular file");
    return add_file(run, table, path, true, is_named_like_a_matrix(name) ? NULL : "not named like a matrix file");
}

static clspai_status add_folder(struct run *run, struct table *table, const char *folder)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    clspai_status status = CLSPAI_OK;

    if (count < 0)
        return add_file(run, table, folder, true, "a folder that cannot be read");
    for (int k = 0; k < count; k++) {
        char *path = g_build_filename(folder, entries[k]->d_name, NULL);

        if (status == CLSPAI_OK && entries[k]->d_name[0] != '.')
            status = add_found(run, table, path, entries[k]->d_name);
        g_free(path);
        free(entries[k]);
    }
    free(entries);
    return status;
}

clspai_status sources_list(struct run *run, struct table *table)
{
    clspai_status status = CLSPAI_OK;

    for (int k = 0; k < run->operand_count; k++) {
        const char *path = run->operands[k];

        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            TRY(add_folder(run, table, path));
        else
            TRY(add_file(run, table, path, false, NULL));
    }
done:
    return status;
}
