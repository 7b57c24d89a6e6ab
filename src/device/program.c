#include "device/program.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/scalar.h"
#include "device/cache.h"
#include "device/error.h"
#include "device/sources.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

clspai_status device_supports(struct device *device, clspai_scalar scalar)
{
    if (scalar_is_single(scalar) || device->info.has_fp64)
        return CLSPAI_OK;
    return failure(device->log, CLSPAI_ERROR_NO_DEVICE,
                   "%s has no double precision; use --precision single, or another --device", device->info.name);
}

/* The caller frees it. NULL if the driver gives none. */
static char *build_log(const struct program *program)
{
    cl_device_id id = program->device->info.id;
    size_t size = 0;
    char *text = NULL;

    if (clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) == CL_SUCCESS &&
        (text = calloc(size + 1, 1)) &&
        clGetProgramBuildInfo(program->handle, id, CL_PROGRAM_BUILD_LOG, size, text, NULL) != CL_SUCCESS)
        text[0] = '\0';
    return text;
}

static clspai_status compile(struct program *program, const char *source)
{
    struct device *device = program->device;
    char *text = NULL;
    cl_int code;
    clspai_status status;

    program->handle = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    TRY(opencl_status(device->log, code, "creating a program"));
    code = clBuildProgram(program->handle, 1, &device->info.id, program->options, NULL, NULL);
    if (opencl_ran_out(code))
        TRY(opencl_status(device->log, code, "building a program"));
    if (code != CL_SUCCESS || device->profiles)
        text = build_log(program);
    /* PoCL writes files whenever it builds. Where it cannot, its log is silent on the cause. */
    if (code == CL_BUILD_PROGRAM_FAILURE && device->info.is_pocl && text && *text && !strstr(text, "error"))
        FAIL(device->log, CLSPAI_ERROR_FILE,
             "PoCL failed to build %s and names no error in it, as when it cannot write to its cache: look for a full "
             "or read-only disk or a limit on file size, or set POCL_CACHE_DIR to another folder. Build log:\n%s",
             program->file, text);
    if (code != CL_SUCCESS)
        FAIL(device->log, CLSPAI_ERROR_COMPILE,
             "the kernel %s failed to build on %s (OpenCL error %d); update the driver, or try --kernel scratch or "
             "another --device. Options: %s. Build log:\n%s",
             program->file, device->info.name, code, program->options, text ? text : "(none)");
    if (device->profiles)
        log_notice(device->log, "built %s %s%s", program->file, program->options, text ? text : "");
done:
    free(text);
    return status;
}

static clspai_status build(struct program *program)
{
    struct device *device = program->device;
    double began = clock_now();
    struct cache_entry entry;
    char *source = NULL;
    clspai_status status;

    TRY(source_expand(device->log, program->file, &source));
    cache_locate(device, source, program->options, &entry);
    program->handle = cache_load(device, &entry, program->options);
    if (!program->handle) {
        TRY(compile(program, source));
        cache_store(&entry, program->handle, device);
    }
done:
    free(source);
    device->compile_seconds += clock_now() - began;
    return status;
}

static void destroy(struct program *program)
{
    if (!program)
        return;
    for (int k = 0; k < PROGRAM_KERNELS && program->kernels[k].name; k++)
        clReleaseKernel(program->kernels[k].handle);
    if (program->handle)
        clReleaseProgram(program->handle);
    free(program);
}

clspai_status program_find(struct device *device, const char *file, clspai_scalar scalar, struct program **out,
                           const char *defines, ...)
{
    const struct device_info *info = &device->info;
    struct program *program = NULL;
    char options[sizeof program->options];
    va_list arguments;
    int length = snprintf(
        options, sizeof options, "-DSINGLE=%d -DCOMPLEX=%d -DGROUP=%d -DSERIAL=%d -DNVIDIA=%d%s%s",
        scalar_is_single(scalar), scalar_is_complex(scalar), device->group, device->serial, info->nvidia_generation,
        scalar_is_single(scalar) && info->rounds_fp32_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "",
        info->nvidia_generation && device->profiles ? " -cl-nv-verbose -w " : " -w ");
    clspai_status status;

    va_start(arguments, defines);
    length += vsnprintf(options + length, sizeof options - (size_t)length, defines, arguments);
    va_end(arguments);
    if (length >= (int)sizeof options)
        return failure(device->log, CLSPAI_ERROR_COMPILE, "the options for %s are too long", file);
    for (struct program *known = device->programs; known; known = known->next)
        if (strcmp(known->options, options) == 0 && strcmp(known->file, file) == 0) {
            *out = known;
            return CLSPAI_OK;
        }
    TRY(device_supports(device, scalar));
    TRY(allocate(device->log, &program, 1));
    *program = (struct program){
        .device = device, .file = file, .scalar = scalar, .group = device->group, .next = device->programs};
    memcpy(program->options, options, strlen(options) + 1);
    TRY(build(program));
    *out = device->programs = program;
    program = NULL;
done:
    destroy(program);
    return status;
}

void programs_destroy(struct device *device)
{
    while (device->programs) {
        struct program *program = device->programs;

        device->programs = program->next;
        destroy(program);
    }
}
