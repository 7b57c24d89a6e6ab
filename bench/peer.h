/* For the peers: a CUDA call that fails ends the program with exit code 4. */
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

static inline void require(int failed, const char *call, const char *cause)
{
    if (failed) {
        fprintf(stderr, "%s: %s\n", call, cause);
        exit(4);
    }
}

static inline void require_cuda(cudaError_t error, const char *call)
{
    require(error != cudaSuccess, call, cudaGetErrorString(error));
}

static inline void require_cublas(cublasStatus_t status, const char *call)
{
    require(status != CUBLAS_STATUS_SUCCESS, call, cublasGetStatusString(status));
}

#define CUDA(call) require_cuda(call, #call)
#define CUBLAS(call) require_cublas(call, #call)
