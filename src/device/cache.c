#include "device/cache.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A file is this header and then the driver's binary. Drivers crash on damaged binaries, hence the checksum. */
struct header {
    uint64_t key, size, checksum;
};

enum { LARGEST_BINARY = 1 << 28, MOST_DEVICES = 64 };

/* FNV-1a. */
static uint64_t hash(uint64_t state, const void *bytes, size_t size)
{
    for (size_t k = 0; k < size; k++)
        state = (state ^ ((const unsigned char *)bytes)[k]) * 0x100000001b3U;
    return state;
}

void cache_locate(const struct device *device, const char *source, const char *options, struct cache_entry *out)
{
    const struct device_info *info = &device->info;
    const char *parts[] = {source, options, info->name, info->vendor, info->driver, info->version};
    const char *folder = getenv("CLSPAI_CACHE_DIR"), *below = "";

    out->key = 0xcbf29ce484222325U;
    for (int k = 0; k < COUNT(parts); k++)
        out->key = hash(out->key, parts[k], strlen(parts[k]) + 1);
    /* PoCL has a cache of its own, and asking it for a binary compiles every kernel a second time. */
    if (!folder && !info->is_pocl) {
        folder = getenv("XDG_CACHE_HOME");
        below = "/clspai";
        if (!folder || !*folder) {
            folder = getenv("HOME");
            below = "/.cache/clspai";
        }
    }
    if (!folder || !*folder ||
        snprintf(out->path, sizeof out->path, "%s%s/%016" PRIx64 ".bin", folder, below, out->key) >=
            (int)sizeof out->path)
        out->path[0] = '\0';
}

static unsigned char *read_binary(const struct cache_entry *entry, size_t *size)
{
    FILE *file = fopen(entry->path, "rb");
    struct header header;
    unsigned char *binary = NULL;

    if (!file)
        return NULL;
    if (fread(&header, sizeof header, 1, file) == 1 && header.key == entry->key && header.size > 0 &&
        header.size <= LARGEST_BINARY && (binary = malloc(header.size))) {
        *size = header.size;
        if (fread(binary, *size, 1, file) != 1 || hash(entry->key, binary, *size) != header.checksum) {
            free(binary);
            binary = NULL;
        }
    }
    fclose(file);
    return binary;
}

cl_program cache_load(const struct device *device, const struct cache_entry *entry, const char *options)
{
    size_t size = 0;
    unsigned char *binary = read_binary(entry, &size);
    const unsigned char *binaries[] = {binary};
    cl_program program = NULL;

    if (binary)
        program = clCreateProgramWithBinary(device->context, 1, &device->info.id, &size, binaries, NULL, NULL);
    if (program && clBuildProgram(program, 1, &device->info.id, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        program = NULL;
    }
    free(binary);
    return program;
}

/* A caller's context may have several devices, and the program then has a slot for each. The lists are given at
 * their exact length, since rusticl 22 aborts on a longer one. */
static unsigned char *binary_of(cl_program program, cl_device_id id, size_t *size)
{
    cl_device_id ids[MOST_DEVICES] = {0};
    size_t sizes[MOST_DEVICES] = {0};
    unsigned char *binaries[MOST_DEVICES] = {0};
    cl_uint count = 0, slot = 0;

    if (clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL) != CL_SUCCESS || count == 0 ||
        count > MOST_DEVICES ||
        clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), ids, NULL) != CL_SUCCESS ||
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL) != CL_SUCCESS)
        return NULL;
    while (slot < count - 1 && ids[slot] != id)
        slot++;
    *size = sizes[slot];
    if (*size == 0 || !(binaries[slot] = calloc(*size, 1)))
        return NULL;
    if (clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *binaries, binaries, NULL) == CL_SUCCESS)
        return binaries[slot];
    free(binaries[slot]);
    return NULL;
}

static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* The rename lets processes share the folder: each sees a whole entry or none. */
void cache_store(const struct cache_entry *entry, cl_program program, const struct device *device)
{
    char temporary[sizeof entry->path + 8];
    size_t size = 0;
    unsigned char *binary = entry->path[0] ? binary_of(program, device->info.id, &size) : NULL;
    struct header header = {entry->key, size, 0};
    int file;

    if (!binary)
        return;
    header.checksum = hash(entry->key, binary, size);
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", entry->path);
    make_folders_above(temporary);
    if ((file = mkstemp(temporary)) >= 0) {
        bool whole =
            write(file, &header, sizeof header) == (ssize_t)sizeof header && write(file, binary, size) == (ssize_t)size;

        if (close(file) != 0 || !whole || rename(temporary, entry->path) != 0)
            unlink(temporary);
    }
    free(binary);
}
