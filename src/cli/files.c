#include "files.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct reading {
    clspai_context *context; /* a context belongs to one thread at a time */
    const char *source;
    clspai_matrix *matrix;
    clspai_status status;
    double seconds;
};

static void *read_matrix(void *data)
{
    struct reading *reading = data;
    double start = run_clock();

    reading->status = clspai_matrix_read(reading->context, reading->source, &reading->matrix);
    reading->seconds = run_clock() - start;
    return NULL;
}

/* The device stays on this thread, since some drivers tie their state to the thread that opened them. */
clspai_status files_read_and_open_device(struct run *run, clspai_matrix **out)
{
    struct reading reading = {.source = run->operands[0]};
    pthread_t thread;
    bool threaded;
    clspai_status status;

    TRY(run_create_context(run, &reading.context));
    threaded = pthread_create(&thread, NULL, read_matrix, &reading) == 0;
    status = clspai_context_open_device(run->context, flags_given(&run->flags, "device"));
    if (threaded)
        pthread_join(thread, NULL);
    else
        read_matrix(&reading);
    run_add_seconds(run, "seconds.read", run_clock() - reading.seconds);
    if (reading.status != CLSPAI_OK)
        TRY(complain(run, reading.status, "%s", clspai_context_message(reading.context)));
    TRY(status);
    *out = reading.matrix;
    reading.matrix = NULL;
done:
    clspai_matrix_destroy(reading.matrix);
    clspai_context_destroy(reading.context);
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

static bool is_standard_output(const char *path)
{
    return path && (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0);
}

static bool would_replace(const char *path, const char *other)
{
    struct stat output, input;

    return other && stat(path, &output) == 0 && stat(other, &input) == 0 && S_ISREG(input.st_mode) &&
           same_file(&output, &input);
}

static clspai_status vet(struct run *run, const char *flag, const char *path)
{
    bool replaces;
    int obstacle;

    if (!path || is_standard_output(path))
        return CLSPAI_OK;
    replaces = would_replace(path, flags_given(&run->flags, "rhs")) ||
               would_replace(path, flags_given(&run->flags, "precond"));
    for (int k = 0; k < run->operand_count; k++)
        replaces = replaces || would_replace(path, run->operands[k]);
    if (replaces)
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s %s would overwrite the input; choose another name", flag, path);
    obstacle = obstacle_to_writing(path);
    if (obstacle)
        return complain(run, CLSPAI_ERROR_FILE, "cannot write %s: %s", path, strerror(obstacle));
    return CLSPAI_OK;
}

clspai_status files_vet_output(struct run *run)
{
    const char *output = flags_given(&run->flags, "output"), *history = flags_given(&run->flags, "history");
    clspai_status status;

    TRY(vet(run, "-o", output));
    TRY(vet(run, "--history", history));
    if (history && output && (strcmp(history, output) == 0 || would_replace(history, output)))
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "-o and --history both name %s; choose another name", history));
    /* -o may name the guess, to go on from an earlier x. */
    if (history && would_replace(history, flags_given(&run->flags, "x0")))
        TRY(complain(run, CLSPAI_ERROR_ARGUMENT, "--history %s would overwrite the input; choose another name",
                     history));
done:
    return status;
}

bool files_output_is_standard(const struct run *run)
{
    return is_standard_output(flags_given(&run->flags, "output")) ||
           is_standard_output(flags_given(&run->flags, "history"));
}
