/* Finding devices, and what they can do. */
#include "base/memory.h"
#include "device/device.h"
#include "device/error.h"

#include <CL/cl_ext.h>
#include <pthread.h>
#include <string.h>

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
    cl_uint generation = 0, revision = 0;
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
    if (strstr(text, "cl_nv_compiler_options") && strstr(text, "cl_nv_device_attribute_query")) {
        TRY(QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, generation));
        TRY(QUERY(CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, revision));
    }
#undef QUERY
    memcpy(info.max_items, items, sizeof info.max_items);
    info.has_fp64 = strstr(text, "cl_khr_fp64") != NULL;
    info.shares_host_memory = unified;
    info.is_pocl = strstr(info.version, "PoCL") || strstr(info.version, "pocl");
    info.is_oclgrind = strstr(info.name, "Oclgrind") != NULL;
    info.is_llvmpipe = strstr(info.name, "llvmpipe") != NULL;
    info.is_little_endian = little_endian;
    info.rounds_fp32_correctly = fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    info.nvidia_generation = (int)generation;
    /* A100, H100 and B200. The other chips of those generations have the instructions, but few units for doubles. */
    info.has_tensor = generation >= 8 && generation <= 10 && revision == 0;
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
