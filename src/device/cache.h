/* Compiled programs on disk. The cache only saves time: whatever goes wrong with it, the program is built anew. */
#pragma once

#include "device/device.h"

struct cache_entry {
    uint64_t key;    /* of the source, the options, the device and the driver */
    char path[4096]; /* empty where there is no cache */
};

/* The folder is CLSPAI_CACHE_DIR (empty: no cache), else clspai under XDG_CACHE_HOME or ~/.cache; for PoCL,
 * only the first. */
void cache_locate(const struct device *device, const char *source, const char *options, struct cache_entry *out);

/* A built program, or NULL. */
cl_program cache_load(const struct device *device, const struct cache_entry *entry, const char *options);
void cache_store(const struct cache_entry *entry, cl_program program, const struct device *device);
