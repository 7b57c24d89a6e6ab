#include "outputs.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool output_is_standard(const char *path)
{
    return path && g_strv_contains((const char *[]){"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL}, path);
}

bool output_is_regular(const char *path)
{
    struct stat file;

    return !output_is_standard(path) && stat(path, &file) == 0 && S_ISREG(file.st_mode);
}

static bool would_replace(const char *path, const char *other)
{
    struct stat output, input;

    if (!other || (strcmp(other, "-") == 0 ? fstat(STDIN_FILENO, &input) : stat(other, &input)) != 0)
        return false;
    return S_ISREG(input.st_mode) && stat(path, &output) == 0 && same_file(&output, &input);
}

/* The flags that name a file to write. */
static const struct output {
    const char *name, *flag;
} outputs[] = {{"output", "-o"}, {"history", "--history"}, {"plot", "--plot"},
               {"csv", "--csv"}, {"html", "--html"},       {0}};

static clspai_status protect(struct run *run, const struct output *output, const char *input)
{
    const char *path = flags_given(&run->flags, output->name);

    if (path && !output_is_standard(path) && would_replace(path, input))
        return complain(run, CLSPAI_ERROR_ARGUMENT, "%s %s would overwrite the input; choose another name",
                        output->flag, path);
    return CLSPAI_OK;
}

clspai_status outputs_protect(struct run *run, const char *input)
{
    clspai_status status = CLSPAI_OK;

    for (const struct output *output = outputs; output->name && status == CLSPAI_OK; output++)
        status = protect(run, output, input);
    return status;
}

/* Neither file need exist yet. */
static bool same_place(const char *path, const char *other)
{
    char paths[2][PATH_MAX], names[2][PATH_MAX];
    struct stat folders[2];

    if (output_is_standard(path) || output_is_standard(other))
        return output_is_standard(path) && output_is_standard(other);
    for (int k = 0; k < 2; k++) {
        snprintf(paths[k], PATH_MAX, "%s", k ? other : path);
        snprintf(names[k], PATH_MAX, "%s", basename(paths[k]));
        if (stat(dirname(paths[k]), &folders[k]) != 0)
            return false;
    }
    return would_replace(path, other) || (same_file(&folders[0], &folders[1]) && strcmp(names[0], names[1]) == 0);
}

/* A forgotten name, as in --csv *.mtx, must not cost a matrix. */
static clspai_status protect_contents(struct run *run, const struct output *output, const char *path)
{
    clspai_contents old, new = output == outputs ? run->command->writes : CLSPAI_CONTENTS_OTHER;

    if (!output_is_regular(path) || (old = clspai_file_contents(path)) <= new)
        return CLSPAI_OK;
    return complain(run, CLSPAI_ERROR_ARGUMENT,
                    "%s %s would overwrite a Matrix Market %s with %s; choose another name, or delete that file first",
                    output->flag, path, old == CLSPAI_CONTENTS_MATRIX ? "matrix" : "vector",
                    new == CLSPAI_CONTENTS_VECTORS ? "a vector" : "another kind of file");
}

static clspai_status validate(struct run *run, const struct output *output, const char *path)
{
    int obstacle = output_is_standard(path) ? 0 : obstacle_to_writing(path);

    for (const struct output *earlier = outputs; earlier < output; earlier++) {
        const char *other = flags_given(&run->flags, earlier->name);

        if (other && same_place(path, other))
            return complain(run, CLSPAI_ERROR_ARGUMENT, "%s and %s both name %s; choose another name", earlier->flag,
                            output->flag, path);
    }
    if (obstacle)
        return complain(run, CLSPAI_ERROR_FILE, "cannot write %s: %s", path, strerror(obstacle));
    /* -o may name the guess, to go on from an earlier x. */
    if (output != outputs && protect(run, output, flags_given(&run->flags, "x0")) != CLSPAI_OK)
        return CLSPAI_ERROR_ARGUMENT;
    return protect_contents(run, output, path);
}

clspai_status outputs_validate(struct run *run)
{
    clspai_status status;

    for (const char *const *flag =
             (const char *const[]){"rhs", "precond", "pattern", "null", "coordinates", "modes", NULL};
         *flag; flag++)
        TRY(outputs_protect(run, flags_given(&run->flags, *flag)));
    for (int k = 0; k < run->operand_count; k++)
        TRY(outputs_protect(run, run->operands[k]));
    for (const struct output *output = outputs; output->name; output++)
        if (flags_given(&run->flags, output->name))
            TRY(validate(run, output, flags_given(&run->flags, output->name)));
done:
    return status;
}

FILE *outputs_for_results(const struct run *run)
{
    for (const struct output *output = outputs; output->name; output++)
        if (output_is_standard(flags_given(&run->flags, output->name)))
            return stderr;
    return stdout;
}
