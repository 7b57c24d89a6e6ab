/* Finding devices, and choosing one. */
#include "base/memory.h"
#include "device/device.h"
#include "device/error.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

/* Asks for a string of any length. The caller frees it. */
static clspai_status query_text(struct log *log, cl_device_id id, cl_device_info what, char **out)
{
    size_t size = 0;
    clspai_status status;

    free(*out);
    *out = NULL;
    TRY(opencl_status(log, clGetDeviceInfo(id, what, 0, NULL, &size), "querying a device"));
    TRY(allocate(log, out, size + 1));
    TRY(opencl_status(log, clGetDeviceInfo(id, what, size, *out, NULL), "querying a device"));
done:
    return status;
}

/* The version reads "OpenCL major.minor ...". Long integers are optional in the embedded profile. */
static const char *obstacle_of(const struct device_info *info, bool has_compiler, bool has_long)
{
    const uint16_t one = 1;

    if (strncmp(info->version, "OpenCL 1.0", 10) == 0 || strncmp(info->version, "OpenCL 1.1", 10) == 0)
        return "has a driver older than OpenCL 1.2";
    if (!has_compiler)
        return "has no compiler for kernels";
    if (!has_long)
        return "has no 64-bit integers";
    return info->is_little_endian == *(const char *)&one ? NULL : "has another byte order than the host";
}

clspai_status device_query(struct log *log, cl_device_id id, struct device_info *out)
{
    struct device_info info = {.id = id};
    const struct {
        cl_device_info what;
        char *field;
    } texts[] = {{CL_DEVICE_NAME, info.name},
                 {CL_DEVICE_VENDOR, info.vendor},
                 {CL_DRIVER_VERSION, info.driver},
                 {CL_DEVICE_VERSION, info.version}};
    size_t items[16] = {0};
    cl_bool unified = 0, little_endian = 0, has_compiler = 0;
    cl_device_fp_config fp32 = 0;
    cl_uint generation = 0;
    char *text = NULL;
    bool is_embedded;
    clspai_status status;

#define QUERY(what, field)                                                                                             \
    opencl_status(log, clGetDeviceInfo(id, what, sizeof(field), &(field), NULL), "querying a device")
    TRY(opencl_status(log, clGetDeviceInfo(id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &info.platform, NULL),
                      "querying a device"));
    TRY(QUERY(CL_DEVICE_TYPE, info.type));
    TRY(QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, info.compute_units));
    TRY(QUERY(CL_DEVICE_MAX_CLOCK_FREQUENCY, info.clock_mhz));
    TRY(QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, info.max_group));
    TRY(QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, items));
    TRY(QUERY(CL_DEVICE_LOCAL_MEM_SIZE, info.local_memory));
    TRY(QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, info.global_memory));
    TRY(QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, info.largest_buffer));
    TRY(QUERY(CL_DEVICE_HOST_UNIFIED_MEMORY, unified));
    TRY(QUERY(CL_DEVICE_ENDIAN_LITTLE, little_endian));
    TRY(QUERY(CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
    TRY(QUERY(CL_DEVICE_SINGLE_FP_CONFIG, fp32));
    for (int k = 0; k < COUNT(texts); k++) {
        TRY(query_text(log, id, texts[k].what, &text));
        memcpy(texts[k].field, text, strnlen(text, sizeof info.name - 1));
    }
    TRY(query_text(log, id, CL_DEVICE_PROFILE, &text));
    is_embedded = strcmp(text, "EMBEDDED_PROFILE") == 0;
    TRY(query_text(log, id, CL_DEVICE_EXTENSIONS, &text));
    if (strstr(text, "cl_nv_compiler_options") && strstr(text, "cl_nv_device_attribute_query"))
        TRY(QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, generation));
#undef QUERY
    memcpy(info.max_items, items, sizeof info.max_items);
    info.has_fp64 = strstr(text, "cl_khr_fp64") != NULL;
    info.shares_host_memory = unified;
    info.is_pocl = strstr(info.version, "PoCL") || strstr(info.version, "pocl");
    info.is_oclgrind = strstr(info.name, "Oclgrind") != NULL;
    info.is_little_endian = little_endian;
    info.rounds_fp32_correctly = fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    info.nvidia_generation = (int)generation;
    info.obstacle = obstacle_of(&info, has_compiler, !is_embedded || strstr(text, "cles_khr_int64"));
    *out = info;
done:
    free(text);
    return status;
}

static clspai_status append_platform(struct log *log, cl_platform_id platform, struct device_info **devices, int *count)
{
    cl_device_id ids[256];
    cl_uint found = 0;
    cl_int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, COUNT(ids), ids, &found);
    clspai_status status = CLSPAI_OK;

    if (code == CL_DEVICE_NOT_FOUND)
        goto done;
    TRY(opencl_status(log, code, "listing a platform's devices"));
    for (int k = 0; k < MIN((int)found, COUNT(ids)); k++) {
        TRY(reallocate(log, devices, *count + 1));
        TRY(device_query(log, ids[k], &(*devices)[*count]));
        ++*count;
    }
