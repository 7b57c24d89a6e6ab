/* Where the file system has O_TMPFILE the temporary file has no name until it is complete, so not even SIGKILL leaves
 * it behind. While it has a temporary name, the thread holds back the signals that end a program, and gives up if one
 * arrives. */
#define _GNU_SOURCE /* for O_TMPFILE */

#include "io/temporary.h"

#include "base/status.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, MOST_NAMES = 1000, LINK_SIZE = 32 };

static const int ending_signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};

static bool fail_with(int error)
{
    errno = error;
    return false;
}

/* The length of the path's folder, with its last slash. */
static int folder_size(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? (int)(slash + 1 - path) : 0;
}

/* The descriptor that a path such as /dev/fd/1 stands for, or -1. It may be a file that the shell appends to. */
static int descriptor_named(const char *path)
{
    const char *name = path + folder_size(path);

    if (strcmp(path, "-") == 0)
        return STDOUT_FILENO;
    if (strncmp(path, "/dev/fd/", name - path) != 0 && strncmp(path, "/proc/self/fd/", name - path) != 0)
        return -1;
    if (name - path < (int)strlen("/dev/fd/") || !*name || name[strspn(name, "0123456789")] || strlen(name) > 9)
        return -1;
    return (int)strtol(name, NULL, 10);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static bool follow_links(const char *path, char target[PATH_MAX])
{
    if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
        return fail_with(ENAMETOOLONG);
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX];
        ssize_t size = descriptor_named(target) >= 0 ? -1 : readlink(target, link, sizeof link);
        int kept;

        if (size <= 0)
            return true;
        kept = link[0] == '/' ? 0 : folder_size(target);
        if (kept + size >= PATH_MAX)
            return fail_with(ENAMETOOLONG);
        memcpy(target + kept, link, size);
        target[kept + size] = '\0';
    }
    return fail_with(ELOOP);
}

static void name_descriptor(int descriptor, char link[LINK_SIZE])
{
    snprintf(link, LINK_SIZE, "/proc/self/fd/%d", descriptor);
}

static bool open_unnamed(struct temporary *file, mode_t mode)
{
#ifdef O_TMPFILE
    char folder[PATH_MAX + 1], link[LINK_SIZE];

    snprintf(folder, sizeof folder, "%.*s.", folder_size(file->target), file->target);
    if ((file->descriptor = open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, mode)) < 0)
        return false;
    /* Giving it a name will need /proc. */
    name_descriptor(file->descriptor, link);
    if (access(link, F_OK) == 0)
        return true;
    close(file->descriptor);
#endif
    (void)mode;
    file->descriptor = -1;
    return false;
}

static void drop_temporary_name(struct temporary *file)
{
    file->name[0] = '\0';
    pthread_sigmask(SIG_SETMASK, &file->previous_signals, NULL);
}

/* Links the open file to a fresh name beside the target; with none open, creates one there. */
static bool take_temporary_name(struct temporary *file, mode_t mode)
{
    char link[LINK_SIZE];
    sigset_t held;

    sigemptyset(&held);
    for (int k = 0; k < COUNT(ending_signals); k++)
        sigaddset(&held, ending_signals[k]);
    pthread_sigmask(SIG_BLOCK, &held, &file->previous_signals);
    name_descriptor(file->descriptor, link);
    for (int attempt = 0; attempt < MOST_NAMES; attempt++) {
        snprintf(file->name, sizeof file->name, "%.*s.clspai-%ld-%d", folder_size(file->target), file->target,
                 (long)getpid(), attempt);
        if (file->descriptor >= 0
                ? linkat(AT_FDCWD, link, AT_FDCWD, file->name, AT_SYMLINK_FOLLOW) == 0
                : (file->descriptor = open(file->name, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, mode)) >= 0)
            return true;
        if (errno != EEXIST)
            break;
    }
    drop_temporary_name(file);
    return false;
}

/* Whether a signal that is held back would have ended the program. */
static bool is_interrupted(const struct temporary *file)
{
    sigset_t pending;
    struct sigaction action;

    if (!file->name[0] || sigpending(&pending) != 0)
        return false;
    for (int k = 0; k < COUNT(ending_signals); k++)
        if (sigismember(&pending, ending_signals[k]) && !sigismember(&file->previous_signals, ending_signals[k]) &&
            sigaction(ending_signals[k], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            return true;
    return false;
}

bool temporary_open(struct temporary *file, const char *path)
{
    struct stat old;
    bool exists;
    mode_t mode;

    *file = (struct temporary){.descriptor = -1, .is_direct = true};
    if (!follow_links(path, file->target))
        return false;
    if (descriptor_named(file->target) >= 0)
        return (file->descriptor = fcntl(descriptor_named(file->target), F_DUPFD_CLOEXEC, 0)) >= 0;
    if (!(exists = stat(path, &old) == 0) && (errno != ENOENT || !*path))
        return false;
    if (exists && !S_ISREG(old.st_mode))
        return (file->descriptor = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY)) >= 0;
    /* Renaming would replace a file that is protected from writing. */
    if (exists && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) != 0)
        return false;
    file->is_direct = false;
    mode = exists ? old.st_mode & 0777 : 0666;
    if (!open_unnamed(file, mode) && !take_temporary_name(file, mode))
        return false;
    /* Not every user may give a file away, and not every file system has owners and modes. */
    if (exists && fchown(file->descriptor, old.st_uid, old.st_gid) != 0)
        (void)!fchown(file->descriptor, (uid_t)-1, old.st_gid);
    if (exists)
        fchmod(file->descriptor, mode);
    return true;
}

bool temporary_write(struct temporary *file, const void *bytes, size_t size)
{
    for (size_t written = 0; written < size;) {
        ssize_t count = write(file->descriptor, (const char *)bytes + written, size - written);

        if (count >= 0)
            written += (size_t)count;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){.fd = file->descriptor, .events = POLLOUT}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return !is_interrupted(file) || fail_with(EINTR);
}

bool temporary_commit(struct temporary *file)
{
    int descriptor = file->descriptor;

    /* Or a power failure could leave the new name on a file that the disk does not hold yet. EINVAL: it cannot sync. */
    if (!file->is_direct && fsync(descriptor) != 0 && errno != EINVAL)
        return false;
    if (!file->is_direct && !file->name[0] && !take_temporary_name(file, 0))
        return false;
    file->descriptor = -1;
    /* A network file system may report a full disk only now. */
    if (close(descriptor) != 0)
        return false;
    if (file->is_direct)
        return true;
    if (rename(file->name, file->target) != 0)
        return false;
    drop_temporary_name(file);
    return true;
}

void temporary_close(struct temporary *file)
{
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    if (file->name[0]) {
        unlink(file->name);
        drop_temporary_name(file);
    }
}
