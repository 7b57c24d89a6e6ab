#include "files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct opening {
    clspai_context *context;
    const char *choice;
    clspai_status status;
};

static void *open_device(void *data)
{
    struct opening *opening = data;

    opening->status = clspai_context_open_device(opening->context, opening->choice);
    return NULL;
}

clspai_status files_read_and_open_device(struct run *run, clspai_matrix **out)
{
    struct opening opening = {.context = run->context, .choice = flags_given(&run->flags, "device")};
    clspai_context *reader = NULL; /* a context belongs to one thread at a time */
    clspai_matrix *matrix = NULL;
    pthread_t thread;
    bool threaded;
    double start = run_clock();
    clspai_status status;

    TRY(run_create_context(run, &reader));
    threaded = pthread_create(&thread, NULL, open_device, &opening) == 0;
    status = clspai_matrix_read(reader, run->operands[0], &matrix);
    run_add_seconds(run, "seconds.read", start);
    if (threaded)
        pthread_join(thread, NULL);
    if (status != CLSPAI_OK)
        TRY(complain(run, status, "%s", clspai_context_message(reader)));
    if (!threaded)
        open_device(&opening);
    TRY(opening.status);
    *out = matrix;
    matrix = NULL;
done:
    clspai_matrix_destroy(matrix);
    clspai_context_destroy(reader);
    return status;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* The errno that writing would meet, or 0. A regular file is replaced whole, so its folder must be writable too. */
static int obstacle_to_writing(const char *path)
{
    char target[PATH_MAX];
    struct stat file;

    if (stat(path, &file) == 0) {
        if (S_ISDIR(file.st_mode))
            return EISDIR;
        if (access(path, W_OK) != 0)
            return errno;
        if (!S_ISREG(file.st_mode))
            return 0;
    } else if (errno != ENOENT || path[strlen(path) - 1] == '/') {
        return errno;
    }
    if (!realpath(path, target))
        snprintf(target, sizeof target, "%s", path);
    return access(dirname(target), W_OK | X_OK) == 0 ? 0 : errno;
}

clspai_status files_vet_output(struct run *run)
{
    const char *path = flags_given(&run->flags, "output");
    struct stat output, input;
    int obstacle;

    if (!path || files_output_is_standard(run))
        return CLSPAI_OK;
    for (int k = 0; k < run->operand_count; k++)
        if (stat(path, &output) == 0 && stat(run->operands[k], &input) == 0 && S_ISREG(input.st_mode) &&
            same_file(&output, &input))
            return complain(run, CLSPAI_ERROR_ARGUMENT, "-o %s would overwrite the input; choose another name", path);
    obstacle = obstacle_to_writing(path);
    if (obstacle)
        return complain(run, CLSPAI_ERROR_FILE, "cannot write %s: %s", path, strerror(obstacle));
    return CLSPAI_OK;
}

bool files_output_is_standard(const struct run *run)
{
    const char *path = flags_given(&run->flags, "output");

    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}
