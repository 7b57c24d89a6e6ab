/* Files for tests: a folder to work in, and the tables of the folder that CLSPAI_SHARED names. */
#pragma once

#include "sparse/csr.h"

/* cmocka fixtures: make a fresh folder the working one, and remove it with all that it holds. */
int folder_enter(void **state);
int folder_leave(void **state);

/* The names in the working folder. */
int folder_count(void);

/* A test that works in such a folder. */
#define folder_test(name) cmocka_unit_test_setup_teardown(name, folder_enter, folder_leave)

void file_put(const char *path, const void *bytes, size_t size);

/* The whole file, terminated. The caller frees it. `size` may be NULL. */
char *file_get(const char *path, size_t *size);

/* Calls `visit` for each row of the index.tsv in that part of the shared folder, with the path that its first column
 * names. Skips the test where there is no shared folder. */
void shared_index_visit(const char *part, void (*visit)(const char *path, char **columns));

/* The same size, pattern and bits. */
void assert_same_csr(const struct csr *a, const struct csr *b);
