#include "support/folder.h"

#include "support/test.h"

#include <dirent.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[PATH_MAX], previous[PATH_MAX];

int folder_enter(void **state)
{
    const char *parent = getenv("TMPDIR");

    (void)state;
    snprintf(folder, sizeof folder, "%s/clspai-test-XXXXXX", parent ? parent : "/tmp");
    return getcwd(previous, sizeof previous) && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

int folder_leave(void **state)
{
    (void)state;
    return chdir(previous) == 0 ? nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

int folder_count(void)
{
    DIR *listing = opendir(".");
    int count = 0;

    assert_non_null(listing);
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(listing);
    return count;
}

void file_put(const char *path, const void *bytes, size_t size)
{
    FILE *file = fopen(path, "wb");

    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

char *file_get(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    size_t length;
    char *bytes;

    assert_non_null(file);
    fseek(file, 0, SEEK_END);
    length = (size_t)ftell(file);
    rewind(file);
    assert_non_null(bytes = calloc(length + 1, 1));
    assert_int_equal(fread(bytes, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return bytes;
}

void shared_index_visit(const char *part, void (*visit)(const char *path, char **columns))
{
    const char *shared = getenv("CLSPAI_SHARED");
    char path[PATH_MAX], *table, *lines, *fields;
    int rows = 0;

    if (!shared || !*shared) {
        skip();
        return;
    }
    snprintf(path, sizeof path, "%s/%s/index.tsv", shared, part);
    table = file_get(path, NULL);
    strtok_r(table, "\n", &lines);
    for (char *line; (line = strtok_r(NULL, "\n", &lines)); rows++) {
        char *columns[16];

        for (int k = 0; k < COUNT(columns); k++)
            columns[k] = strtok_r(k == 0 ? line : NULL, "\t", &fields);
        snprintf(path, sizeof path, "%s/%s/%s", shared, part, columns[0]);
        visit(path, columns);
    }
    assert_true(rows > 0);
    free(table);
}

void assert_same_csr(const struct csr *a, const struct csr *b)
{
    assert_int_equal(a->rows, b->rows);
    assert_int_equal(a->cols, b->cols);
    assert_int_equal(a->is_complex, b->is_complex);
    assert_true(memcmp(a->start, b->start, ((size_t)a->rows + 1) * sizeof *a->start) == 0);
    assert_true(memcmp(a->column, b->column, csr_entries(a) * sizeof *a->column) == 0);
    assert_true(memcmp(a->value, b->value, csr_entries(a) * csr_parts(a) * sizeof *a->value) == 0);
}
