/* clspai-cublas HEIGHT WIDTH COUNT: the time that cublasDgelsBatched takes for COUNT least-squares problems.
 *
 * It times the solves alone, with nothing gathered, on a batch that fits 4 GiB, and scales that to COUNT. Householder
 * QR does the same work whatever the values, so every problem is a copy of one. Prints one JSON object. */
#include "median.h"
#include "peer.h"

#include <stdint.h>

enum { REPEATS = 5 };
static const size_t batch_bytes = (size_t)4 << 30;

struct batch {
    int height, width, count;
    size_t stride;    /* the values of one problem: the matrix by columns, then the right-hand side */
    double *original; /* on the host */
    double *values, **matrices, **sides;
    int *singular;
};

/* An array on the device of pointers to element `offset` of each problem. */
static double **point_into_problems(const struct batch *batch, size_t offset)
{
    size_t bytes = (size_t)batch->count * sizeof(double *);
    double **host = malloc(bytes), **device;

    require(!host, "malloc", "out of memory");
    for (int k = 0; k < batch->count; k++)
        host[k] = batch->values + (size_t)k * batch->stride + offset;
    CUDA(cudaMalloc((void **)&device, bytes));
    CUDA(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    return device;
}

static struct batch batch_create(int height, int width, int most)
{
    struct batch batch = {.height = height, .width = width, .stride = (size_t)height * ((size_t)width + 1)};
    size_t problem_bytes = batch.stride * sizeof(double), available, total, fitting;
    uint32_t state = 1;

    CUDA(cudaMemGetInfo(&available, &total));
    fitting = (available / 2 < batch_bytes ? available / 2 : batch_bytes) / problem_bytes;
    batch.count = fitting < (size_t)most ? (int)fitting : most;
    batch.original = malloc(problem_bytes);
    require(batch.count == 0 || !batch.original, "one problem", "out of memory");
    for (size_t k = 0; k < batch.stride; k++) {
        state = state * 1664525 + 1013904223;
        batch.original[k] = state * 0x1p-32 - 0.5;
    }
    CUDA(cudaMalloc((void **)&batch.values, (size_t)batch.count * problem_bytes));
    CUDA(cudaMalloc((void **)&batch.singular, (size_t)batch.count * sizeof(int)));
    batch.matrices = point_into_problems(&batch, 0);
    batch.sides = point_into_problems(&batch, batch.stride - (size_t)height);
    return batch;
}

/* A solve overwrites the problems. Each copy doubles the part that is filled. */
static void batch_fill(const struct batch *batch)
{
    size_t total = (size_t)batch->count * batch->stride;

    CUDA(cudaMemcpy(batch->values, batch->original, batch->stride * sizeof(double), cudaMemcpyHostToDevice));
    for (size_t filled = batch->stride; filled < total; filled *= 2) {
        size_t length = filled < total - filled ? filled : total - filled;

        CUDA(cudaMemcpy(batch->values + filled, batch->values, length * sizeof(double), cudaMemcpyDeviceToDevice));
    }
}

static double batch_solve_seconds(cublasHandle_t handle, const struct batch *batch)
{
    cudaEvent_t start, stop;
    float milliseconds;
    int refused, singular;

    CUDA(cudaEventCreate(&start));
    CUDA(cudaEventCreate(&stop));
    CUDA(cudaEventRecord(start, NULL));
    CUBLAS(cublasDgelsBatched(handle, CUBLAS_OP_N, batch->height, batch->width, 1, batch->matrices, batch->height,
                              batch->sides, batch->height, &refused, batch->singular, batch->count));
    CUDA(cudaEventRecord(stop, NULL));
    CUDA(cudaEventSynchronize(stop));
    CUDA(cudaEventElapsedTime(&milliseconds, start, stop));
    CUDA(cudaEventDestroy(start));
    CUDA(cudaEventDestroy(stop));
    CUDA(cudaMemcpy(&singular, batch->singular + batch->count - 1, sizeof singular, cudaMemcpyDeviceToHost));
    require(refused || singular, "cublasDgelsBatched", "it did not solve the problems");
    return 1e-3 * milliseconds;
}

/* 0 unless the argument is there and is a positive number. */
static int positive(int argc, char **argv, int position)
{
    char *end = NULL;
    long number = position < argc ? strtol(argv[position], &end, 10) : 0;

    return number > 0 && number <= INT32_MAX && !*end ? (int)number : 0;
}

int main(int argc, char **argv)
{
    int height = positive(argc, argv, 1), width = positive(argc, argv, 2), count = positive(argc, argv, 3);
    double seconds[1 + REPEATS]; /* the first warms up */
    struct cudaDeviceProp device;
    struct batch batch;
    cublasHandle_t handle;

    if (argc != 4 || !width || !count || height < width) {
        fputs("Usage: clspai-cublas HEIGHT WIDTH COUNT, with HEIGHT at least WIDTH\n", stderr);
        return 2;
    }
    CUDA(cudaGetDeviceProperties(&device, 0));
    CUBLAS(cublasCreate(&handle));
    batch = batch_create(height, width, count);
    for (int k = 0; k <= REPEATS; k++) {
        batch_fill(&batch);
        seconds[k] = batch_solve_seconds(handle, &batch);
    }
    printf("{\"device\": \"%s\", \"batch\": %d, \"seconds\": %.6g}\n", device.name, batch.count,
           median(seconds + 1, REPEATS) * count / batch.count);
    free(batch.original);
    CUBLAS(cublasDestroy(handle));
    return 0;
}
