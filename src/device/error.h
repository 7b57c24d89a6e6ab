/* OpenCL's error codes as statuses with a cause and a remedy. */
#pragma once

#include "base/status.h"

#include <CL/cl.h>
#include <stdbool.h>

static inline bool opencl_ran_out(cl_int code)
{
    return code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_OUT_OF_RESOURCES || code == CL_OUT_OF_HOST_MEMORY;
}

/* `doing` completes "while ...". */
clspai_status opencl_failure(struct log *log, cl_int code, const char *doing);

static inline clspai_status opencl_status(struct log *log, cl_int code, const char *doing)
{
    if (code == CL_SUCCESS)
        return CLSPAI_OK;
    return opencl_failure(log, code, doing) == CLSPAI_ERROR_MEMORY ? CLSPAI_ERROR_MEMORY : CLSPAI_ERROR_DEVICE;
}
