/* Any bytes are refused with a message, or give a sound matrix that can be written and read back unchanged. */
#define _GNU_SOURCE /* for memfd_create */

#include "invariants.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static int descriptor;
static char path[32];

static void empty_file(void)
{
    if (!path[0]) {
        ENSURE((descriptor = memfd_create("input", 0)) >= 0);
        snprintf(path, sizeof path, "/dev/fd/%d", descriptor);
    }
    ENSURE(ftruncate(descriptor, 0) == 0 && lseek(descriptor, 0, SEEK_SET) == 0);
}

static void ensure_round_trip(clspai_context *context, const clspai_matrix *matrix)
{
    const struct csr *a = &matrix->csr;
    clspai_matrix *copy;

    empty_file();
    ENSURE(clspai_matrix_write(context, matrix, path) == CLSPAI_OK);
    ENSURE(clspai_matrix_read(context, path, &copy) == CLSPAI_OK);
    ENSURE(copy->csr.rows == a->rows && copy->csr.cols == a->cols && copy->csr.is_complex == a->is_complex);
    ENSURE(memcmp(copy->csr.start, a->start, ((size_t)a->rows + 1) * sizeof *a->start) == 0);
    for (int32_t p = 0; p < csr_entries(a); p++)
        ENSURE(copy->csr.column[p] == a->column[p] && csr_value(&copy->csr, p) == csr_value(a, p));
    clspai_matrix_destroy(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    for (int rows = -1; rows < 4; rows += 1 + 2 * (rows == 0)) { /* as a matrix; as a table of any length, and of 3 */
        clspai_context context = {0};
        clspai_matrix *matrix = NULL;
        clspai_status status;

        empty_file();
        ENSURE(write(descriptor, bytes, size) == (ssize_t)size);
        status =
            rows < 0 ? clspai_matrix_read(&context, path, &matrix) : clspai_table_read(&context, path, rows, &matrix);
        if (status != CLSPAI_OK) {
            ENSURE(status == CLSPAI_ERROR_INPUT || status == CLSPAI_ERROR_MEMORY);
            ENSURE(matrix == NULL && strlen(context.log.message) > strlen(path) + strlen(": "));
        } else if (matrix->part_count == 0 &&
                   matrix->csr.rows < 10000) { /* millions of empty rows would take all the time */
            ENSURE(rows <= 0 || matrix->csr.rows == rows);
            ensure_sound(&context, matrix);
            ensure_round_trip(&context, matrix);
        }
        clspai_matrix_destroy(matrix);
    }
    return 0;
}