done:
    return status;
}

static clspai_status list_all(struct log *log, struct device_info **out, int *count)
{
    cl_platform_id platforms[64];
    cl_uint found = 0;
    cl_int code = clGetPlatformIDs(COUNT(platforms), platforms, &found);
    struct device_info *devices = NULL;
    clspai_status status = CLSPAI_OK;

    *count = 0;
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        found = 0;
    else
        TRY(opencl_status(log, code, "listing the OpenCL platforms"));
    for (int k = 0; k < MIN((int)found, COUNT(platforms)); k++) {
        status = append_platform(log, platforms[k], &devices, count);
        /* One broken driver must not hide the others. */
        if (status == CLSPAI_ERROR_DEVICE && found > 1)
            log_notice(log, "skipping OpenCL platform %d: %s", k, log->message);
        else
            TRY(status);
    }
    status = CLSPAI_OK;
    *out = devices;
    devices = NULL;
done:
    free(devices);
    return status;
}

/* While one thread starts a driver, PoCL tells the others that it has no device, or gives them one half made. */
clspai_status device_list(struct log *log, struct device_info **out, int *count)
{
    static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
    clspai_status status;

    pthread_mutex_lock(&starting);
    status = list_all(log, out, count);
    pthread_mutex_unlock(&starting);
    return status;
}

const char *device_type_word(const struct device_info *info)
{
    if (info->type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    return info->type & CL_DEVICE_TYPE_CPU ? "cpu" : "accelerator";
}

/* For when no GPU is listed. Containers get NVIDIA's driver without the file that registers it. */
static const char *nvidia_advice(void)
{
    if (access("/dev/nvidiactl", F_OK) != 0 && access("/proc/driver/nvidia/version", F_OK) != 0)
        return "";
    return ". An NVIDIA driver is installed but not registered with OpenCL; as root, run: mkdir -p /etc/OpenCL/vendors "
           "&& echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd";
}

clspai_status device_none_found(struct log *log)
{
    return failure(
        log, CLSPAI_ERROR_NO_DEVICE,
        "no OpenCL device found; install your GPU's OpenCL driver, or PoCL to run on the CPU (Debian and "
        "Ubuntu: apt install pocl-opencl-icd), which also needs a ~/.cache or POCL_CACHE_DIR that it can write%s",
        nvidia_advice());
}

static bool matches(const struct device_info *info, const char *choice)
{
    if (strcasecmp(choice, "gpu") == 0 || strcasecmp(choice, "cpu") == 0)
        return strcasecmp(choice, device_type_word(info)) == 0;
    for (const char *rest = info->name; *rest; rest++)
        if (strncasecmp(rest, choice, strlen(choice)) == 0)
            return true;
    return !*choice;
}

/* One that can be used first; then a GPU, one with fp64, one with memory of its own, and the most cycles a second. */
static double merit(const struct device_info *info)
{
    int rank = 8 * !info->obstacle + (info->type & CL_DEVICE_TYPE_GPU ? 4 : 0) + 2 * info->has_fp64 +
               !info->shares_host_memory;

    return 1e12 * rank + (double)info->compute_units * info->clock_mhz;
}

/* The device `turn` places after `best`, going round among those that match and are as good. */
static int equal_in_turn(const struct device_info *devices, int count, const char *choice, int best, int turn)
{
    int k = best;

    for (; turn > 0; turn -= matches(&devices[k], choice) && merit(&devices[k]) == merit(&devices[best]))
        k = (k + 1) % count;
    return k;
}

clspai_status device_choose(struct log *log, const struct device_info *devices, int count, const char *choice, int *out)
{
    return device_choose_in_turn(log, devices, count, choice, 0, out);
}

clspai_status device_choose_in_turn(struct log *log, const struct device_info *devices, int count, const char *choice,
                                    int turn, int *out)
{
    int best = -1;

    if (!choice || !*choice)
        choice = getenv("CLSPAI_DEVICE");
    if (!choice)
        choice = "";
    if (count == 0)
        return device_none_found(log);
    /* A short number is an index; a long one, such as 4090, is part of a name. */
    if (*choice && strlen(choice) <= 2 && !choice[strspn(choice, "0123456789")]) {
        long index = strtol(choice, NULL, 10);

        best = index < count ? (int)index : -1;
    } else {
        for (int k = 0; k < count; k++)
            if (matches(&devices[k], choice) && (best < 0 || merit(&devices[k]) > merit(&devices[best])))
                best = k;
        if (best >= 0)
            best = equal_in_turn(devices, count, choice, best, turn);
    }
    if (best < 0)
        return failure(log, CLSPAI_ERROR_NO_DEVICE,
                       "no OpenCL device matches '%s'; `clspai devices` lists the %d that this machine has%s", choice,
                       count, strcasecmp(choice, "gpu") == 0 ? nvidia_advice() : "");
    if (!*choice && !(devices[best].type & CL_DEVICE_TYPE_GPU))
        log_notice(log, "no GPU found; using the CPU device %s%s", devices[best].name, nvidia_advice());
    *out = best;
    return CLSPAI_OK;
}
