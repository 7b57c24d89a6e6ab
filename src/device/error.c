#include "device/error.h"

#define NAMED(code)                                                                                                    \
    case code:                                                                                                         \
        return #code

static const char *name_of(cl_int code)
{
    switch (code) {
        NAMED(CL_DEVICE_NOT_FOUND);
        NAMED(CL_DEVICE_NOT_AVAILABLE);
        NAMED(CL_COMPILER_NOT_AVAILABLE);
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE);
        NAMED(CL_OUT_OF_RESOURCES);
        NAMED(CL_OUT_OF_HOST_MEMORY);
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        NAMED(CL_INVALID_VALUE);
        NAMED(CL_INVALID_DEVICE);
        NAMED(CL_INVALID_CONTEXT);
        NAMED(CL_INVALID_COMMAND_QUEUE);
        NAMED(CL_INVALID_MEM_OBJECT);
        NAMED(CL_INVALID_KERNEL_NAME);
        NAMED(CL_INVALID_ARG_INDEX);
        NAMED(CL_INVALID_ARG_SIZE);
        NAMED(CL_INVALID_KERNEL_ARGS);
        NAMED(CL_INVALID_WORK_GROUP_SIZE);
        NAMED(CL_INVALID_BUFFER_SIZE);
    default:
        return "an OpenCL error";
    }
}

clspai_status opencl_failure(struct log *log, cl_int code, const char *doing)
{
    if (opencl_ran_out(code))
        return failure(log, CLSPAI_ERROR_MEMORY,
                       "out of %s while %s (%s); try a smaller --memory, a sparser pattern, --precision single or "
                       "another --device",
                       code == CL_OUT_OF_HOST_MEMORY ? "host memory" : "device memory", doing, name_of(code));
    return failure(log, CLSPAI_ERROR_DEVICE,
                   "%s (%d) while %s; `clspai devices --selftest` tests the driver, and --device picks another",
                   name_of(code), code, doing);
}
